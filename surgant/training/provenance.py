"""Writes down what a checkpoint was made from."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from surgant.data.case import Case, Split
from surgant.data.leaks import case_fingerprints, refuse_trained_on
from surgant.data.splits import save_split
from surgant.inference.loading import reachable
from surgant.inference.record import RECORD_FILE, SPLIT_FILE, TrainingRecord


def inherited_fingerprints(backbones: Iterable[str], test_cases: Iterable[Case]) -> set[str]:
    """Return the cases that our own earlier models or states have seen, and refuse them as test cases."""
    records = (
        cached_file(reachable(name), RECORD_FILE, _raise_exceptions_for_missing_entries=False)
        for name in backbones
        if not Path(name).is_file()  # bare weights have no record
    )
    seen = {one for path in records if path for one in TrainingRecord.load(Path(path).parent).trained_on}
    refuse_trained_on(test_cases, seen)
    return seen


def save_provenance(
    folder: Path,
    split: Split,
    seen: Sequence[Case],
    inherited: set[str],
    backbones: Mapping[str, str],
    settings: dict[str, Any],
) -> None:
    """Save the split and the record. `seen` are all training and validation cases; `backbones` go by role."""
    save_split(split, folder / SPLIT_FILE)
    TrainingRecord(
        trained_on=sorted(inherited.union(*map(case_fingerprints, seen))),
        backbones={role: _source(name) for role, name in backbones.items()},
        case_counts={side: len(names) for side, names in asdict(split).items()}
        | {"filmed train and validation": sum(bool(case.parts) for case in seen)},
        settings=settings,
    ).save(folder)


def _source(name: str) -> dict[str, str | None]:
    if Path(name).is_file():
        with Path(name).open("rb") as weights:
            return {"name": None, "revision": f"sha256:{hashlib.file_digest(weights, 'sha256').hexdigest()}"}
    if Path(name).is_dir():
        return {"name": None, "revision": None}
    # The Hub's cache keeps each revision in a folder of that name.
    return {
        "name": name,
        "revision": Path(cached_file(name, "config.json", local_files_only=True)).parent.name,
    }
