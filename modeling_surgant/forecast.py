"""What the workflow model says at one moment of an operation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

QUANTILES = (0.5, 0.1, 0.9)  # the median, then the ends of the range
ARRIVAL_WEIGHT = 3.0  # see `capped_times`


class TimeLeft(NamedTuple):
    """Seconds left: the median, and the ends of the 80% range."""

    median: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, eq=False)
class TimeUntil:
    """How long until something comes. The time is 0 while it is there.

    >>> clipper = forecast.until["instrument"]["clipper"]
    >>> clipper.chance, clipper.time, clipper.within(300)
    (0.98, TimeLeft(median=410.0, low=95.0, high=1240.0), 0.37)
    """

    seconds: np.ndarray  # ascending, from 0
    chances: np.ndarray  # that it has come by each of those times

    @property
    def present(self) -> float:
        """The chance that it is there now."""
        return float(self.chances[0])

    @property
    def chance(self) -> float:
        """The chance that it is there now or still comes."""
        return float(self.chances[-1])

    @property
    def time(self) -> TimeLeft | None:
        """The time until it comes, if it does: 0 if it is more likely there than not, None if it cannot."""
        [times] = arrival_times(self.seconds, self.chances[None])
        return None if np.isnan(times).any() else TimeLeft(*times.tolist())

    def within(self, seconds: float) -> float:
        """Return the chance that it is there now or comes within this time."""
        return round(float(np.interp(seconds, self.seconds, self.chances)), 6)

    def capped(self, horizon: float) -> float:
        """Return one estimate of the time, up to a horizon, as the field's anticipation scores ask for."""
        return float(capped_times(self.seconds, self.chances[None], horizon)[0])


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
    `until` has every label of those tracks and every instrument, as `until[track][label]`.
    """

    time: float
    seen: frozenset[str]
    current: Mapping[str, Choice]
    next: Mapping[str, Choice]
    left: Mapping[str, TimeLeft]
    surgery_left: TimeLeft
    end: TimeUntil  # the whole distribution behind `surgery_left`
    until: Mapping[str, Mapping[str, TimeUntil]]
    remaining_phases: Choice | None = None  # None without a phase track
    instruments: Choice | None = None  # None without labelled instruments
    next_instruments: Choice | None = (
        None  # those used in the next step, or the next phase if there are no steps
    )

    @property
    def has_evidence(self) -> bool:
        """False when the sample was "cannot tell"."""
        return bool(self.seen)

    def ends_within(self, seconds: float) -> float:
        """Return the chance that the operation ends within this time."""
        return self.end.within(seconds)

    def until_table(self, track: str) -> np.ndarray:
        """Return `present`, `chance` and the three numbers of `time` for all of a track's labels at once."""
        labels = list(self.until[track].values())
        chances = np.array([each.chances for each in labels])
        return np.column_stack([chances[:, [0, -1]], arrival_times(labels[0].seconds, chances)])


def arrival_times(seconds: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Return `TimeUntil.time` for many rows of chances, as (rows, 3), with NaN for None."""
    present, later = chances[:, :1], chances[:, -1:] - chances[:, :1]
    times = quantiles(seconds, chances, present + later * QUANTILES)
    return np.where(present > 0.5, 0, np.where(later > 0, times, np.nan))


def capped_times(seconds: np.ndarray, chances: np.ndarray, horizon: float) -> np.ndarray:
    """Return `TimeUntil.capped` for many rows of chances.

    The field's scores weigh the few moments within the horizon of an arrival as much as all others. So this
    is the median when such an arrival counts `ARRIVAL_WEIGHT` times.
    """
    present, within = chances[:, :1], chances_within(seconds, chances, horizon)[:, None]
    soon, later = within - present, (1 - within) / ARRIVAL_WEIGHT
    times = np.where(soon > later, quantiles(seconds, chances, present + (soon + later) / 2), horizon)
    return np.where(present > 0.5, 0, times.clip(max=horizon))[:, 0]


def chances_within(seconds: np.ndarray, chances: np.ndarray, time: float) -> np.ndarray:
    """Return `TimeUntil.within` for many rows of chances."""
    before, share = divmod(float(np.interp(time, seconds, np.arange(len(seconds)))), 1)
    return (1 - share) * chances[:, int(before)] + share * chances[:, int(before) + (share > 0)]


def quantiles(seconds: np.ndarray, chances: np.ndarray, levels: ArrayLike = QUANTILES) -> np.ndarray:
    """Return when rows of chances by each time reach each level, which may differ by row."""
    levels = np.asarray(levels)
    after = (chances[:, None] < levels[..., None]).sum(2).clip(1, len(seconds) - 1)
    below, above = np.take_along_axis(chances, after - 1, 1), np.take_along_axis(chances, after, 1)
    share = ((levels - below) / (above - below).clip(1e-12)).clip(0, 1)
    return (seconds[after - 1] + share * (seconds[after] - seconds[after - 1])).round(2)


def choices(options: Sequence[Any], probabilities: np.ndarray) -> list[Choice]:
    """Return the most probable option of each row."""
    probabilities = rounded(probabilities)
    best = zip(probabilities.argmax(1).tolist(), probabilities.max(1).tolist(), probabilities, strict=True)
    return [Choice(options[index], probability, options, row) for index, probability, row in best]


def rounded(probabilities: np.ndarray) -> np.ndarray:
    """Drop the last digits, which depend on how many samples were computed together and could break a tie."""
    return probabilities.round(6)
