"""Which instruments go with each step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from .forecast import Choice, rounded
from .workflow_chain import normalised
from .workflow_settings import Settings
from .workflow_visits import Labelled, Visits, time_until

INSTRUMENT = "instrument"
QUARTERS = 4
RAREST = 0.02  # the least chance of an instrument being seen, or missed, at any moment
MOMENTS = 32  # at which each training visit is looked at


@dataclass(frozen=True, eq=False)
class InstrumentUse:
    """How often each set of instruments serves each label of one track."""

    track: str
    sets: tuple[str, ...]  # all that one visit used, as a 0 or 1 for each instrument; the first is empty
    counts: np.ndarray  # (entries, 3): a label, a set, and how many of the label's visits used that set
    in_view: np.ndarray  # (labels, instruments): the share of the label's time
    # (4, labels, 1 + quarters, instruments), at a visit's start and in each quarter: the chance of being in
    # view; failing that, of coming before the visit ends; and the mean and the standard deviation of the
    # share of the visit's rest that passes first.
    timing: np.ndarray

    @classmethod
    def fit(
        cls, track: str, labels: Sequence[str], instruments: Sequence[str], cases: Sequence[Labelled]
    ) -> InstrumentUse:
        """Count over cases that have both the track and instruments."""
        counts: Counter[tuple[int, str]] = Counter()
        used, total = np.zeros((len(labels), len(instruments))), np.zeros(len(labels))
        for case in cases:
            visits = Visits.of(case, {track: labels})
            seconds = np.zeros((len(visits.labels), len(instruments)))
            for start, end, name, *_ in case[INSTRUMENT]:
                seconds[:, instruments.index(name)] += np.diff(visits.bounds.clip(start, end))
            ids = visits.labels[:, 0]
            counts.update(zip(ids.tolist(), map("".join, np.where(seconds > 0, "1", "0")), strict=True))
            np.add.at(used, ids, seconds)
            np.add.at(total, ids, visits.seconds)
        sets = tuple(sorted({"0" * len(instruments), *(members for _, members in counts)}))
        entries = sorted((label, sets.index(members), count) for (label, members), count in counts.items())
        in_view = (used / total.clip(1e-9)[:, None]).clip(0, 1).round(3)
        return cls(track, sets, np.array(entries), in_view, _timing(track, labels, instruments, cases))

    def with_even_timing(self) -> InstrumentUse:
        """Return this with every instrument as likely at one moment of a visit as at any other."""
        half = np.full_like(self.in_view, 0.5)
        timing = np.stack([self.in_view, self._chances[2], half, half / 3**0.5])
        return replace(self, timing=timing[:, :, None].repeat(1 + QUARTERS, 2))

    def log_likelihoods(self, logits: np.ndarray) -> np.ndarray:
        """Return what the scores say for each quarter of each label, as (samples, quarters, labels)."""
        usual = self.timing[0, :, 1:].swapaxes(0, 1).clip(RAREST, 1 - RAREST)
        shown = sigmoid(np.nan_to_num(logits))[:, None, None]  # "cannot tell" favours nothing
        return np.log(shown * usual + (1 - shown) * (1 - usual)).sum(3)

    def waits(
        self, labels: np.ndarray, places: np.ndarray, draws: np.ndarray, in_view: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the share of each visit's rest until each instrument is in view, or inf if it is not.

        A place is 0 for the visit's start, or its quarter from 1. `draws` are uniform, (visits, instruments).
        """
        usual, comes, mean, deviation = self.timing[:, labels, places]
        shown = usual if in_view is None else in_view
        rank = (draws - shown) / ((1 - shown) * comes).clip(1e-9)
        share = (mean + 3**0.5 * deviation * (2 * rank - 1)).clip(1e-3, 1)
        return np.where(rank < 0, 0, np.where(rank < 1, share, np.inf))

    def needed(self, names: Sequence[str], next_labels: np.ndarray, settings: Settings) -> list[Choice]:
        """Return the best set for each row of probabilities of the next label, or of the end.

        Among many sets, the likeliest is often a small and untypical one, so near misses count too.
        """
        counts, independent, each = self._chances
        sets = (counts + settings.independence_worth * independent) / (
            counts.sum(1, keepdims=True) + settings.independence_worth
        )
        sets = rounded(next_labels @ np.vstack([sets, np.eye(1, len(self.sets))]))  # the end needs none
        each = rounded(next_labels[:, :-1] @ each)
        overlap = 2 * each @ self._members.T / (each.sum(1, keepdims=True) + self._members.sum(1)).clip(1)
        best = rounded(sets + settings.near_miss_worth * overlap).argmax(1)
        rows = zip(self._members[best], sets[np.arange(len(best)), best].tolist(), each, strict=True)
        return [Choice(_named(names, members), chance, names, row) for members, chance, row in rows]

    @cached_property
    def _members(self) -> np.ndarray:
        return np.array([list(members) for members in self.sets]) == "1"

    @cached_property
    def _chances(self) -> tuple[np.ndarray, ...]:
        """By label: each set's count, its chance if instruments are independent, and each one's chance."""
        counts = np.zeros((len(self.in_view), len(self.sets)))
        counts[self.counts[:, 0], self.counts[:, 1]] = self.counts[:, 2]
        visits = counts.sum(1, keepdims=True)
        anywhere = normalised(counts.sum(0)) @ self._members
        each = (counts @ self._members + 0.5 * anywhere) / (visits + 0.5)
        independent = np.where(self._members, each[:, None], 1 - each[:, None]).prod(2)
        return counts, independent, each


def _timing(
    track: str, labels: Sequence[str], instruments: Sequence[str], cases: Sequence[Labelled]
) -> np.ndarray:
    places = np.append(0, (np.arange(MOMENTS) + 0.5) / MOMENTS)
    # A hidden stage is not an exact quarter of the visit: its place has a beta distribution.
    last = QUARTERS - 1
    weights = [comb(last, done) * places**done * (1 - places) ** (last - done) for done in range(QUARTERS)]
    weights_by_place = normalised(np.vstack([places == 0, np.array(weights) * (places > 0)]))
    sums = np.zeros((len(labels), 1 + QUARTERS, len(instruments), 5))
    for case in cases:
        visits = Visits.of(case, {track: labels})
        times = visits.bounds[:-1, None] + visits.seconds[:, None] * places
        waits = np.stack([time_until(case[INSTRUMENT], name, times) for name in instruments], -1)
        shares = waits / (visits.bounds[1:, None] - times)[..., None]
        comes = (shares > 0) & (shares < 1)
        first = np.where(comes, shares, 0)
        found = np.stack([np.ones_like(first), shares == 0, comes, first, first**2], -1)
        np.add.at(sums, visits.labels[:, 0], np.einsum("pm,vmif->vpif", weights_by_place, found))
    # A fifth of a visit leans on all labels, and half a use on a wait that is uniform.
    seen, shown, comes, first, square = np.moveaxis(sums + 0.2 * sums.sum(0) / sums[..., :1].sum(0), -1, 0)
    mean, mean_square = (first + 0.5 / 2) / (comes + 0.5), (square + 0.5 / 3) / (comes + 0.5)
    deviation = np.sqrt(mean_square - mean**2)
    return np.stack([shown / seen, comes / (seen - shown).clip(1e-9), mean, deviation]).round(3)


def in_use(names: Sequence[str], probabilities: np.ndarray) -> list[Choice]:
    """Return the instruments that are more likely in use than not, for each row."""
    probabilities = rounded(probabilities)
    chances = np.maximum(probabilities, 1 - probabilities).prod(1).tolist()
    rows = zip(probabilities, chances, strict=True)
    return [Choice(_named(names, row > 0.5), chance, names, row) for row, chance in rows]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities of logits, infinite ones included."""
    return (1 + np.tanh(logits / 2)) / 2


def _named(names: Sequence[str], flags: np.ndarray) -> tuple[str, ...]:
    return tuple(name for name, flag in zip(names, flags.tolist(), strict=True) if flag)
