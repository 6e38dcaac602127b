"""What of a checkpoint may leave the machine, and the one way in which it does."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, snapshot_download
from huggingface_hub.errors import HfHubHTTPError
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.utils import cached_file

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
    "chat_template.jinja", "procedure.yaml", "training_record.json",
    "recogniser/config.json", "recogniser/model.safetensors", "recogniser/processor_config.json",
    "recogniser/procedure.yaml", "recogniser/training_record.json",
    # Format 1's staged CLIP.
    "workflow.json", "recognition.json", "familiarity.safetensors", "sequence/config.json",
    "sequence/model.safetensors",
)  # fmt: skip
_CODE = (
    "modeling_surgant.py", "processing_surgant.py", "modeling_recogniser.py", "processing_recogniser.py",
    "pipeline_surgant.py", "recogniser/modeling_recogniser.py", "recogniser/processing_recogniser.py",
    "recogniser/pipeline_surgant.py", "sequence/modeling_sequence.py",
)  # fmt: skip
_INHERITED = ("training_record.json", CARD_FILE, "pipeline_surgant.py")
_HUB_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
_CHANGED = "\n**These weights were changed after this card was written. Its scores may no longer hold.**\n"


def payload(folder: Path) -> list[str]:
    """Return the names of the files to publish, relative to the checkpoint's folder."""
    code = [path for name in _CODE if (path := folder / name).is_file()]
    paths = [*code, *(Path(needed) for path in code for needed in get_relative_import_files(path))]
    paths += [path for pattern in _FILES for path in folder.glob(pattern)]
    return sorted({path.relative_to(folder).as_posix() for path in paths})


def copy_files(names: Iterable[str], source: Path, target: Path) -> None:
    """Copy files from one checkpoint's folder to another's."""
    for name in names if source.resolve() != target.resolve() else ():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def copy_all_but_weights(source: Path, target: Path) -> None:
    """Copy a checkpoint's payload, less the model's weights."""
    names = [name for name in payload(source) if not any(fnmatch(name, pattern) for pattern in _WEIGHTS)]
    copy_files(names, source, target)


@dataclass(frozen=True)
class Source:
    """Where a model was loaded from: a folder, or a repository with the options that chose its revision."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, name: Any, loading_options: Mapping[str, Any]) -> Self | None:
        """Take what matters from the arguments of `from_pretrained`."""
        options = {key: loading_options[key] for key in _HUB_OPTIONS if loading_options.get(key)}
        return cls(str(Path(name).resolve() if Path(name).is_dir() else name), options) if name else None

    def folder(self) -> Path:
        """Return the checkpoint's folder, after fetching its small files. The weights are there already."""
        options = dict(self.options)
        subfolder = options.pop("subfolder", "")
        if Path(self.name).is_absolute():
            return Path(self.name, subfolder)
        with suppress(OSError):  # with the network off, the cache's files must do
            snapshot_download(self.name, ignore_patterns=list(_WEIGHTS), **options)
        return Path(
            cached_file(self.name, "config.json", **{**self.options, "local_files_only": True})
        ).parent

    def pass_on(self, target: Path) -> None:
        """Copy what a model that is saved again must not lose, such as which cases it has seen."""
        source = self.folder()
        copy_files([name for name in _INHERITED if (source / name).is_file()], source, target)
        card, weights = target / CARD_FILE, [path.name for path in target.glob("model*.safetensors")]
        if card.exists() and any(filecmp.cmpfiles(source, target, weights, shallow=False)[1:]):
            card.write_text(card.read_text("utf-8").removesuffix(_CHANGED) + _CHANGED, "utf-8")


@contextmanager
def staged(model: Any) -> Iterator[Path]:
    """Yield a whole checkpoint: the model as it is now, with the processor and card that it came with."""
    if model.source is None:
        raise ValueError("Save the model and its processor, and load it from there, before publishing it.")
    with TemporaryDirectory() as scratch:
        copy_all_but_weights(model.source.folder(), Path(scratch))
        model.save_pretrained(scratch)
        yield Path(scratch)


def upload(
    folder: Path,
    repo_id: str,
    *,
    private: bool | None = None,
    token: Any = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
) -> Any:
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
    return api.create_commit(
        repo_id=repo_id,
        operations=[*(CommitOperationAdd(name, folder / name) for name in names), *stale],
        commit_message=commit_message or "Upload a SurgAnt checkpoint",
        commit_description=commit_description,
        revision=revision,
        create_pr=create_pr,
    )
