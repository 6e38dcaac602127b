"""The queries' true answers, at a few moments of a case: each label at each moment would swamp the rest."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value
from surgant.data.case import Case
from surgant.questions import default_rules
from surgant.questions.queries import (
    FASTER,
    NO,
    PACE_TOLERANCE,
    SLOWER,
    USUAL,
    YES,
    Query,
    ends_within,
    queries_for,
)

MOMENTS = 10  # of each case
DEADLINES = (5.0, 10.0, 20.0, 30.0, 60.0)  # minutes


class QueryTruth(NamedTuple):
    """A query at one moment, and its true value."""

    sample: int
    time: float
    query: Query
    value: Value


def query_truths(
    case: Case, procedure: Procedure, fps: float, usual_length: float | None
) -> list[QueryTruth]:
    """Return the queries that the case's labels answer, in order of time. `pace` needs `usual_length`."""
    grid = np.arange(np.ceil(case.labelled_end * fps) + 1) / fps
    samples = evenly_spaced(np.flatnonzero(default_rules.moments(case, procedure, grid)), MOMENTS)
    queries = [*queries_for(procedure), *map(ends_within, DEADLINES)]
    queries = [query for query in queries if query.track is None or query.track.name in case.tracks]
    return [
        QueryTruth(sample, sample / fps, query, value)
        for sample in samples.tolist()
        for query in queries
        if (value := _truth(case, query, sample / fps, usual_length)) is not None
    ]


def usual_length(procedure: Procedure, cases: Iterable[Case]) -> float | None:
    """Return the median of the cases' lengths, from the first label to the last, in seconds."""
    lengths = [float(np.ptp(bounds)) for case in cases if (bounds := list(_bounds(case, procedure)))]
    return median(lengths) if lengths else None


def evenly_spaced(moments: NDArray, count: int) -> NDArray:
    """Return the middle moment of each of `count` equal parts, or all if there are fewer."""
    count = min(count, len(moments))
    return moments[((np.arange(count) + 0.5) * len(moments) / max(count, 1)).astype(int)]


def _bounds(case: Case, procedure: Procedure) -> Iterator[float]:
    for track in case.tracks.keys() & procedure.exclusive_tracks:
        for segment in case.tracks[track]:
            yield from segment[:2]


def _truth(case: Case, query: Query, now: float, usual_length: float | None) -> Value | None:
    """There is no time for what has not come yet, and no wait for what is there or never comes."""
    if query.minutes is not None:
        return 100.0 * (case.labelled_end - now <= 60 * query.minutes)
    if query.track is None:
        return (
            now / 60 if query.task == "elapsed" else usual_length and _pace(case.labelled_end / usual_length)
        )
    visits = [segment for segment in case.tracks[query.track.name] if query.label in (None, segment.label)]
    past = [visit for visit in visits if visit.start <= now]
    if query.task == "history":
        return tuple(dict.fromkeys(visit.label for visit in past))
    if query.task == "happened":
        return YES if past else NO
    if query.task == "time_until":
        wait = next((visit.start - now for visit in visits if visit.end > now), 0)
        return wait / 60 if wait > 0 else None
    if not past:
        return None
    return (
        past[0].start if query.task == "started" else sum(min(now, end) - start for start, end, *_ in past)
    ) / 60


def _pace(ratio: float) -> str:
    return SLOWER if ratio > PACE_TOLERANCE else USUAL if ratio > 1 / PACE_TOLERANCE else FASTER
