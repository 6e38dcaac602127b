"""What every importer writes to: stretches of labelled time, still spelt as their file spells them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.case_videos import CaseVideos
from surgant.data.problems import Problems
from surgant.times import within_limit

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ud800-\udfff]")
# What Central European, Cyrillic or East Asian text becomes when it is read as Western European.
_GARBLED = re.compile("[a-z][³¹¿][a-z]|[\xa1-\xff]{4}|[\x81\x8d\x8f\x90\x9d]")


class NotLabels(InputError):
    """A table that cannot be opened or names no case, and so may never have been meant as labels."""


class Place(NamedTuple):
    """Where in which file something was written."""

    source: str
    spot: str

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
    exported: bool = True  # by an annotation tool, where labels may overlap on purpose


@lru_cache(maxsize=4096)  # so that the rows of a long sheet share their strings
def tidy(text: str) -> str:
    """Return a name without stray spaces and invisible characters."""
    if _GARBLED.search(text):
        raise InputError(f"{text[:40]!r} seems to be in another code page. Save the file as CSV UTF-8.")
    name = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    return name if label_key(name) else ""


@dataclass
class Findings:
    """What the label files of one folder hold, and what an importer may need to know."""

    videos: CaseVideos
    label_fps: float | None = None
    spans: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    incomplete: set[str] = field(default_factory=set)  # cases that lost a span to a problem

    def add(self, span: Span) -> None:
        """Keep a span, unless its times are impossible."""
        with self.reading(span.place, span.case):
            if not tidy(span.case):
                raise InputError("it names no case. Fill in the case everywhere.")
            for time in (span.start, span.end):
                within_limit(time, f"{time:g} s")
            if span.end < span.start:
                raise InputError(
                    f"it ends at {span.end:g} s, before its start at {span.start:g} s. Correct one of them."
                )
            self.spans.append(
                span._replace(case=tidy(span.case), track=tidy(span.track), label=tidy(span.label))
            )

    @contextmanager
    def reading(self, place: Place, case: str) -> Iterator[None]:
        """Record an `InputError` from the block as a problem at this place, and carry on."""
        try:
            yield
        except InputError as error:
            self.problems.add(f"{place}: {error}")
            self.incomplete.add(case)

    def frame_rate(self, case: str) -> float | None:
        """Return the rate for labels that count their video's own frames, if it is known."""
        if self.label_fps:
            return self.label_fps
        video = self.videos.facts(case)
        return video.frame_rate if video else None
