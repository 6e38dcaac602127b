"""What a reader may need to know beyond the files."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from processing_surgant.procedure import Procedure
from surgant.data.case import Case
from surgant.data.label_rate import LabelRate

Rules = Literal["default", "paper"]


@dataclass(frozen=True)
class ReadOptions:
    """The choices that hold for every folder of one command."""

    rules: Rules = "default"
    procedure: Procedure | None = None  # a known one, such as a checkpoint's
    label_rate: LabelRate = field(default_factory=LabelRate)
    frames_fps: float | None = None  # of folders of frames
    about: Collection[Case] = ()  # where the files are predictions: the cases that they are about
    needs_labels: bool = True  # else videos alone make cases
