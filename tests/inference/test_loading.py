import shutil

import pytest
from huggingface_hub import constants

from surgant import InputError
from surgant.inference.checkpoint import load_checkpoint
from surgant.procedures import builtin
from tests.tiny import build

REVISION = "a" * 40


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Turn the network off, and return a function that puts a folder into the Hub's cache under a name."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))

    def put(folder, name):
        repository = tmp_path / f"models--{name.replace('/', '--')}"
        shutil.copytree(folder, repository / "snapshots" / REVISION)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(REVISION)
        return name

    return put


def test_what_was_downloaded_loads_by_name_with_the_network_off(download, backbone, trained_run):
    names = download(backbone("vit"), "lab/encoder"), download(backbone("gpt2"), "lab/words")
    assert build(*names, builtin("cholec80"), fps=1)[0].recogniser.config.vision_config.model_type == "vit"
    assert (
        load_checkpoint(download(trained_run, "lab/run")).trained_on
        == load_checkpoint(trained_run).trained_on
    )
    with pytest.raises(InputError, match=r"lab/other cannot be loaded.*network"):
        load_checkpoint("lab/other")
