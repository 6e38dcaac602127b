"""What a reader may need to know beyond the files."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from processing_surgant.procedure import Procedure
from surgant.data.case import Case

Rules = Literal["default", "paper"]


@dataclass(frozen=True)
class ReadOptions:
    """The choices that hold for every folder of one command."""

    rules: Rules = "default"
    procedure: Procedure | None = None  # a known one, such as a checkpoint's
    label_fps: float | None = None  # for exports that count frames and do not store their rate
    about: Collection[Case] = ()  # where the files are predictions: the cases that they are about
