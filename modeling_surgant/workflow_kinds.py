"""Kinds of case, such as one hospital's or one surgeon's: each has its own order and durations."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .workflow_chain import Chain, case_paces, fit_lengths, normalised, totals
from .workflow_courses import Courses
from .workflow_settings import Settings

RESTARTS, ROUNDS = 8, 12  # of k-means


@dataclass(frozen=True, eq=False)
class Kinds:
    """A mixture of chains over the same states and moves. Like a chain, it holds pooled statistics."""

    weights: np.ndarray  # (kinds,): the share of the cases
    first: np.ndarray  # (kinds, states): the chance of starting there
    move_factors: np.ndarray  # (kinds, moves): on the chance of each move
    time_factors: np.ndarray  # (kinds, states): on the duration of each state
    shares: np.ndarray  # (lengths, states), as in a chain, but within one kind
    seconds: np.ndarray
    stages: int
    pace_spread: float

    @classmethod
    def single(cls, chain: Chain, settings: Settings) -> Kinds:
        """Return the mixture that is the chain itself."""
        moves, states = np.ones((1, len(chain.moves))), np.ones((1, len(chain.states)))
        first, shares, seconds = chain.first(settings)[None], chain.shares, chain.seconds
        return cls(np.ones(1), first, moves, states, shares, seconds, settings.stages, chain.pace_spread)

    @classmethod
    def fit(cls, chain: Chain, courses: Courses, kind_of: np.ndarray, settings: Settings) -> Kinds:
        """Learn how the cases of each kind differ from the chain, which was fitted on them all."""
        count, origins = len(chain.states), chain.moves[:, 0]
        members = (kind_of == np.unique(kind_of)[:, None]).astype(float)  # (kinds, cases)
        visits = members[:, courses.case]
        time_factors = np.exp(_log_factors(courses, visits, settings))
        seconds = courses.seconds / (visits * time_factors[:, courses.state]).sum(0)
        within = settings
        if len(members) > 1:
            within = replace(
                settings, pace_spread=settings.kind_pace_spread, lengths_worth=settings.kind_lengths_worth
            )
        pace_spread, paces = case_paces(courses, seconds, within)
        shares, means, _ = fit_lengths(courses, seconds / paces[courses.case], within)

        made, left = totals(visits, courses.move, len(origins)), totals(visits, courses.state, count)
        expected = left[:, origins] * made.sum(0) / left.sum(0)[origins].clip(1)
        prior = settings.kind_move_worth * expected.sum(0) / left.sum(0)[origins].clip(1) + 1e-9
        opened = totals(members, courses.state[courses.opens], count)
        first = normalised(opened + settings.kind_move_worth * chain.first(settings))
        return cls(
            normalised(members.sum(1)),
            first if len(members) > 1 else chain.first(settings)[None],
            ((made + prior) / (expected + prior)).round(4),
            time_factors.round(4),
            shares,
            means,
            settings.stages,
            pace_spread,
        )


def _log_factors(courses: Courses, visits: np.ndarray, settings: Settings) -> np.ndarray:
    """Return each kind's log factor on each state's duration: its own overall, by label, then by state."""
    count, logs = len(courses.states), np.log(courses.seconds)
    levels = (
        (np.zeros(count, int), settings.kind_pace_worth * len(logs) / courses.cases),
        (courses.label_of, settings.kind_label_worth),
        (np.arange(count), settings.kind_state_worth),
    )
    factors = np.zeros((len(visits), count))
    if len(visits) == 1:
        return factors
    residuals = (
        logs - _means(logs, np.ones((1, len(logs))), courses.label_of, courses, 1e-9)[0, courses.state]
    )
    residuals -= _means(residuals, np.ones((1, len(logs))), np.arange(count), courses, 1)[0, courses.state]
    for sharing, worth in levels:
        factors += _means(residuals - factors[:, courses.state], visits, sharing, courses, worth)
    return factors


def _means(
    values: np.ndarray, weights: np.ndarray, sharing: np.ndarray, courses: Courses, worth: float
) -> np.ndarray:
    """Return, for each row of weights and each state, a mean shrunk towards 0 over the states that share."""
    ids, count = sharing[courses.state], len(sharing)
    return (totals(weights * values, ids, count) / (totals(weights, ids, count) + worth))[:, sharing]


def clusters(courses: Courses, count: int) -> np.ndarray:
    """Sort cases into kinds by k-means, on their time in each label and on which label followed which."""
    spent = courses.spent(courses.seconds)
    floor = np.median(spent.sum(1)) / spent.shape[1] / 4  # a skipped label counts as a very short one
    pairs = np.append(courses.label_of, -1)[courses.moves[courses.move]]
    pair_ids = np.unique(pairs, axis=0, return_inverse=True)[1]
    made = np.zeros((courses.cases, pair_ids.max() + 1))
    made[courses.case, pair_ids] = 1
    points = np.hstack([np.log(spent + floor), made / 2])
    rng, found = np.random.RandomState(0), []
    for _ in range(RESTARTS):
        centres = points[rng.choice(len(points), count, replace=False)]
        for _ in range(ROUNDS):
            distances = (centres**2).sum(1) - 2 * points @ centres.T
            members = np.eye(count)[distances.argmin(1)].T
            centres = members @ points / members.sum(1, keepdims=True).clip(1)
        found.append((distances.min(1).sum(), distances.argmin(1)))
    return min(found, key=lambda each: each[0])[1]
