"""What labelled cases teach: which state follows which, and how long each lasts.

A visit to a state is short, usual, long or, rarely, very long.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .workflow_courses import UNPLACED, Courses
from .workflow_settings import Settings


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
    def fit(cls, courses: Courses, settings: Settings) -> Chain:
        """Learn the chain's counts and durations."""
        count = len(courses.states)
        pace_spread, paces = case_paces(courses, courses.seconds, settings)
        shares, means, lengths = fit_lengths(courses, courses.seconds / paces[courses.case], settings)
        return cls(
            tracks=courses.tracks,
            states=courses.states,
            progress=courses.progress,
            openings=np.bincount(courses.state[courses.opens], minlength=count),
            moves=courses.moves,
            move_counts=totals(lengths, courses.move, len(courses.moves)).round(3),
            shares=shares,
            seconds=means,
            pace_spread=pace_spread,
            typical_seconds=float(np.exp(np.log(courses.seconds).mean())),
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


def case_paces(courses: Courses, seconds: np.ndarray, settings: Settings) -> tuple[float, np.ndarray]:
    """Return how much whole cases differ in pace, and each case's own factor, from the visits' seconds."""
    spent = courses.spent(seconds)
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


def fit_lengths(courses: Courses, seconds: np.ndarray, settings: Settings) -> tuple[np.ndarray, ...]:
    """Fit each state's mixture by EM. Return its shares and means, and each visit's share in each length."""
    logs, states, ids = np.log(seconds), courses.states, courses.state
    counted = np.stack([logs, np.ones_like(logs)])
    sums, counts = totals(counted, ids, len(states))
    # A state with few visits leans on the other states of its label, and those on all visits.
    label_sums, label_counts = totals(counted, courses.label_of[ids], len(states))[:, courses.label_of]
    label_centres = (label_sums + 0.2 * logs.mean()) / (label_counts + 0.2)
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
