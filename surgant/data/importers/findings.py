"""What every importer writes to: stretches of labelled time, still spelt as their file spells them."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.case_names import ByCase
from surgant.data.case_videos import CaseVideos
from surgant.data.checks import SLACK_SECONDS
from surgant.data.label_rate import Claim, LabelRate, fitting_rate
from surgant.data.problems import Problems
from surgant.times import MAX_CASE_SECONDS, format_time, within_limit

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ud800-\udfff]")
# What Central European, Cyrillic or East Asian text becomes when it is read as Western European.
_GARBLED = re.compile("[a-z][³¹¿][a-z]|[\xa1-\xff]{4}|[\x81\x8d\x8f\x90\x9d]")
_LEAST_SHARE = 0.65  # of a video, that frames must reach to be taken for its own; 15 of 25 stays below


class NotLabels(InputError):
    """A table that cannot be opened or names no case, and so may never have been meant as labels."""


class Place(NamedTuple):
    """Where in which file something was written."""

    source: str
    where: str | int  # a number is a row's

    @property
    def spot(self) -> str:
        """The place within the file."""
        return self.where if isinstance(self.where, str) else f"row {self.where}"

    def __str__(self) -> str:
        return f"{self.source}, {self.spot}"


class Span(NamedTuple):
    """One row, event or annotation. An empty label is unlabelled time; an empty track was not named."""

    case: str
    track: str
    start: float
    end: float
    label: str
    place: Place
    confidence: float | None = None
    subject: str = ""  # who acts; two may do the same at once


@dataclass(slots=True)
class SpanColumns:
    """The spans of one track of one case in one file. As columns, a long sheet takes little memory."""

    case: str
    track: str
    source: str
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    labels: Sequence[str]
    spots: Sequence[str | int]
    confidences: NDArray[np.float64] | None = None  # NaN where a span has none
    exported: bool = True  # by an annotation tool, where labels may overlap on purpose
    rate: float | None = None  # at which the file counted frames, if it did
    last_time: float | None = None  # that the file holds, if the last span's end is not in it
    subject: str = ""
    part: str = ""  # of the case's video, if the file labels only one

    def __iter__(self) -> Iterator[Span]:
        confidences = [math.nan] * len(self.labels) if self.confidences is None else self.confidences.tolist()
        columns = (self.starts.tolist(), self.ends.tolist(), self.labels, self.spots, confidences)
        before = math.nan
        for start, end, label, spot, confidence in zip(*columns, strict=True):
            start, before = before if start == before else start, end  # one object for both saves memory
            known = None if math.isnan(confidence) else confidence
            yield Span(
                self.case, self.track, start, end, label, Place(self.source, spot), known, self.subject
            )


class StatedVideo(NamedTuple):
    """What a table of videos says about one."""

    rate: float
    duration: float | None


@lru_cache(maxsize=4096)  # so that the rows of a long sheet share their strings
def tidy(text: str) -> str:
    """Return a name without stray spaces and invisible characters."""
    if _GARBLED.search(text):
        raise InputError(f"{text[:40]!r} seems to be in another code page. Save the file as CSV UTF-8.")
    name = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    return name if label_key(name) else ""


def tidy_case(text: str) -> str:
    """Return a case's name, which must not be empty."""
    if not (case := tidy(text)):
        raise InputError("it names no case. Write the case on every row, without merged cells.")
    return case


def refuse_impossible(start: float, end: float) -> None:
    """Raise unless a case can have a label at these times."""
    for time in (start, end):
        within_limit(time, f"{time:g} s")
    if end < start:
        raise InputError(f"it ends at {end:g} s, before its start at {start:g} s. Correct one of them.")


@dataclass
class Findings:
    """What the label files of one folder hold, and what an importer may need to know."""

    videos: CaseVideos
    label_rate: LabelRate = field(default_factory=LabelRate)
    predicted: bool = False  # whether the files are a system's output
    is_alone: bool = False  # whether there is only one label file
    spans: list[SpanColumns] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    incomplete: set[str] = field(default_factory=set)  # cases that lost a span to a problem
    unread: dict[str, str] = field(default_factory=dict)  # why a file or sheet holds no labels
    meanings: dict[tuple[str, str], str] = field(default_factory=dict)  # by track and id, from a legend
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)  # by case and column, from sheets
    stated: ByCase[StatedVideo] = field(default_factory=lambda: ByCase(()))

    def add(self, spans: Sequence[Span], rate: float | None = None) -> None:
        """Keep an annotation tool's spans, but for those that are impossible."""
        groups: dict[tuple[str, str, str, str], list[Span]] = {}
        for span in spans:
            with self.reading(span.place, span.case):
                key = (tidy_case(span.case), tidy(span.track), span.place.source, span.subject)
                refuse_impossible(span.start, span.end)
                kept = span._replace(label=tidy(span.label))
                groups.setdefault(key, []).append(kept)
        for (case, track, source, subject), group in groups.items():
            starts, ends = np.array([(span.start, span.end) for span in group], float).T
            labels, spots = [span.label for span in group], [span.place.where for span in group]
            self.spans.append(
                SpanColumns(case, track, source, starts, ends, labels, spots, rate=rate, subject=subject)
            )

    @contextmanager
    def reading(self, place: Place, case: str) -> Iterator[None]:
        """Record an `InputError` from the block as a problem at this place, and carry on."""
        try:
            yield
        except InputError as error:
            self.report(place, case, error)

    def report(self, place: Place, case: str, error: InputError) -> None:
        """Record a problem that costs a case a span."""
        self.problems.add(f"{place}: {error}")
        self.incomplete.add(case)

    def note_once(self, text: str, source: str) -> None:
        """Note what may hold for hundreds of files, naming the first."""
        if not any(note.startswith(text) for note in self.notes):
            self.notes.append(f"{text} files such as {source}.")

    def duration(self, case: str, assume_rate: bool = False) -> float | None:
        """Return how long a case lasts, if anything but its labels tells."""
        stated = self.stated.only(case)
        return self.videos.duration(case, assume_rate) or (stated.duration if stated else None)

    def timecode_rate(self, case: str) -> float | None:
        """Return the rate of the frames within a second, if it is known."""
        if self.label_rate.fps:
            return self.label_rate.take()
        video = self.videos.timed_facts(case)
        return video.frame_rate if video else None

    def frame_rate(self, source: str, case: str, count: float, are_the_videos: bool = False) -> float:
        """Return the rate of a case's frame numbers, which reach `count`.

        Unless they `are_the_videos` own for certain, the rate of the video, or of a prediction's true labels,
        is taken only if they then fit the case.
        """
        duration = self.duration(case)
        if stated := self.stated.only(case):
            return self.label_rate.choose(source, stated.rate, Claim.DATASET, count, duration)
        video = self.videos.timed_facts(case)
        if video and self.label_rate.fps:
            return self.label_rate.choose(source, video.frame_rate, Claim.FRAMES, count, duration)
        if self.label_rate.fps:
            return self.label_rate.take() or 0
        if video and are_the_videos:
            return video.frame_rate
        for rate in filter(None, (video.frame_rate if video else None, self.videos.label_fps(case))):
            if duration and _LEAST_SHARE * duration <= count / rate <= duration + SLACK_SECONDS:
                self.note_once(f"Frames count at {rate:.4g} a second, as the case's do, in", source)
                return rate
        advice = f"Give --label-fps, or put the video {case} beside it."
        if duration and 0 < count < 1000 * MAX_CASE_SECONDS:
            advice = (
                f"Give --label-fps: {fitting_rate(count, duration)} would make its {count:.0f} frames last "
                f"as long as {case} ({format_time(duration)})."
            )
        raise InputError(f"{source} counts frames, at a rate that it does not give. {advice}")
