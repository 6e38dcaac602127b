"""A labelled case as a sequence of visits, and how long each label usually takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .forecast import QUANTILES

Labels = Mapping[str, Sequence[str]]  # each track's labels, in the order of the scores' columns
Labelled = Mapping[str, Iterable[Sequence[Any]]]  # one case: each track's segments, as (start, end, label)


class Visits(NamedTuple):
    """A case's stretches in which no label changes."""

    labels: np.ndarray  # (visits, tracks), as indices
    bounds: np.ndarray  # (visits + 1,), in seconds

    @classmethod
    def of(cls, case: Labelled, labels: Labels) -> Visits:
        """A label lasts until the next different one, across gaps, as in the questions about time left."""
        tracks = {track: sorted(tuple(segment[:3]) for segment in case[track]) for track in labels}
        end = max(segment[1] for segments in tracks.values() for segment in segments)
        starts = np.unique([segment[0] for segments in tracks.values() for segment in segments])
        columns = []
        for track, segments in tracks.items():
            latest = np.searchsorted([start for start, _, _ in segments], starts, side="right") - 1
            columns.append(np.array([labels[track].index(name) for _, _, name in segments])[latest.clip(0)])
        rows = np.stack(columns, axis=1)
        changes = np.append(True, (rows[1:] != rows[:-1]).any(1))
        return cls(rows[changes], np.append(starts[changes], end).astype(float))

    @property
    def seconds(self) -> np.ndarray:
        """How long each visit lasts."""
        return np.diff(self.bounds)


def time_until(segments: Iterable[Sequence[Any]], label: str, times: np.ndarray) -> np.ndarray:
    """Return the true seconds from each time to a label: 0 while it is there, and inf if it never comes."""
    spans = sorted((start, end) for start, end, name, *_ in segments if name == label)
    starts, ends = np.array([*spans, (np.inf, np.inf)]).T
    return (starts[np.searchsorted(np.maximum.accumulate(ends), times, side="right")] - times).clip(0)


class Usual(NamedTuple):
    """What the training cases say of one label. Seconds are a case's total, over the cases that have it."""

    share: float  # of the cases, in which it occurs
    cases: int  # in which it occurs
    median: float
    low: float  # the 10th percentile
    high: float  # the 90th
    visits: float  # the median number of separate visits

    @classmethod
    def of(cls, durations_by_case: Sequence[Sequence[float]]) -> Usual:
        """Sum up the durations of a label's visits in each case."""
        present = [durations for durations in durations_by_case if durations]
        median, low, high = np.quantile([sum(durations) for durations in present], QUANTILES).tolist()
        visits = float(np.median([len(durations) for durations in present]))
        return cls(len(present) / len(durations_by_case), len(present), median, low, high, visits)


def usual_labels(track: str, names: Sequence[str], cases: Sequence[Labelled]) -> dict[str, Usual]:
    """Return what is usual for each label that some case has."""
    histories = [Visits.of(case, {track: names}) for case in cases]
    durations = {
        name: [visits.seconds[visits.labels[:, 0] == index].tolist() for visits in histories]
        for index, name in enumerate(names)
    }
    return {name: Usual.of(by_case) for name, by_case in durations.items() if any(by_case)}
