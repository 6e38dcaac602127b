"""Likelihoods and beliefs for cases whose labels are known.

Only the kind, the pace and the current visit's length and stage are then hidden. Their posterior has a
closed form, so no training case needs to be filtered sample by sample.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from .workflow_courses import Courses
from .workflow_process import Process


def _rates(process: Process, states: np.ndarray) -> np.ndarray:
    """Return each state's rates of leaving a stage, as (states, kinds, paces, lengths)."""
    rates = process.rates.reshape(len(process.rates), *process.shares.shape)[..., states]
    return np.moveaxis(rates, -1, 0)[:, :, None] / process.paces[:, None]


def _visit_logs(process: Process, courses: Courses) -> np.ndarray:
    """Return the log-likelihood of each visit's duration and successor, as (visits, kinds, paces)."""
    passed = _rates(process, courses.state) * courses.seconds[:, None, None, None]
    chances = process.shares[:, courses.state] * process.move_chances[..., courses.move]
    logs = process.stages * np.log(passed) - passed + np.log(np.moveaxis(chances, -1, 0))[:, :, None]
    return np.logaddexp.reduce(logs, axis=3) - math.lgamma(process.stages)


def _opening_logs(process: Process, courses: Courses) -> np.ndarray:
    return np.log(process.first[:, courses.state[courses.opens]].T)[..., None]


def case_log_likelihoods(process: Process, courses: Courses) -> np.ndarray:
    """Return each case's, as (cases, kinds, paces)."""
    visits = np.add.reduceat(_visit_logs(process, courses), np.flatnonzero(courses.opens))
    return visits + _opening_logs(process, courses)


def beliefs_at(
    process: Process, courses: Courses, visit: np.ndarray, ages: np.ndarray, priors: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield each state's moments, its hidden states, and their weights for `Countdown.chances_among`.

    A moment is so many seconds into a visit, and has its own prior over kinds and paces.
    """
    logs = _visit_logs(process, courses)
    before = logs.cumsum(0) - logs
    before += (_opening_logs(process, courses) - before[courses.opens])[courses.case]
    state, stages = courses.state[visit], np.arange(process.stages)[:, None, None, None, None]
    passed = _rates(process, state) * ages.clip(1e-6)[:, None, None, None]
    poisson = stages * np.log(passed) - passed - np.log(stages.clip(1)).cumsum(0)
    logs = poisson + (before[visit] + np.log(priors))[..., None] + np.log(process.shares.T[state, None, None])
    logs = logs.transpose(1, 3, 0, 2, 4).reshape(len(visit), len(process.paces), -1)
    weights = np.exp(logs - logs.max((1, 2), keepdims=True))
    for each in np.unique(state):
        moments = np.flatnonzero(state == each)
        yield moments, np.arange(weights.shape[2]) * len(courses.states) + each, weights[moments]
