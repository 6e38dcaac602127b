"""Which instruments go with each step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .forecast import Choice, rounded
from .workflow_chain import Labelled, visits

INSTRUMENT = "instrument"


@dataclass(frozen=True, eq=False)
class InstrumentUse:
    """How often each set of instruments serves each label of one track."""

    track: str
    sets: np.ndarray  # (sets, instruments), of 0 and 1; the first is empty
    per_visit: np.ndarray  # (labels + 1, sets): all that one visit uses; the last row is the end
    in_view: np.ndarray  # (labels, instruments): the share of the label's time

    @classmethod
    def fit(
        cls, track: str, labels: Sequence[str], instruments: Sequence[str], cases: Sequence[Labelled]
    ) -> InstrumentUse:
        """Count over cases that have both the track and instruments."""
        counts: Counter[tuple[int, tuple[bool, ...]]] = Counter()
        used, total = np.zeros((len(labels), len(instruments))), np.zeros(len(labels))
        for case in cases:
            states, bounds = visits(case, {track: labels})
            seconds = np.zeros((len(states), len(instruments)))
            for start, end, name, *_ in case[INSTRUMENT]:
                seconds[:, instruments.index(name)] += np.diff(bounds.clip(start, end))
            counts.update(zip(states[:, 0].tolist(), map(tuple, (seconds > 0).tolist()), strict=True))
            np.add.at(used, states[:, 0], seconds)
            np.add.at(total, states[:, 0], np.diff(bounds))
        sets = sorted({(False,) * len(instruments), *(members for _, members in counts)})
        table = np.array(
            [[counts[label, members] for members in sets] for label in range(len(labels))], float
        )
        table += table.sum(0) / table.sum()
        per_visit = np.vstack([table / table.sum(1, keepdims=True), np.eye(1, len(sets))])
        return cls(track, np.array(sets, int), per_visit, (used / total.clip(1e-9)[:, None]).clip(0, 1))

    def needed(self, names: Sequence[str], next_labels: np.ndarray) -> list[Choice]:
        """Return the likeliest set for each row of probabilities of the next label."""
        sets = next_labels @ self.per_visit
        each, sets = rounded(sets @ self.sets), rounded(sets)
        rows = zip(self.sets[sets.argmax(1)], sets.max(1).tolist(), each, strict=True)
        return [Choice(_members(names, best), chance, names, row) for best, chance, row in rows]


def in_use(names: Sequence[str], probabilities: np.ndarray) -> list[Choice]:
    """Return the instruments that are more likely in use than not, for each row."""
    probabilities = rounded(probabilities)
    chances = np.maximum(probabilities, 1 - probabilities).prod(1).tolist()
    rows = zip(probabilities, chances, strict=True)
    return [Choice(_members(names, row > 0.5), chance, names, row) for row, chance in rows]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities of logits, infinite ones included."""
    return (1 + np.tanh(logits / 2)) / 2


def _members(names: Sequence[str], flags: np.ndarray) -> tuple[str, ...]:
    return tuple(name for name, flag in zip(names, flags.tolist(), strict=True) if flag)
