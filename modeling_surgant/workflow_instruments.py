"""Which instruments go with each step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .forecast import Choice, rounded
from .workflow_chain import normalised
from .workflow_visits import Labelled, Visits

INSTRUMENT = "instrument"
INDEPENDENCE_WORTH = 10  # in visits, of "each instrument is needed regardless of the others"
NEAR_MISS_WORTH = 0.3  # of a set's overlap (F1) with the true one, beside 1 for being exactly right


@dataclass(frozen=True, eq=False)
class InstrumentUse:
    """How often each set of instruments serves each label of one track."""

    track: str
    sets: tuple[str, ...]  # all that one visit used, as a 0 or 1 for each instrument; the first is empty
    counts: np.ndarray  # (entries, 3): a label, a set, and how many of the label's visits used that set
    in_view: np.ndarray  # (labels, instruments): the share of the label's time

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
        return cls(track, sets, np.array(entries), (used / total.clip(1e-9)[:, None]).clip(0, 1).round(3))

    def needed(self, names: Sequence[str], next_labels: np.ndarray) -> list[Choice]:
        """Return the best set for each row of probabilities of the next label, or of the end.

        Among many sets, the likeliest is often a small and untypical one, so near misses count too.
        """
        sets, each = (rounded(next_labels @ table) for table in self._chances)
        overlap = 2 * each @ self._members.T / (each.sum(1, keepdims=True) + self._members.sum(1)).clip(1)
        best = rounded(sets + NEAR_MISS_WORTH * overlap).argmax(1)
        rows = zip(self._members[best], sets[np.arange(len(best)), best].tolist(), each, strict=True)
        return [Choice(_named(names, members), chance, names, row) for members, chance, row in rows]

    @cached_property
    def _members(self) -> np.ndarray:
        return np.array([list(members) for members in self.sets]) == "1"

    @cached_property
    def _chances(self) -> tuple[np.ndarray, np.ndarray]:
        """The chance of each set, and of each instrument, in a visit to each label and after the end."""
        counts = np.zeros((len(self.in_view), len(self.sets)))
        counts[self.counts[:, 0], self.counts[:, 1]] = self.counts[:, 2]
        visits = counts.sum(1, keepdims=True)
        anywhere = normalised(counts.sum(0)) @ self._members
        each = (counts @ self._members + 0.5 * anywhere) / (visits + 0.5)
        independent = np.where(self._members, each[:, None], 1 - each[:, None]).prod(2)
        sets = (counts + INDEPENDENCE_WORTH * independent) / (visits + INDEPENDENCE_WORTH)
        return np.vstack([sets, np.eye(1, len(self.sets))]), np.pad(each, ((0, 1), (0, 0)))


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
