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

from .workflow_settings import Settings
from .workflow_visits import Labelled, Labels, Visits

UNPLACED = -1  # the progress of a label that no case has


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
    def fit(
        cls, labels: Labels, cases: Sequence[Labelled], phase_of: Mapping[str, str], settings: Settings
    ) -> Chain:
        """Learn the chain over the tracks in `labels` from cases that have them all."""
        histories = [Visits.of(case, labels) for case in cases]
        seconds = np.concatenate([visits.seconds for visits in histories])
        case_ids = np.repeat(np.arange(len(cases)), [len(visits.labels) for visits in histories])
        combinations, label_ids = np.unique(
            np.vstack([v.labels for v in histories]), axis=0, return_inverse=True
        )
        progress = _progress(
            [label_ids[case_ids == case] for case in range(len(cases))],
            len(combinations),
            settings.most_swaps,
        )
        opens = np.diff(case_ids, prepend=-1) > 0
        seen = np.column_stack(
            [combinations[label_ids], progress, opens | (np.diff(progress, prepend=0) > 0)]
        )
        unseen = [(*labelled, UNPLACED, False) for labelled in _unseen(combinations, labels, phase_of)]
        states, ids = np.unique([*seen, *unseen], axis=0, return_inverse=True)
        ids = ids[: len(seen)]

        pace_spread, paces = _paces(label_ids, case_ids, seconds, settings)
        shares, means, lengths = _durations(states[:, :-2], ids, seconds / paces[case_ids], settings)
        successors = np.where(np.roll(opens, -1), len(states), np.roll(ids, -1))
        moves, move_ids = np.unique(np.column_stack([ids, successors]), axis=0, return_inverse=True)
        return cls(
            tracks=tuple(labels),
            states=states[:, :-2],
            progress=states[:, -2],
            openings=np.bincount(ids[opens], minlength=len(states)),
            moves=moves,
            move_counts=totals(lengths, move_ids, len(moves)).round(3),
            shares=shares,
            seconds=means,
            pace_spread=pace_spread,
            typical_seconds=float(np.exp(np.log(seconds).mean())),
        )

    def labels_of(self, track: str) -> np.ndarray:
        """Return each state's label in one track."""
        return self.states[:, self.tracks.index(track)]

    def first(self, settings: Settings) -> np.ndarray:
        """Return the probability that a case starts in each state."""
        surprises = normalised(self._nearness(np.zeros(1))[0, :-1])
        return normalised(self.openings + settings.surprise_worth * surprises)

    def successors(self, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance of each seen move after a visit of each length, and that of a surprise.

        They are (lengths, moves) and (lengths, states).
        """
        origins = self.moves[:, 0]
        visits = totals(self.move_counts, origins, len(self.states))
        any_length = settings.any_length_worth / (visits.sum(0) + settings.surprise_worth)
        seen = self.move_counts + any_length[origins] * self.move_counts.sum(0)
        worth = visits + settings.any_length_worth
        return seen / worth[:, origins], any_length * settings.surprise_worth / worth

    def surprises(self) -> np.ndarray:
        """Return where a surprise leads, as (states, states + 1). The last column is the end."""
        weights = self._nearness(self.progress)
        weights[:, :-1] *= (self.states[:, None] != self.states).any(2)
        return normalised(weights)

    def _nearness(self, origins: np.ndarray) -> np.ndarray:
        """Weigh the moves never seen: any is possible, but a skipped step is likelier than a fresh start."""
        targets = np.append(self.progress, self.progress.max() + 1)
        ahead = targets - origins[:, None]
        unplaced = (targets == UNPLACED) | (origins[:, None] == UNPLACED)
        return np.where(unplaced, 0.1, np.exp(np.minimum(ahead, -ahead / 2)) + 0.01)


def normalised(counts: np.ndarray) -> np.ndarray:
    """Scale each row to sum to one."""
    return counts / counts.sum(-1, keepdims=True)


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


def _paces(
    label_ids: np.ndarray, case_ids: np.ndarray, seconds: np.ndarray, settings: Settings
) -> tuple[float, np.ndarray]:
    """Return how much whole cases differ in pace, and each case's own factor."""
    spent = np.zeros((case_ids.max() + 1, label_ids.max() + 1))
    np.add.at(spent, (case_ids, label_ids), seconds)
    present = spent > 0
    logs = np.log(np.where(present, spent, 1))
    residuals = (logs - logs.sum(0) / present.sum(0)) * present
    # A case's pace is what the residuals of its different labels have in common.
    counts, squares = present.sum(1), (residuals**2).sum()
    shared = max((residuals.sum(1) ** 2).sum() - squares, 0) / max((counts * (counts - 1)).sum(), 1)
    variance = (len(spent) * shared + settings.pace_worth * settings.pace_spread**2) / (
        len(spent) - 1 + settings.pace_worth
    )
    return float(np.sqrt(variance)), np.exp(residuals.sum(1) / (counts + squares / counts.sum() / variance))


def _durations(
    states: np.ndarray, ids: np.ndarray, seconds: np.ndarray, settings: Settings
) -> tuple[np.ndarray, ...]:
    """Fit each state's mixture by EM. Return its shares and means, and each visit's share in each length."""
    logs = np.log(seconds)
    sums, counts = totals(np.stack([logs, np.ones_like(logs)]), ids, len(states))
    # A state with few visits leans on the other states of its label, and those on all visits.
    kin = (states[:, None] == states).all(2)
    label_centres = (kin @ sums + 0.2 * logs.mean()) / (kin @ counts + 0.2)
    means = prior_means = np.c_[list(settings.lengths)] * np.exp((sums + label_centres) / (counts + 1))
    weights = prior_weights = np.tile(
        settings.lengths_worth * np.c_[list(settings.length_shares)], len(states)
    )
    for _ in range(20):
        fit = np.log(weights[:, ids]) - settings.stages * (np.log(means[:, ids]) + seconds / means[:, ids])
        lengths = normalised(np.exp(fit - fit.max(0)).T).T
        weights = totals(lengths, ids, len(states)) + prior_weights
        means = (totals(lengths * seconds, ids, len(states)) + prior_weights * prior_means) / weights
    return weights / weights.sum(0), means, lengths


def totals(rows: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
    """Sum each row's entries by their ids."""
    return np.stack([np.bincount(ids, row, count) for row in rows])
