"""Labelled cases as paths through the chain's states.

A state is a label, or a phase with a step, together with how far the operation has come. Haemostasis after
the tumour is out is thus another state than haemostasis on the way in, and going back to an earlier step does
not turn the forecast back to the start. The first arrival at a milestone is another state than a return
to it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from .workflow_settings import Settings
from .workflow_visits import Labelled, Labels, Visits

UNPLACED = -1  # the progress of a label that no case has


@dataclass(frozen=True, eq=False)
class Courses:
    """The states and moves that occur, and every visit of every case, in order. It is never saved."""

    tracks: tuple[str, ...]
    states: np.ndarray  # (states, tracks): each state's label in each track
    progress: np.ndarray  # (states,): the furthest milestone reached
    moves: np.ndarray  # (moves, 2): a state and its successor; one past the last state is the end
    case: np.ndarray  # (visits,), numbered from 0
    move: np.ndarray  # (visits,): by which it ends
    seconds: np.ndarray  # (visits,)
    lead_in: float  # seconds before the first label, which few cases exceed

    @classmethod
    def of(
        cls, labels: Labels, cases: Sequence[Labelled], phase_of: Mapping[str, str], settings: Settings
    ) -> Courses:
        """Follow the tracks in `labels` through cases that have them all."""
        histories = [Visits.of(case, labels) for case in cases]
        case_ids = np.repeat(np.arange(len(cases)), [len(visits.labels) for visits in histories])
        combinations, label_ids = np.unique(
            np.vstack([v.labels for v in histories]), axis=0, return_inverse=True
        )
        orders = [label_ids[case_ids == case] for case in range(len(cases))]
        progress = _progress(orders, len(combinations), settings.most_swaps)
        opens = np.diff(case_ids, prepend=-1) > 0
        seen = np.column_stack(
            [combinations[label_ids], progress, opens | (np.diff(progress, prepend=0) > 0)]
        )
        unseen = [(*labelled, UNPLACED, False) for labelled in _unseen(combinations, labels, phase_of)]
        states, ids = np.unique([*seen, *unseen], axis=0, return_inverse=True)
        ids = ids[: len(seen)]
        successors = np.where(np.roll(opens, -1), len(states), np.roll(ids, -1))
        moves, move_ids = np.unique(np.column_stack([ids, successors]), axis=0, return_inverse=True)
        seconds = np.concatenate([visits.seconds for visits in histories])
        lead_in = round(2 * float(np.quantile([visits.bounds[0] for visits in histories], 0.9)))
        return cls(tuple(labels), states[:, :-2], states[:, -2], moves, case_ids, move_ids, seconds, lead_in)

    def among(self, chosen: np.ndarray) -> Courses:
        """Return the cases that a mask chooses, over the same states and moves."""
        kept = chosen[self.case]
        case = (chosen.cumsum() - 1)[self.case[kept]]
        return replace(self, case=case, move=self.move[kept], seconds=self.seconds[kept])

    def spent(self, seconds: np.ndarray) -> np.ndarray:
        """Sum the visits' seconds for each case and each label that occurs."""
        _, labels = np.unique(self.label_of[self.state], return_inverse=True)
        spent = np.zeros((self.cases, labels.max() + 1))
        np.add.at(spent, (self.case, labels), seconds)
        return spent

    @property
    def cases(self) -> int:
        """How many cases there are."""
        return int(self.case[-1]) + 1

    @cached_property
    def state(self) -> np.ndarray:
        """Each visit's state."""
        return self.moves[self.move, 0]

    @cached_property
    def opens(self) -> np.ndarray:
        """Whether each visit is its case's first."""
        return np.diff(self.case, prepend=-1) > 0

    @cached_property
    def label_of(self) -> np.ndarray:
        """A number for each state, which states with the same labels share."""
        return np.unique(self.states, axis=0, return_inverse=True)[1]


def _unseen(combinations: np.ndarray, labels: Labels, phase_of: Mapping[str, str]) -> list[tuple[int, ...]]:
    """Return the combinations with a label that no case has, so that it can still be recognised."""
    known = [set(column) for column in combinations.T.tolist()]
    found = []
    for labelled in product(*(range(len(names)) for names in labels.values())):
        is_new = [index not in column for index, column in zip(labelled, known, strict=True)]
        if len(labelled) == 1:
            fits = True
        else:
            phase, step = labels["phase"][labelled[0]], labels["step"][labelled[1]]
            fits = phase_of.get(step, phase) == phase or (is_new[0] and phase not in phase_of.values())
        if fits and any(is_new):
            found.append(labelled)
    return found


def _progress(orders: Sequence[np.ndarray], count: int, most_swaps: float) -> np.ndarray:
    """Return the furthest milestone at each visit. A milestone is a common label with a steady place."""
    arrivals = np.full((len(orders), count), np.nan)
    for row, order in zip(arrivals, orders, strict=True):
        combinations, firsts = np.unique(order, return_index=True)
        row[combinations] = firsts
    before = (arrivals[:, :, None] < arrivals[:, None, :]).sum(0)
    swaps = np.minimum(before, before.T) / (before + before.T).clip(1)
    kept = np.isfinite(arrivals).mean(0) >= 0.5
    while (conflicts := swaps * (swaps > most_swaps) * np.outer(kept, kept)).any():
        kept[conflicts.sum(1).argmax()] = False
    ranks = kept * (1 + (before > before.T)[kept].sum(0))
    return np.concatenate([np.maximum.accumulate(ranks[order]) for order in orders])
