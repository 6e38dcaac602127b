"""Sets the medians and the 80% ranges by where the true times of held-out cases fell.

A rank is the chance that the model gave to a time below the true one. Where it is right, ranks are uniform.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from .forecast import QUANTILES, TimeUntil
from .workflow_courses import Courses
from .workflow_labelled import beliefs_at
from .workflow_outlook import Countdown
from .workflow_process import Process
from .workflow_settings import Settings
from .workflow_until import Futures

MOMENTS = 24  # of each case
UNTIL_STRIDE = 3  # the time until each label costs more, and is checked at fewer


def held_out_ranks(process: Process, courses: Courses, priors: np.ndarray) -> list[list[np.ndarray]]:
    """Return the ranks by case and row of `Mixture.levels`. The cases lie end to end on one clock."""
    ends = courses.seconds.cumsum()
    starts, lengths = ends - courses.seconds, np.bincount(courses.case, courses.seconds)
    times = (starts[courses.opens, None] + lengths[:, None] * (np.arange(MOMENTS) + 0.5) / MOMENTS).ravel()
    visit = np.searchsorted(ends, times)
    priors = priors[courses.case[visit]]
    priors[::2] = process.prior  # the same ranges serve cases with metadata and without
    beliefs = list(beliefs_at(process, courses, visit, times - starts[visit], priors))

    left = np.empty((1 + len(courses.tracks), len(times)))
    for row, track in zip(left, (None, *courses.tracks), strict=True):
        labels = process.chain.labels_of(track)[courses.state] if track else courses.case
        closes = ends[np.roll(courses.opens | (np.diff(labels, prepend=0) != 0), -1)]
        truth, countdown = closes[np.searchsorted(closes, times)] - times, Countdown(process, track)
        for moments, hidden, weights in beliefs:
            for moment, chances in zip(moments, countdown.chances_among(hidden, weights), strict=True):
                row[moment] = np.interp(truth[moment], countdown.seconds, chances)

    until: list[list[float]] = [[] for _ in range(courses.cases)]
    for moment, tracks in _until(process, beliefs):
        case = moment // MOMENTS
        later = np.flatnonzero((courses.case == case) & (ends > times[moment]))
        for track, estimates in zip(courses.tracks, tracks, strict=True):
            labels, firsts = np.unique(
                process.chain.labels_of(track)[courses.state[later]], return_index=True
            )
            for label, wait in zip(labels, starts[later[firsts]] - times[moment], strict=True):
                if wait > 0 and estimates[label].chance:
                    until[case].append(estimates[label].within(wait) / estimates[label].chance)
    by_case = zip(np.split(left, courses.cases, axis=1), until, strict=True)
    return [[rows[0], np.array(waits), *rows[1:]] for rows, waits in by_case]


def _until(
    process: Process, beliefs: Sequence[tuple[np.ndarray, ...]]
) -> Iterator[tuple[int, list[list[TimeUntil]]]]:
    """Yield some moments, each with the time until every label of every track."""
    chain, visits = process.chain, len(process.state_of)
    labels = {track: list(map(str, range(chain.labels_of(track).max() + 1))) for track in chain.tracks}
    futures = Futures(process, labels, None)
    for moments, hidden, weights in beliefs:
        for moment, belief in zip(moments, weights, strict=True):
            if (moment + moment // MOMENTS) % UNTIL_STRIDE == 0:
                pace, index = np.divmod(futures.draw(belief[None] / belief.sum())[0], len(hidden))
                stage_and_kind, visit = np.divmod(hidden[index], visits)
                until = futures.until((stage_and_kind * len(process.paces) + pace) * visits + visit, None)
                yield moment, [list(each.values()) for each in until.values()]


def calibrated_levels(ranks: Sequence[np.ndarray], settings: Settings) -> list[float]:
    """Return the levels for one time, from each held-out case's ranks.

    The median moves only where the cases show a bias beyond chance. The range is then fitted around it.
    """
    if len(ranks := [each for each in ranks if len(each)]) < 2:
        return list(QUANTILES)
    normal, below = NormalDist(), np.array([np.mean(each < 0.5) for each in ranks])
    scores = np.array(list(map(normal.inv_cdf, np.concatenate(ranks).clip(1e-6, 1 - 1e-6))))
    errors = abs(below.mean() - 0.5) / max(below.std(ddof=1) / np.sqrt(len(below)), 1e-6)
    shift = np.median(scores).clip(-1, 1) * np.clip(errors - settings.standard_errors, 0, 1)
    trust = len(ranks) / (len(ranks) + settings.levels_worth)
    reach = trust * np.quantile(np.abs(scores - shift), 0.8).clip(0.3, 2) + (1 - trust) * normal.inv_cdf(0.9)
    return [normal.cdf(shift + side * reach) for side in (0, -1, 1)]
