"""What a report holds. Every output is written from one `Report`, so they cannot disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from modeling_surgant.workflow import Usual
from processing_surgant.procedure import Procedure
from surgant.data.timeline import Segment, Timeline

CONFIDENT = 0.6  # below this a segment is called uncertain
COVERAGE = 0.8  # the share of outcomes that the range of a time left is meant to hold
DISCLAIMER = "Machine-made from the video. Not for clinical decisions."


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


class Part(NamedTuple):
    """One file of the video, and when it starts on the case's clock."""

    path: Path
    start: float


class Said(NamedTuple):
    """An answer that the model would have given from the sample `time` on."""

    time: float
    answer: str
    note: str = ""  # its probability or range


class CurvePoint(NamedTuple):
    """The seconds that the model expected the operation to go on for, at `time`."""

    time: float
    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Outlook:
    """What the model would have said as the video played, having seen nothing later."""

    answers: Mapping[str, Sequence[Said]]  # by the heading that they are shown under
    time_left: Sequence[CurvePoint]


@dataclass(frozen=True)
class Report:
    """One video as a model saw it."""

    case: str
    model: str
    procedure: Procedure
    duration: float
    parts: Sequence[Part]
    fingerprint: str
    timelines: Mapping[str, Timeline]  # in an exclusive track, a gap is where the model cannot tell
    usual: Mapping[str, Mapping[str, Usual]] = field(default_factory=dict)  # by track, then label
    usual_length: Usual | None = None
    outlook: Outlook | None = None
    truth: Mapping[str, Timeline] = field(default_factory=dict)
    notices: Sequence[str] = ()  # what a reader must know first, such as that the video is synthetic

    @property
    def exclusive_tracks(self) -> list[str]:
        """The predicted tracks with one label at a time, from coarse to fine."""
        return [name for name in self.procedure.exclusive_tracks if name in self.timelines]

    @property
    def overlapping_tracks(self) -> list[str]:
        """The other predicted tracks, such as instruments."""
        return [name for name in self.timelines if not self.procedure.tracks[name].exclusive]

    def stretches(self, track: str) -> list[Stretch]:
        """Return a track as every output gives it. An exclusive one covers the video exactly."""
        if self.procedure.tracks[track].exclusive:
            return tile(self.timelines[track], self.duration)
        return list(_rounded(self.timelines[track], self.duration))


def tile(segments: Iterable[Segment], duration: float) -> list[Stretch]:
    """Return segments that do not overlap, with their gaps, from 0 to `duration` in whole milliseconds."""
    tiles, reached = [], 0.0
    for stretch in _rounded(segments, duration):
        if stretch.start > reached:
            tiles.append(Stretch(reached, stretch.start))
        tiles.append(stretch)
        reached = stretch.end
    if reached < round(duration, 3):
        tiles.append(Stretch(reached, round(duration, 3)))
    return tiles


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


def _rounded(segments: Iterable[Segment], duration: float) -> Iterator[Stretch]:
    for segment in segments:
        start, end = (round(float(min(time, duration)), 3) for time in (segment.start, segment.end))
        confidence = None if segment.confidence is None else round(float(segment.confidence), 2)
        if start < end:
            yield Stretch(start, end, segment.label, confidence)
