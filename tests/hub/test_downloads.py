import shutil
import threading
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import AutoModel, modeling_utils

from surgant import InputError
from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.model_files import load_model
from surgant.procedures import builtin
from tests.disk import zero_bytes
from tests.tiny import build


@pytest.mark.parametrize("status", [429, 503])
def test_what_was_downloaded_loads_while_the_hub_is_busy_or_down(hub, backbone, run_of, status):
    names = [hub.put(f"lab/{kind}", Path(backbone(kind))) for kind in ("vit", "gpt2")]
    hub.put("lab/run", run_of("clip"))
    for hub.outage in (None, status):
        assert (
            build(*names, builtin("cholec80"), fps=1)[0].recogniser.config.vision_config.model_type == "vit"
        )
        assert load_checkpoint("lab/run").trained_on == load_checkpoint(run_of("clip")).trained_on
    with pytest.raises(InputError, match=r"lab/other cannot be loaded.*network"):
        load_checkpoint("lab/other")


def test_a_small_export_loads_backbones_that_have_only_a_bin(
    hub, backbone, command_of, tmp_path, monkeypatch
):
    conversions = []  # transformers would ask an outside service for them
    monkeypatch.setattr(modeling_utils, "auto_conversion", lambda name, **_: conversions.append(name))
    for kind in ("dinov2", "gpt2"):
        folder = shutil.copytree(backbone(kind), tmp_path / kind)
        torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
        hub.put(f"lab/{kind}", folder)
    run, small = tmp_path / "run", tmp_path / "small"
    assert main(command_of("surgant", run, "--encoder", "lab/dinov2", "--language-model", "lab/gpt2")) == 0
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            thread.join()
    assert not conversions
    assert main(["export", str(run), "--trained-only", "--out", str(small)]) == 0
    assert main(["publish", str(small), "lab/small"]) == 0

    shutil.rmtree(hub.cache)  # as on a colleague's machine
    assert main(["export", "lab/small", "--out", str(tmp_path / "whole")]) == 0
    assert_close(load_model(tmp_path / "whole").state_dict(), load_model(run).state_dict(), atol=0, rtol=0)
    zero_bytes(small / "trained.safetensors")
    with pytest.raises(InputError, match="damaged"):
        load_checkpoint(small)


@pytest.mark.parametrize(("kind", "subfolder"), [("recogniser", ""), ("clip", "recogniser")])
def test_weights_that_were_damaged_in_the_hubs_cache_are_refused(hub, run_of, kind, subfolder):
    hub.put("lab/run", run_of(kind))
    AutoModel.from_pretrained("lab/run", subfolder=subfolder)
    zero_bytes(next(hub.cache.rglob("model.safetensors")))
    with pytest.raises(ValueError, match="damaged"):
        AutoModel.from_pretrained("lab/run", subfolder=subfolder)
