"""Refuses the ways in which a test case can have been seen in training."""

import hashlib
import math
from collections.abc import Collection, Iterable
from dataclasses import asdict

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.splits import refuse_shared_cases
from surgant.video import fingerprint

# With fewer changes of label than this, two operations could agree to the second by chance.
_TELLING_CHANGES = 3


def case_fingerprints(case: Case) -> set[str]:
    """Return the hashes that a checkpoint keeps of a case it trained on. They owe nothing to its name."""
    return _videos(case) | _labels(case, "filmed" if case.parts else "unfilmed")


def refuse_trained_on(cases: Iterable[Case], trained_on: Collection[str]) -> None:
    """Raise if any of the cases is among those whose `case_fingerprints` are given."""
    if seen := [case.name for case in cases if not _matching(case).isdisjoint(trained_on)]:
        raise InputError(
            f"The model was trained or validated on {', '.join(seen)} (the same video or labels, perhaps "
            "under another name), so scores there would flatter it. Choose others with --test-cases."
        )


def refuse_leaks(corpus: Corpus, split: Split) -> None:
    """Raise if a case is on two sides of the split, or in it under two names."""
    refuse_shared_cases(split)
    owners: dict[str, str] = {}
    for name in (name for names in asdict(split).values() for name in names):
        case = corpus.cases[name]
        if matches := _matching(case) & owners.keys():
            what = "video" if matches & _videos(case) else "labels, to the second"
            raise InputError(
                f"The cases {owners[min(matches)]} and {name} have the same {what}, so they are one "
                "operation under two names. Remove one of them."
            )
        owners.update(dict.fromkeys(case_fingerprints(case), name))


def _matching(case: Case) -> set[str]:
    """Return the fingerprints that mean this case. Labels decide only where a video is lacking."""
    return _labels(case, "unfilmed") | (_videos(case) or _labels(case, "filmed"))


def _videos(case: Case) -> set[str]:
    return {fingerprint((path,)) for path in (*case.parts, *case.other_cameras)}


def _labels(case: Case, kind: str) -> set[str]:
    """Hash when each track's labels start, in whole seconds, which no label rate or trimmed end changes."""
    hashes = set()
    for timeline in case.tracks.values():
        starts = sorted((math.ceil(round(run.start, 3)), label_key(run.label)) for run in timeline.runs())
        if len({second for second, _ in starts}) > _TELLING_CHANGES:
            hashes.add(hashlib.sha256(f"{kind} {starts!a}".encode()).hexdigest())
    return hashes
