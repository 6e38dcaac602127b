"""What an analysis holds. Every report file and score is made from one, so they cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from modeling_surgant.workflow import Usual
from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value
from surgant.analysis.stretches import Stretch, rounded, tile
from surgant.data.timeline import Timeline

COVERAGE = 0.8  # the share of outcomes that the range of a time left is meant to hold
SOON_MINUTES = 10
DISCLAIMER = "Machine-made from the video. Not for clinical decisions."


class Part(NamedTuple):
    """The name of one file of the video, and when it starts on the case's clock."""

    name: str
    start: float


class TaskForecasts(NamedTuple):
    """One question's answer at each sample. None is "cannot tell"."""

    values: Sequence[Value | None]
    probabilities: Sequence[float | None] | None = None  # if the values are single labels
    low: Sequence[float | None] | None = None  # if they are minutes, the ends of their 80% ranges
    high: Sequence[float | None] | None = None


class Outlooks(NamedTuple):
    """What was to come, at some of the samples."""

    times: Sequence[float]
    ends_soon: Sequence[float]  # the chance of ending within `SOON_MINUTES`
    until: Mapping[str, Mapping[str, TaskForecasts]]  # by track and label: minutes, and the chance of coming


class Forecasts(NamedTuple):
    """What the model would have answered at each of `times`, having seen nothing later."""

    times: Sequence[float]
    tasks: Mapping[str, TaskForecasts]
    outlooks: Outlooks | None = None


@dataclass(frozen=True)
class Analysis:
    """One finished case as a model saw it. It holds no true label, no picture and no path.

    `timelines` have a gap where the model cannot tell. For an exclusive track, `bridged` holds the labels
    that the workflow model carries across those gaps: they are scored, but not shown.

    >>> analysis = load_analysis("reports/case12/timeline.json")
    >>> analysis.timelines["phase"].segments[0]
    Segment(start=0.0, end=16.0, label='preparation', confidence=0.85)
    """

    procedure: Procedure
    duration: float
    timelines: Mapping[str, Timeline]
    bridged: Mapping[str, Timeline] = field(default_factory=dict)
    forecasts: Forecasts | None = None
    fps: float | None = None  # the model's sampling rate, if known
    usual: Mapping[str, Mapping[str, Usual]] = field(default_factory=dict)  # by track, then label
    usual_length: Usual | None = None
    case: str = ""
    model: str = ""
    parts: Sequence[Part] = ()
    fingerprint: str = ""  # of the video
    notices: Sequence[str] = ()  # what a reader must know first, such as that the video is synthetic
    metadata: Mapping[str, Any] = field(default_factory=dict)  # JSON values, such as the surgeon or the site
    reviewed: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)  # seconds, by track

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
        return list(rounded(self.timelines[track], self.duration))
