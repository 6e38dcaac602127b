"""What labelled cases teach: which label follows which, and how long each lasts.

A state is a label, or a phase with a step, together with how far the operation has come. Haemostasis after
the tumour is out is thus another state than haemostasis on the way in, and going back to an earlier step does
not turn the forecast back to the start. The first arrival at a milestone is another state than a return
to it. A visit to a state is short, usual, long or, rarely, very long.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .workflow_visits import Labelled, Labels, Visits

STAGES = 4  # a visit passes through this many stages of exponential length, so it seldom ends at once
UNPLACED = -1  # the progress of a label that no case has
MOST_SWAPS = 0.1  # two milestones come in their usual order in all but this share of the cases

# What is believed before any case is seen, and how many visits or cases each belief is worth.
LENGTHS = np.array([0.5, 1.0, 2.0, 6.0])  # as multiples of the usual duration
LENGTH_SHARES, LENGTHS_WORTH = np.array([0.32, 0.5, 0.16, 0.02]), 10
PACE_SPREAD, PACE_WORTH = 0.25, 5
SURPRISE_WORTH = 0.3  # of a successor that was never seen
ANY_LENGTH_WORTH = 2  # of "what follows a visit does not depend on its length"


@dataclass(frozen=True, eq=False)
class Chain:
    """A semi-Markov chain over one track, or over phase and step together. It holds pooled statistics."""

    tracks: tuple[str, ...]
    states: np.ndarray  # (states, tracks): each state's label in each track
    progress: np.ndarray  # (states,): the furthest milestone reached
    openings: np.ndarray  # (states,): how many cases start there
    moves: np.ndarray  # (moves, 2): a state and its successor; one past the last state is the end
    move_counts: np.ndarray  # (lengths, moves): how often it followed a visit of each length
    shares: np.ndarray  # (lengths, states): how often a visit has each length
    seconds: np.ndarray  # (lengths, states): the mean duration of such a visit
    pace_spread: float  # the standard deviation, between cases, of the log of a factor on all durations
    typical_seconds: float  # the geometric mean duration of a visit

    @classmethod
    def fit(cls, labels: Labels, cases: Sequence[Labelled], phase_of: Mapping[str, str]) -> Chain:
        """Learn the chain over the tracks in `labels` from cases that have them all."""
        histories = [Visits.of(case, labels) for case in cases]
        seconds = np.concatenate([visits.seconds for visits in histories])
        case_ids = np.repeat(np.arange(len(cases)), [len(visits.labels) for visits in histories])
        kinds, kind_ids = np.unique(np.vstack([v.labels for v in histories]), axis=0, return_inverse=True)
        progress = _progress([kind_ids[case_ids == case] for case in range(len(cases))], len(kinds))
        opens = np.diff(case_ids, prepend=-1) > 0
        seen = np.column_stack([kinds[kind_ids], progress, opens | (np.diff(progress, prepend=0) > 0)])
        unseen = [(*kind, UNPLACED, False) for kind in _unseen(kinds, labels, phase_of)]
        states, ids = np.unique([*seen, *unseen], axis=0, return_inverse=True)
        ids = ids[: len(seen)]

        pace_spread, paces = _paces(kind_ids, case_ids, seconds)
        shares, means, lengths = _durations(states[:, :-2], ids, seconds / paces[case_ids])
        successors = np.where(np.roll(opens, -1), len(states), np.roll(ids, -1))
        moves, move_ids = np.unique(np.column_stack([ids, successors]), axis=0, return_inverse=True)
        return cls(
            tracks=tuple(labels),
            states=states[:, :-2],
            progress=states[:, -2],
            openings=np.bincount(ids[opens], minlength=len(states)),
            moves=moves,
            move_counts=_totals(lengths, move_ids, len(moves)).round(3),
            shares=shares,
            seconds=means,
            pace_spread=pace_spread,
            typical_seconds=float(np.exp(np.log(seconds).mean())),
        )

    def labels_of(self, track: str) -> np.ndarray:
        """Return each state's label in one track."""
        return self.states[:, self.tracks.index(track)]

    def first(self) -> np.ndarray:
        """Return the probability that a case starts in each state."""
        return normalised(self.openings + SURPRISE_WORTH * normalised(self._nearness(np.zeros(1))[0, :-1]))

    def successors(self) -> np.ndarray:
        """Return what follows a visit, as (lengths, states, states + 1). The last column is the end."""
        counts = np.zeros((len(LENGTHS), len(self.states), len(self.states) + 1))
        counts[:, self.moves[:, 0], self.moves[:, 1]] = self.move_counts
        surprises = self._nearness(self.progress)
        surprises[:, :-1] *= (self.states[:, None] != self.states).any(2)
        any_length = normalised(counts.sum(0) + SURPRISE_WORTH * normalised(surprises))
        return normalised(counts + ANY_LENGTH_WORTH * any_length)

    def _nearness(self, origins: np.ndarray) -> np.ndarray:
        """Weigh the moves never seen: any is possible, but a skipped step is likelier than a fresh start."""
        targets = np.append(self.progress, self.progress.max() + 1)
        ahead = targets - origins[:, None]
        unplaced = (targets == UNPLACED) | (origins[:, None] == UNPLACED)
        return np.where(unplaced, 0.1, np.exp(np.minimum(ahead, -ahead / 2)) + 0.01)


def normalised(counts: np.ndarray) -> np.ndarray:
    """Scale each row to sum to one."""
    return counts / counts.sum(-1, keepdims=True)


def _unseen(kinds: np.ndarray, labels: Labels, phase_of: Mapping[str, str]) -> list[tuple[int, ...]]:
    """Return the combinations with a label that no case has, so that it can still be recognised."""
    known = [set(column) for column in kinds.T.tolist()]
    found = []
    for kind in product(*(range(len(names)) for names in labels.values())):
        is_new = [index not in column for index, column in zip(kind, known, strict=True)]
        if len(kind) == 1:
            fits = True
        else:
            phase, step = labels["phase"][kind[0]], labels["step"][kind[1]]
            fits = phase_of.get(step, phase) == phase or (is_new[0] and phase not in phase_of.values())
        if fits and any(is_new):
            found.append(kind)
    return found


def _progress(orders: Sequence[np.ndarray], count: int) -> np.ndarray:
    """Return the furthest milestone at each visit. A milestone is a common label with a steady place."""
    arrivals = np.full((len(orders), count), np.nan)
    for row, order in zip(arrivals, orders, strict=True):
        kinds, firsts = np.unique(order, return_index=True)
        row[kinds] = firsts
    before = (arrivals[:, :, None] < arrivals[:, None, :]).sum(0)
    swaps = np.minimum(before, before.T) / (before + before.T).clip(1)
    kept = np.isfinite(arrivals).mean(0) >= 0.5
    while (conflicts := swaps * (swaps > MOST_SWAPS) * np.outer(kept, kept)).any():
        kept[conflicts.sum(1).argmax()] = False
    ranks = kept * (1 + (before > before.T)[kept].sum(0))
    return np.concatenate([np.maximum.accumulate(ranks[order]) for order in orders])


def _paces(kind_ids: np.ndarray, case_ids: np.ndarray, seconds: np.ndarray) -> tuple[float, np.ndarray]:
    """Return how much whole cases differ in pace, and each case's own factor."""
    totals = np.zeros((case_ids.max() + 1, kind_ids.max() + 1))
    np.add.at(totals, (case_ids, kind_ids), seconds)
    present = totals > 0
    logs = np.log(np.where(present, totals, 1))
    residuals = (logs - logs.sum(0) / present.sum(0)) * present
    # A case's pace is what the residuals of its different labels have in common.
    counts, squares = present.sum(1), (residuals**2).sum()
    shared = max((residuals.sum(1) ** 2).sum() - squares, 0) / max((counts * (counts - 1)).sum(), 1)
    variance = (len(totals) * shared + PACE_WORTH * PACE_SPREAD**2) / (len(totals) - 1 + PACE_WORTH)
    return float(np.sqrt(variance)), np.exp(residuals.sum(1) / (counts + squares / counts.sum() / variance))


def _durations(states: np.ndarray, ids: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, ...]:
    """Fit each state's mixture by EM. Return its shares and means, and each visit's share in each length."""
    logs = np.log(seconds)
    sums, counts = _totals(np.stack([logs, np.ones_like(logs)]), ids, len(states))
    # A state with few visits leans on the other states of its label, and those on all visits.
    kin = (states[:, None] == states).all(2)
    label_centres = (kin @ sums + 0.2 * logs.mean()) / (kin @ counts + 0.2)
    means = prior_means = LENGTHS[:, None] * np.exp((sums + label_centres) / (counts + 1))
    weights = prior_weights = np.tile(LENGTHS_WORTH * LENGTH_SHARES[:, None], len(states))
    for _ in range(20):
        fit = np.log(weights[:, ids]) - STAGES * (np.log(means[:, ids]) + seconds / means[:, ids])
        lengths = normalised(np.exp(fit - fit.max(0)).T).T
        weights = _totals(lengths, ids, len(states)) + prior_weights
        means = (_totals(lengths * seconds, ids, len(states)) + prior_weights * prior_means) / weights
    return weights / weights.sum(0), means, lengths


def _totals(rows: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
    return np.stack([np.bincount(ids, row, count) for row in rows])
