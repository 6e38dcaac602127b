"""What every reader yields. Nothing after the readers knows which dataset it has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from processing_surgant.procedure import Procedure
from surgant.data.timeline import Timeline


class WrittenQuestion(NamedTuple):
    """A question that came with a dataset, about the moment `time`."""

    time: float
    question: str
    answer: str


@dataclass(frozen=True)
class Case:
    """One operation: its video, if any, and its labels, spelt as the procedure spells them."""

    name: str
    tracks: Mapping[str, Timeline]  # a track that was not annotated is absent, not empty
    parts: tuple[Path, ...] = ()  # files or a folder of frames that `open_video(parts)` plays as one video
    other_cameras: tuple[Path, ...] = ()  # further views, on the same clock
    metadata: Mapping[str, str] = field(
        default_factory=dict
    )  # by column, such as `surgeon`, `site` or `date`
    written_questions: tuple[WrittenQuestion, ...] = ()
    out_of_view: Timeline = field(default_factory=Timeline)  # such as the endoscope outside the patient
    occluded: Timeline = field(default_factory=Timeline)  # inside the patient, with the view blocked
    # For the checks of units and rates: the rate at which the label files counted frames, if they did, and
    # their latest time, where that is not the labels' end. A last row may have no end, or no label.
    label_fps: float | None = field(default=None, compare=False)
    rows_end: float | None = field(default=None, compare=False)

    @property
    def labelled_end(self) -> float:
        """When the last label ends."""
        return max((timeline.end for timeline in self.tracks.values()), default=0.0)

    @property
    def last_written_time(self) -> float:
        """The latest time that the label files hold."""
        return self.labelled_end if self.rows_end is None else self.rows_end


@dataclass(frozen=True)
class Split:
    """The names of the cases on each side."""

    train: tuple[str, ...] = ()
    validation: tuple[str, ...] = ()
    test: tuple[str, ...] = ()


@dataclass(frozen=True)
class Corpus:
    """The cases of one or more folders."""

    procedure: Procedure
    cases: Mapping[str, Case]
    published_split: Split | None = None
    notes: list[str] = field(default_factory=list)  # quirks of the files, and how each was resolved
    test_share: float = 0.2  # of the cases, where the split is a seeded one
