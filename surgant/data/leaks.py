"""Refuses the ways in which a test case can have been seen in training.

A case is known by its video's bytes and pictures, and by its labels if too intricate to agree by chance.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import combinations, product
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.splits import refuse_shared_cases
from surgant.data.timeline import Timeline
from surgant.video import fingerprint
from surgant.video.signatures import PREFIX, Signature

# Two operations share a track of n bits about once in 2 ** n, and a thousand cases make 2 ** 19 pairs.
_TELLING_BITS = 30  # enough where a video is lacking
_DECISIVE_BITS = 40  # enough even if the videos differ, as after encoding one again
_MOST_THREADS = 8


def case_hashes(case: Case) -> set[str]:
    """Return the hashes of a case's files and labels, which are the same on every machine."""
    return {*map(fingerprint, _recordings(case)), *_kept_labels(case)}


def case_fingerprints(case: Case) -> set[str]:
    """Return what a checkpoint keeps of a case it trained on. It owes nothing to the case's name."""
    return case_hashes(case) | {each.to_text() for each in _signatures(case, whole=True) if each.seconds}


def was_trained_on(case: Case, trained_on: Collection[str], *, whole: bool = True) -> bool:
    """Say whether a case is among those whose `case_fingerprints` are given.

    Unless `whole`, only the middle minutes of its video are looked for.
    """
    if not {*map(fingerprint, _recordings(case)), *_sought_labels(case)}.isdisjoint(trained_on):
        return True
    known = [Signature.from_text(text) for text in trained_on if text.startswith(PREFIX)]
    return bool(known) and _share_pictures(_signatures(case, whole), known)


def refuse_trained_on(cases: Iterable[Case], trained_on: Collection[str]) -> None:
    """Raise if any of the cases is among those whose `case_fingerprints` are given."""
    seen = [case.name for case in cases if was_trained_on(case, trained_on)]
    if seen:
        raise InputError(
            f"The model was trained or validated on {', '.join(seen)} (the same video or labels, perhaps "
            "renamed or encoded again), so scores there would flatter it. Choose others with --test-cases."
        )


def refuse_leaks(corpus: Corpus, split: Split, *, whole: bool = True) -> None:
    """Raise if a case is on two sides of the split, or in it under two names.

    Unless `whole`, only the middle minutes of the videos are decoded and compared.
    """
    refuse_shared_cases(split)
    cases = [corpus.cases[name] for names in asdict(split).values() for name in names]
    # A file whose size is unique is no copy, which spares reading hours of video.
    sizes = Counter(_size(path) for case in cases for path in _recordings(case))
    owners: dict[str, str] = {}
    for case in cases:
        videos = {fingerprint(path) for path in _recordings(case) if sizes[_size(path)] > 1}
        for what, sought in (("video", videos), ("labels, to the second", _sought_labels(case))):
            if matches := sought & owners.keys():
                raise _one_operation(owners[min(matches)], case.name, what)
        owners.update(dict.fromkeys(videos | _kept_labels(case), case.name))
    if len(filmed := [case for case in cases if case.parts]) > 1:
        _refuse_copies(filmed, whole)


def _refuse_copies(cases: Sequence[Case], whole: bool) -> None:
    threads = Parallel(min(_MOST_THREADS, cpu_count()), backend="threading", return_as="generator")
    found = threads(delayed(_signatures)(case, whole) for case in cases)
    progress = tqdm(found, "Looking for copies", len(cases), unit="case", leave=False, disable=None, delay=1)
    for (one, ours), (other, theirs) in combinations(zip(cases, progress, strict=True), 2):
        if _share_pictures(ours, theirs):
            raise _one_operation(one.name, other.name, "pictures")


def _one_operation(one: str, other: str, what: str) -> InputError:
    return InputError(
        f"The cases {one} and {other} have the same {what}, so they are one operation under two names. "
        "Remove one of them."
    )


def _signatures(case: Case, whole: bool) -> list[Signature]:
    views = (case.parts, *((camera,) for camera in case.other_cameras))
    return [Signature.of(view, whole=whole) for view in views if view]


def _share_pictures(ours: Iterable[Signature], theirs: Iterable[Signature]) -> bool:
    return any(one.is_copy_of(other) for one, other in product(ours, theirs))


def _recordings(case: Case) -> tuple[Path, ...]:
    return (*case.parts, *case.other_cameras)


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.is_file() else None


def _kept_labels(case: Case) -> set[str]:
    """Mark the hashes of a filmed case, so that only a case without video will match them."""
    return {
        f"filmed-{digest}" if case.parts and bits < _DECISIVE_BITS else digest
        for digest, bits in _telling_tracks(case).items()
    }


def _sought_labels(case: Case) -> set[str]:
    marks = ("",) if case.parts else ("", "filmed-")
    return {mark + digest for digest in _telling_tracks(case) for mark in marks}


def _telling_tracks(case: Case) -> dict[str, float]:
    return {digest: bits for digest, bits in map(_hashed, case.tracks.values()) if bits >= _TELLING_BITS}


def _hashed(timeline: Timeline) -> tuple[str, float]:
    """Hash when each label starts, in whole seconds, which neither the label rate nor a trimmed end changes.

    Also return roughly how many bits those times hold. Times rounded to minutes hold fewer.
    """
    starts = sorted((math.ceil(round(run.start, 3)), label_key(run.label)) for run in timeline.runs())
    lengths = np.diff(sorted({second for second, _ in starts})).astype(int)
    bits = np.log2(lengths / np.gcd.reduce(lengths)).sum()
    return hashlib.sha256(ascii(starts).encode()).hexdigest(), float(bits)
