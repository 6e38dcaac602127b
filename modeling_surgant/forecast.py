"""What the workflow model says at one moment of an operation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

QUANTILES = (0.5, 0.1, 0.9)  # the median, then the ends of the range


class TimeLeft(NamedTuple):
    """Seconds left: the median, and the ends of the 80% range."""

    median: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    """The best answer, its probability, and the probability of each option.

    For a label, `value` is one of `options`; None among the next labels means that the track ends.
    For the remaining phases, the value and each option is a tuple of phases in order.
    For instruments, `value` is a tuple of them, and each option is one instrument with its chance of use.
    """

    value: Any
    probability: float
    options: Sequence[Any]
    probabilities: np.ndarray

    def ranked(self) -> list[tuple[Any, float]]:
        """Return the options with their probabilities, most probable first."""
        return sorted(zip(self.options, self.probabilities.tolist(), strict=True), key=lambda pair: -pair[1])


@dataclass(frozen=True, slots=True, eq=False)
class Forecast:
    """Where the operation stands at `time`, judged from the samples up to then.

    `current`, `next` and `left` have an entry for each exclusive track. `seen` holds the tracks about which
    this sample gave evidence; for the others, `current` only carries earlier evidence forward.
    Step <= phase <= surgery holds for the medians and for both ends of the ranges.
    """

    time: float
    seen: frozenset[str]
    current: Mapping[str, Choice]
    next: Mapping[str, Choice]
    left: Mapping[str, TimeLeft]
    surgery_left: TimeLeft
    remaining_phases: Choice | None = None  # None without a phase track
    instruments: Choice | None = None  # None without labelled instruments
    next_instruments: Choice | None = (
        None  # those used in the next step, or the next phase if there are no steps
    )

    @property
    def has_evidence(self) -> bool:
        """False when the sample was "cannot tell"."""
        return bool(self.seen)


def choices(options: Sequence[Any], probabilities: np.ndarray) -> list[Choice]:
    """Return the most probable option of each row."""
    probabilities = rounded(probabilities)
    best = zip(probabilities.argmax(1).tolist(), probabilities.max(1).tolist(), probabilities, strict=True)
    return [Choice(options[index], probability, options, row) for index, probability, row in best]


def rounded(probabilities: np.ndarray) -> np.ndarray:
    """Drop the last digits, which depend on how many samples were computed together and could break a tie."""
    return probabilities.round(6)
