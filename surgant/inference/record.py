"""What a checkpoint remembers of its training. It is published, so it holds no case's name and no path."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from surgant import InputError
from surgant.storage import atomic_path

FORMAT_VERSION = 1
RECORD_FILE = "training_record.json"
SPLIT_FILE = "split.json"  # beside it, with the names; it never leaves the machine


@dataclass(frozen=True)
class TrainingRecord:
    """The facts that leak checks and the model card need."""

    trained_on: list[str] = field(default_factory=list)  # fingerprints of training and validation cases
    backbones: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by role: name and revision
    case_counts: dict[str, int] = field(default_factory=dict)  # by side of the split, and with video
    settings: dict[str, Any] = field(default_factory=dict)  # preset, labels, learning rate and the like
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # on the test cases, by system

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read a checkpoint's record. A model that was saved without one remembers nothing."""
        path = folder / RECORD_FILE
        if not path.exists():
            return cls()
        try:
            content = json.loads(path.read_bytes())
            if (version := content.pop("format_version")) != FORMAT_VERSION:
                raise ValueError(f"it has format version {version}, which needs a newer surgant")
            return cls(**content)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} cannot be read: {error}. Restore it from its run.") from error

    def save(self, folder: Path) -> None:
        """Write the record into a checkpoint."""
        with atomic_path(folder / RECORD_FILE) as scratch:
            scratch.write_text(
                json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2), "utf-8"
            )
