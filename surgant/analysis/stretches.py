"""A track as every output gives it: rounded segments, and the gaps between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from surgant.data.timeline import Segment, Timeline

CONFIDENT = 0.6  # below this a segment is called uncertain


class Stretch(NamedTuple):
    """A segment or, without a label, the time between two."""

    start: float
    end: float
    label: str | None = None
    confidence: float | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def uncertain(self) -> bool:
        return self.confidence is not None and self.confidence < CONFIDENT

    @property
    def confident(self) -> bool:
        return self.label is not None and not self.uncertain


def tile(segments: Iterable[Segment], duration: float) -> list[Stretch]:
    """Return segments that do not overlap, with their gaps, from 0 to `duration` in whole milliseconds."""
    tiles, reached = [], 0.0
    for stretch in rounded(segments, duration):
        if stretch.start > reached:
            tiles.append(Stretch(reached, stretch.start))
        tiles.append(stretch)
        reached = stretch.end
    if reached < round(duration, 3):
        tiles.append(Stretch(reached, round(duration, 3)))
    return tiles


def to_timeline(stretches: Iterable[Stretch]) -> Timeline:
    """Return the stretches that have a label."""
    return Timeline(
        Segment(start, end, label, confidence)
        for start, end, label, confidence in stretches
        if label is not None
    )


def by_label(stretches: Iterable[Stretch]) -> dict[str, list[Stretch]]:
    """Return each label's stretches, the labels in the order in which they first come."""
    grouped = defaultdict(list)
    for stretch in stretches:
        if stretch.label is not None:
            grouped[stretch.label].append(stretch)
    return dict(grouped)


def returning(stretches: list[Stretch]) -> list[Stretch]:
    """Return the stretches whose label came before, with other work since. A gap is not other work."""
    returns, seen, latest = [], set(), None
    for stretch in stretches:
        if stretch.label in seen and stretch.label != latest:
            returns.append(stretch)
        if stretch.confident:
            seen.add(latest := stretch.label)
    return returns


def total_seconds(stretches: Iterable[Stretch]) -> float:
    """Return how long the stretches last together."""
    return sum(stretch.seconds for stretch in stretches)


def rounded(segments: Iterable[Segment], duration: float) -> Iterator[Stretch]:
    """Yield the segments within `duration`, with times rounded to 0.001 s and confidences to 0.01."""
    for segment in segments:
        start, end = (round(float(min(time, duration)), 3) for time in (segment.start, segment.end))
        confidence = None if segment.confidence is None else round(float(segment.confidence), 2)
        if start < end:
            yield Stretch(start, end, segment.label, confidence)
