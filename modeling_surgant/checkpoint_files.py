"""Which files make a checkpoint, whether they are whole, and where a loaded model's are."""

import ast
import filecmp
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Self

from huggingface_hub import snapshot_download
from transformers.dynamic_module_utils import get_relative_imports
from transformers.utils import cached_file

from .checksums import verify

CARD_FILE = "README.md"
GROUPS_FILE = "groups.json"  # names surgeons and sites, so it is never part of the payload
# Only what is named here is sent: never the split, the run's flags, an optimiser's state or a stray file.
_INDEX = "model.safetensors.index.json"
_WEIGHTS = ("model.safetensors", "model-?????-of-?????.safetensors", _INDEX, "trained.safetensors")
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
# With transformers' names for any model's code, in the folders that a checkpoint has or once had.
_ANY_CODE = (
    *_CODE,
    *(f"{folder}modeling_*.py" for folder in ("", "recogniser/", "sequence/")),
    "configuration_*.py",
)
_INHERITED = ("training_record.json", CARD_FILE, "pipeline_surgant.py")
_HUB_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
_CHANGED = "\n**These weights were changed after this card was written. Its scores may no longer hold.**\n"


def payload(folder: Path) -> list[str]:
    """Return the names of the files to publish, relative to the checkpoint's folder."""
    paths = [*_code(folder), *(path for pattern in _FILES for path in folder.glob(pattern))]
    return sorted({path.relative_to(folder).as_posix() for path in paths if path.is_file()})


def model_code(folder: Path) -> set[str]:
    """Return the names of any model's code in a folder, including what no entry point imports any more."""
    return {path.relative_to(folder).as_posix() for path in _code(folder, _ANY_CODE)}


def is_listed(name: str) -> bool:
    """Say whether a checkpoint can hold a file of this name, other than as code."""
    return any(fnmatch(name, pattern) for pattern in _FILES)


def whole_payload(folder: Path) -> list[str]:
    """Return the payload, or raise `ValueError` if a file is missing, cut off or damaged."""
    names = payload(folder)
    settings = {name: _checked(folder / name) for name in names}
    needed = [folder / name for name in ("config.json", "processor_config.json", "procedure.yaml")]
    if _INDEX in names:
        needed += [folder / shard for shard in settings[_INDEX].get("weight_map", {}).values()]
    elif "trained.safetensors" not in names:
        needed.append(folder / "model.safetensors")
    if settings.get("config.json", {}).get("model_type") in ("surgant", "clip"):
        vocabulary = "tokenizer.model" if "tokenizer.model" in names else "tokenizer.json"
        needed += [folder / "tokenizer_config.json", folder / vocabulary]
    for name, saved in settings.items():
        classes = saved.get("auto_map", {}).values() if "tokenizer" not in name else ()
        needed += [
            (folder / name).with_name(f"{each.rpartition('--')[2].split('.')[0]}.py") for each in classes
        ]
    if missing := [path for path in (*needed, *_code(folder)) if not path.is_file()]:
        raise ValueError(
            f"The checkpoint lacks {missing[0].relative_to(folder).as_posix()}. "
            "Copy it again, or save both its model and its processor there."
        )
    return names


def _checked(path: Path) -> dict[str, Any]:
    """Raise for a file that does not parse. Return the content of one that holds settings."""
    if path.suffix == ".safetensors":
        verify(path)
    try:
        if path.suffix == ".py":
            ast.parse(path.read_bytes())
        return dict(json.loads(path.read_bytes())) if path.suffix == ".json" else {}
    except (ValueError, TypeError, SyntaxError) as error:
        raise ValueError(f"The checkpoint's {path.name} is cut off or damaged. Copy it again.") from error


def _code(folder: Path, entry_points: Iterable[str] = _CODE) -> list[Path]:
    """Return the folder's entry points and all that they import, present or not."""
    paths = [path for pattern in entry_points for path in folder.glob(pattern)]
    for path in paths:
        imported = get_relative_imports(path) if path.is_file() else ()
        paths += sorted({path.with_name(f"{module}.py") for module in imported} - set(paths))
    return paths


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

    def folder(self, *, fetch: bool = True) -> Path:
        """Return the checkpoint's folder, after fetching its small files. The weights are there already."""
        options = dict(self.options)
        subfolder = options.pop("subfolder", "")
        if Path(self.name).is_absolute():
            return Path(self.name, subfolder)
        if fetch:
            with suppress(OSError):  # with the network off, the cache's files must do
                snapshot_download(self.name, ignore_patterns=list(_WEIGHTS), **options)
        return Path(
            cached_file(self.name, "config.json", **{**self.options, "local_files_only": True})
        ).parent

    def verify_weights(self) -> None:
        """Raise `ValueError` if the weights that were loaded from here are damaged."""
        for path in self.folder(fetch=False).glob("model*.safetensors"):
            verify(path)

    def pass_on(self, target: Path) -> None:
        """Copy what a model that is saved again must not lose, such as which cases it has seen."""
        source = self.folder()
        copy_files([name for name in _INHERITED if (source / name).is_file()], source, target)
        card, weights = target / CARD_FILE, [path.name for path in target.glob("model*.safetensors")]
        if card.exists() and any(filecmp.cmpfiles(source, target, weights, shallow=False)[1:]):
            card.write_text(card.read_text("utf-8").removesuffix(_CHANGED) + _CHANGED, "utf-8")
