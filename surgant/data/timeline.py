"""Labelled stretches of time, in seconds."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

UNLABELLED = -1


class Segment(NamedTuple):
    """A label that holds from `start` up to, but not including, `end`."""

    start: float
    end: float
    label: str
    confidence: float | None = None  # of a predicted segment


class Timeline:
    """The segments of one track, by start. Time that none covers is unlabelled, which is not a class."""

    def __init__(self, segments: Iterable[Segment] = ()) -> None:
        self.segments = tuple(sorted(segments, key=lambda segment: segment[:3]))

    @classmethod
    def from_samples(cls, starts: Sequence[float], labels: Sequence[str | None], end: float) -> Self:
        """Join samples, each of which holds until the next one or `end`. None is unlabelled."""
        segments, first = [], 0
        for label, run in groupby(labels):
            stop = first + sum(1 for _ in run)
            if label is not None:
                segments.append(Segment(starts[first], starts[stop] if stop < len(starts) else end, label))
            first = stop
        return cls(segments)

    @classmethod
    def from_presence(cls, starts: ArrayLike, present: ArrayLike, names: Sequence[str], end: float) -> Self:
        """Join samples of which `names` hold, given as (samples, names). The inverse of `presence`."""
        bounds = np.append(starts, end).tolist()
        columns, edges = np.nonzero(np.diff(np.asarray(present, bool).T, prepend=False, append=False))
        return cls(
            Segment(bounds[first], bounds[stop], names[column])
            for column, first, stop in zip(columns[::2], edges[::2], edges[1::2], strict=True)
        )

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Timeline) and self.segments == other.segments

    def __repr__(self) -> str:
        return f"Timeline({list(self.segments)})"

    @property
    def end(self) -> float:
        """When the last label ends."""
        return max((segment.end for segment in self), default=0.0)

    def until(self, end: float) -> "Timeline":
        """Return the part before `end`."""
        return Timeline(s._replace(end=min(s.end, end)) for s in self if s.start < end)

    def runs(self) -> "Timeline":
        """Return an exclusive track with each label's consecutive segments joined, across gaps too."""
        runs = (list(run) for _, run in groupby(self, key=lambda segment: segment.label))
        return Timeline(Segment(run[0].start, run[-1].end, run[0].label) for run in runs)

    def positions(self, times: ArrayLike) -> NDArray[np.int64]:
        """Return the index of an exclusive track's segment at each time, or UNLABELLED."""
        times = np.asarray(times, float)
        starts, ends = self._bounds
        latest = np.searchsorted(starts, times, side="right")
        return np.where(times < ends[latest], latest - 1, UNLABELLED)

    @cached_property
    def _bounds(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        # The first end stands for the time before any segment.
        return np.array([s.start for s in self]), np.array([-np.inf, *(s.end for s in self)])

    def label_ids(self, times: ArrayLike, names: Sequence[str]) -> NDArray[np.int64]:
        """Return an exclusive track's label at each time, as an index into `names`, or UNLABELLED."""
        ids = np.array([*(names.index(segment.label) for segment in self), UNLABELLED])
        return ids[self.positions(times)]

    def presence(self, times: ArrayLike, names: Sequence[str]) -> NDArray[np.bool_]:
        """Return which of `names` hold at each of the ascending times, as (times, names)."""
        times = np.asarray(times, float)
        present = np.zeros((len(times), len(names)), bool)
        for segment in self:
            first, stop = np.searchsorted(times, segment[:2])
            present[first:stop, names.index(segment.label)] = True
        return present
