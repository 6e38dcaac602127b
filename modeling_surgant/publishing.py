"""What of a checkpoint may leave the machine, and the one way in which it does."""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, snapshot_download
from huggingface_hub.errors import HfHubHTTPError
from transformers.dynamic_module_utils import get_relative_import_files

CARD_FILE = "README.md"
# Only what is named here is sent: never the split, the run's flags, an optimiser's state or a stray file.
_WEIGHTS = (
    "model.safetensors",
    "model-?????-of-?????.safetensors",
    "model.safetensors.index.json",
    "trained.safetensors",
)
_FILES = (
    *_WEIGHTS, CARD_FILE, "config.json", "generation_config.json", "processor_config.json",
    "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json", "tokenizer.model",
    "chat_template.jinja", "procedure.yaml", "training_record.json", "workflow.json", "recognition.json",
    "familiarity.safetensors", "sequence/config.json", "sequence/model.safetensors",
)  # fmt: skip
_CODE = (
    "modeling_surgant.py",
    "processing_surgant.py",
    "pipeline_surgant.py",
    "sequence/modeling_sequence.py",
)
_CHANGED = "\n**These weights were changed after this card was written. Its scores may no longer hold.**\n"


def payload(folder: Path) -> list[str]:
    """Return the names of the files to publish, relative to the checkpoint's folder."""
    code = [path for name in _CODE if (path := folder / name).is_file()]
    paths = [*code, *(Path(needed) for path in code for needed in get_relative_import_files(path))]
    paths += [path for pattern in _FILES for path in folder.glob(pattern)]
    return sorted({path.relative_to(folder).as_posix() for path in paths})


def copy_all_but_weights(source: Path, target: Path) -> None:
    """Copy a checkpoint's payload, less the model's weights."""
    for name in payload(source):
        if not any(fnmatch(name, pattern) for pattern in _WEIGHTS):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target / name)


@contextmanager
def staged(model: Any) -> Iterator[Path]:
    """Yield a whole checkpoint: the model as it is now, with the processor and card that it came with."""
    if not model.name_or_path:
        raise ValueError("Save the model and its processor, and load it from there, before publishing it.")
    source = Path(
        model.name_or_path if Path(model.name_or_path).is_dir() else snapshot_download(model.name_or_path)
    )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        copy_all_but_weights(source, folder)
        model.save_pretrained(folder)
        weights = [path.name for path in folder.glob("*.safetensors")]
        if any(filecmp.cmpfiles(source, folder, weights, shallow=False)[1:]):
            with (folder / CARD_FILE).open("a", encoding="utf-8") as card:
                card.write(_CHANGED)
        yield folder


def upload(folder: Path, repo_id: str, private: bool | None = None, token: Any = None, **commit: Any) -> Any:
    """Send a checkpoint's payload in one commit. It is private unless `private` is False."""
    api, names, stale = HfApi(token=token), payload(folder), []
    try:
        repo_id = api.create_repo(repo_id, private=private is not False).repo_id
    except HfHubHTTPError as refusal:
        repo_id = repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}"
        if not api.repo_exists(repo_id):
            raise
        existing = api.model_info(repo_id)
        if private is not False and not existing.private:
            raise ValueError(
                f"{repo_id} exists and is public, so nothing was sent. Choose another name, or ask for a "
                "public upload (--public, or private=False)."
            ) from refusal
        # An earlier upload's weights could be loaded in place of these.
        earlier = {file.rfilename for file in existing.siblings or ()} - set(names)
        stale = [
            CommitOperationDelete(name) for name in sorted(earlier) if any(fnmatch(name, p) for p in _FILES)
        ]
    commit["commit_message"] = commit.get("commit_message") or "Upload a SurgAnt checkpoint"
    added = [CommitOperationAdd(name, folder / name) for name in names]
    return api.create_commit(repo_id=repo_id, operations=[*added, *stale], **commit)
