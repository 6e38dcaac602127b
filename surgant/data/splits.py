"""Which cases train, validate and test. A split is always by whole cases."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from itertools import combinations
from pathlib import Path
from typing import Any

from natsort import natsorted

from modeling_surgant.workflow_groups import metadata_key
from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.data.case_names import respelt
from surgant.storage import atomic_path

FORMAT_VERSION = 1
FOLDS_FILE = "folds.json"
NO_CASES = "none"
_VALIDATION_SHARE = 1 / 7  # of the training cases: 60/10 of a 60/10/30 split


def select_cases(corpus: Corpus, text: str) -> tuple[str, ...]:
    """Return the cases that a text such as `1-4,7` or `video01,video02` names."""
    if text in corpus.cases:
        return (text,)
    if text.strip().casefold() == NO_CASES:
        return ()
    chosen = {name for term in text.split(",") for name in _matches(corpus, term.strip())}
    return tuple(natsorted(chosen))


def choose_split(
    corpus: Corpus,
    train: str | None = None,
    validation: str | None = None,
    test: str | None = None,
    seed: int = 0,
) -> Split:
    """Return the split with the sides that are given, and the others filled from the remaining cases.

    The test cases are the published ones; failing those, all that a given `train` leaves; failing that, a
    seeded share. The validation cases come out of the training cases.
    """
    texts = {"train": train, "validation": validation, "test": test}
    sides = {side: select_cases(corpus, text) for side, text in texts.items() if text is not None}
    refuse_shared_cases(Split(**sides))
    free = without(corpus.cases, *sides.values())
    published = corpus.published_split or Split()
    if test is None:
        tested = [name for name in free if name in published.test]
        if train is not None:
            sides["test"] = tuple(tested or free)
        elif 0 < len(tested) < len(free):
            sides["test"] = tuple(tested)
        else:
            sides["test"] = _held_out(corpus, free, corpus.test_share, seed)
    training = sides.get("train", without(free, sides["test"]))
    if validation is None:
        sides["validation"] = _held_out(corpus, training, _VALIDATION_SHARE, seed)
    return Split(without(training, sides["validation"]), sides["validation"], sides["test"])


def folds(corpus: Corpus, count: int | None = None, *, by: str | None = None, seed: int = 0) -> list[Split]:
    """Return splits that test each case once: `count` of them, or one for each case or each value of `by`.

    Where some cases have video, only those are tested, and the others train in every fold.
    """
    if by and (loose := [name for name, case in corpus.cases.items() if by not in case.metadata]):
        raise InputError(f"The case {loose[0]} has no {by}. Add it to cases.csv, or cross-validate by case.")
    unit_of = {name: metadata_key(case.metadata[by]) if by else name for name, case in corpus.cases.items()}
    units = natsorted({unit_of[name] for name in _filmed(corpus, list(corpus.cases))})
    count = len(units) if count is None else count
    if not 2 <= count <= len(units):
        kind = f"values of {by}" if by else "cases"
        raise InputError(
            f"{count} folds cannot be made from {len(units)} {kind}. "
            f"Cross-validation needs two folds or more, and no more folds than {kind}."
        )
    if count < len(units):
        units = _shuffled(units, seed)
    splits = []
    for fold in range(count):
        test = tuple(name for name in corpus.cases if unit_of[name] in units[fold::count])
        training = without(corpus.cases, test)
        others = {unit_of[name] for name in _filmed(corpus, training)}
        validating = _draw(others, _VALIDATION_SHARE, seed + fold)
        validation = tuple(name for name in training if unit_of[name] in validating)
        splits.append(Split(without(training, validation), validation, test))
    return splits


def folds_for(corpus: Corpus, how: str, *, seed: int = 0) -> list[Split]:
    """Return the folds that `--cross-validate` asks for: `case`, their number, or a column of metadata.

    `group` is the surgeon or, without that column, the site.
    """
    if how == "case" or how.isdecimal():
        return folds(corpus, int(how) if how.isdecimal() else None, seed=seed)
    columns = sorted({column for case in corpus.cases.values() for column in case.metadata})
    wanted = (metadata_key(how), *(("surgeon", "site") if how == "group" else ()))
    if not (by := next((column for column in wanted if column in columns), None)):
        raise InputError(
            f"--cross-validate takes `case`, a number of folds or a column of metadata, not `{how}`. "
            + (
                f"Their columns are: {', '.join(columns)}."
                if columns
                else "These have none: add a cases.csv."
            )
        )
    return folds(corpus, by=by, seed=seed)


def refuse_shared_cases(split: Split) -> None:
    """Raise if a case is on two sides."""
    for (side, names), (other, other_names) in combinations(asdict(split).items(), 2):
        if shared := natsorted(set(names) & set(other_names)):
            raise InputError(
                f"--{side}-cases and --{other}-cases both hold {', '.join(shared)}, which would flatter "
                "the scores. Put each case on one side only."
            )


def save_split(split: Split, path: Path) -> None:
    """Write a split as JSON."""
    _save(asdict(split), path)


def save_folds(splits: Sequence[Split], path: Path) -> None:
    """Write the splits of a cross-validation as JSON."""
    _save({"folds": [asdict(split) for split in splits]}, path)


def load_split(path: Path) -> Split:
    """Read what `save_split` wrote."""
    with _loading(path) as content:
        return _split(content)


def load_folds(path: Path) -> list[Split]:
    """Read what `save_folds` wrote."""
    with _loading(path) as content:
        return [_split(fold) for fold in content["folds"]]


def _save(content: dict[str, Any], path: Path) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2), "utf-8")


@contextmanager
def _loading(path: Path) -> Iterator[Any]:
    try:
        content = json.loads(path.read_bytes())
        if (version := content["format_version"]) != FORMAT_VERSION:
            raise ValueError(f"format version {version} needs a newer surgant")
        yield content
    except (OSError, ValueError, KeyError, TypeError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a usable split: {reason}. Restore it from its run.") from error


def _split(content: Any) -> Split:
    return Split(*(tuple(map(str, content[side.name])) for side in fields(Split)))


def _matches(corpus: Corpus, term: str) -> list[str]:
    if term in corpus.cases:
        return [term]
    is_range = re.fullmatch(r"[0-9\s-]*", term)  # 1-4 is not the case 1_4
    if not is_range and (name := respelt([term], corpus.cases)[term]) in corpus.cases:
        return [name]
    numbered = defaultdict(list)
    for name in corpus.cases:
        if digits := re.findall(r"[0-9]+", name):
            numbered[int(digits[-1])].append(name)
    span = re.fullmatch(r"([0-9]{1,18})(?:\s*[-\u2013]\s*([0-9]{1,18}))?", term)
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (-1, -1)
    # A range may have holes, as PitVis has, but an end that is no case is a slip.
    if first not in numbered or last not in numbered or first > last:
        names = list(corpus.cases)
        listed = ", ".join(names if len(names) <= 8 else [*names[:4], "...", *names[-3:]])
        raise InputError(
            f"`{term}` is not a case, nor a range from one case's number up to another's. "
            f"Choose among the {len(names)} cases: {listed}."
        )
    matches = [names for number, names in numbered.items() if first <= number <= last]
    if twins := next((names for names in matches if len(names) > 1), None):
        raise InputError(f"`{term}` is ambiguous: {twins[0]} and {twins[1]} share a number. Give full names.")
    return [names[0] for names in matches]


def without(names: Iterable[str], *taken: Iterable[str]) -> tuple[str, ...]:
    """Return the names that are not taken, in their order."""
    gone = set().union(*taken)
    return tuple(name for name in names if name not in gone)


def _filmed(corpus: Corpus, names: Sequence[str]) -> Sequence[str]:
    """Return those with video, as only they can score a model, or all if none has any."""
    return [name for name in names if corpus.cases[name].parts] or names


def _held_out(corpus: Corpus, names: Sequence[str], share: float, seed: int) -> tuple[str, ...]:
    return _draw(_filmed(corpus, names), share, seed)


def _draw(names: Iterable[str], share: float, seed: int) -> tuple[str, ...]:
    """Return a share of the names: at least one, but never all."""
    order = _shuffled(names, seed)
    count = min(max(1, round(share * len(order))), len(order) - 1)
    return tuple(natsorted(order[:count]))


def _shuffled(names: Iterable[str], seed: int) -> list[str]:
    # Unlike a random generator's, a hash's order is the same in every version of every library.
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name!a}".encode()).digest())
