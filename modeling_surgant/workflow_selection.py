"""Chooses the kinds of case, and sets the ranges, by cross-validation on the training cases' labels.

Where the labels are known, only the kind, the pace and the current visit's length and stage are hidden.
Their posterior has a closed form, so no case needs to be filtered sample by sample.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from .forecast import QUANTILES
from .workflow_chain import Chain, normalised
from .workflow_courses import Courses
from .workflow_groups import Column, Metadata, columns_of, fit_columns, prior_given
from .workflow_kinds import Kinds, clusters
from .workflow_outlook import Countdown
from .workflow_process import Process
from .workflow_settings import Settings
from .workflow_until import Futures

FOLDS = 4
MOMENTS = 24  # of each case, at which its ranges are checked


@dataclass(frozen=True, eq=False)
class Mixture:
    """What forecasts add to one chain."""

    kinds: Kinds
    columns: tuple[Column, ...]
    # (2 + tracks, 3), for the time left in the surgery, the time until a label, and the time left in each
    # track: the model's own probability levels that serve as the median and as the ends of the range.
    levels: np.ndarray
    lead_in: float = 0.0  # the most seconds of "cannot tell" that are taken to come before the operation

    @classmethod
    def plain(cls, chain: Chain, settings: Settings) -> Mixture:
        """Return the chain as it is."""
        return cls(Kinds.single(chain, settings), (), np.tile(QUANTILES, (2 + len(chain.tracks), 1)))

    @classmethod
    def fit(cls, chain: Chain, courses: Courses, metadata: Sequence[Metadata], settings: Settings) -> Mixture:
        """Learn the kinds and what metadata says of them. A few cases get one kind and the model's ranges."""
        whole, plain = _Cases(courses, metadata), cls.plain(chain, settings)
        if courses.cases < settings.fewest_cases:
            return replace(
                plain, columns=_fitted(chain, whole, _Design(settings)).columns, lead_in=courses.lead_in
            )
        folds = [_Fold.of(whole, np.arange(courses.cases) % FOLDS == fold, settings) for fold in range(FOLDS)]

        design = _chosen(folds, whole, settings)
        ranks = [_fitted(chain, cases, design).ranks(rest) for chain, cases, rest in folds]
        by_row = zip(*(case for fold in ranks for case in fold), strict=True)
        levels = np.array([_levels(cases, settings) for cases in by_row])
        fitted = _fitted(chain, whole, design)
        return cls(fitted.kinds, fitted.columns, levels.round(4), courses.lead_in)


class _Cases(NamedTuple):
    courses: Courses
    metadata: Sequence[Metadata]

    def among(self, chosen: np.ndarray) -> _Cases:
        return _Cases(self.courses.among(chosen), list(compress(self.metadata, chosen)))


class _Fold(NamedTuple):
    chain: Chain
    training: _Cases
    held_out: _Cases

    @classmethod
    def of(cls, cases: _Cases, held_out: np.ndarray, settings: Settings) -> _Fold:
        training = cases.among(~held_out)
        return cls(Chain.fit(training.courses, settings), training, cases.among(held_out))


class _Design(NamedTuple):
    """The kinds are so many clusters of the cases, or the commonest groups of a column."""

    settings: Settings
    kinds: int = 1
    column: str | None = None


class _Fitted(NamedTuple):
    process: Process
    kinds: Kinds
    columns: tuple[Column, ...]

    def priors(self, cases: _Cases) -> np.ndarray:
        return np.array([prior_given(self.columns, each, self.process.prior) for each in cases.metadata])

    def log_likelihoods(self, cases: _Cases) -> np.ndarray:
        logs = _case_logs(self.process, cases.courses) + np.log(self.priors(cases))
        return np.logaddexp.reduce(logs, axis=(1, 2))

    def ranks(self, cases: _Cases) -> list[list[np.ndarray]]:
        """Return the chances given to a time below the true one, by case and row of `Mixture.levels`."""
        process, courses = self.process, cases.courses
        ends = courses.seconds.cumsum()
        starts, lengths = (ends - courses.seconds)[courses.opens], np.bincount(courses.case, courses.seconds)
        times = (starts[:, None] + lengths[:, None] * (np.arange(MOMENTS) + 0.5) / MOMENTS).ravel()
        visit = np.searchsorted(ends, times)
        # The same ranges serve cases with and without metadata, so every other moment has none.
        priors = self.priors(cases)[courses.case[visit]]
        priors[::2] = process.prior
        beliefs = list(_beliefs(process, courses, visit, times - (ends - courses.seconds)[visit], priors))
        ranks = np.empty((1 + len(courses.tracks), len(times)))
        for row, track in zip(ranks, (None, *courses.tracks), strict=True):
            labels = process.chain.labels_of(track)[courses.state] if track else courses.case
            closes = ends[np.roll(courses.opens | (np.diff(labels, prepend=0) != 0), -1)]
            truth, countdown = closes[np.searchsorted(closes, times)] - times, Countdown(process, track)
            for moments, hidden, weights in beliefs:
                for moment, chances in zip(moments, countdown.chances_among(hidden, weights), strict=True):
                    row[moment] = np.interp(truth[moment], countdown.seconds, chances)
        until: list[list[float]] = [[] for _ in range(courses.cases)]
        for case, rank in self._until_ranks(courses, times, beliefs):
            until[case].append(rank)
        by_case = zip(np.split(ranks, courses.cases, axis=1), until, strict=True)
        return [[left[0], np.array(waits), *left[1:]] for left, waits in by_case]

    def _until_ranks(
        self, courses: Courses, times: np.ndarray, beliefs: Sequence[tuple[np.ndarray, ...]]
    ) -> Iterator[tuple[int, float]]:
        process, ends = self.process, courses.seconds.cumsum()
        names = {
            track: range(max(column) + 1)
            for track, column in zip(courses.tracks, courses.states.T, strict=True)
        }
        futures = Futures(process, {track: list(map(str, each)) for track, each in names.items()}, None)
        for moments, hidden, weights in beliefs:
            for moment, belief in zip(moments, weights, strict=True):
                if (moment + moment // MOMENTS) % 3:  # these cost more than the times left
                    continue
                pace, index = np.divmod(futures.draw(normalised(belief.reshape(1, -1)))[0], len(hidden))
                outer, visit = np.divmod(hidden[index], len(process.state_of))
                until = futures.until((outer * len(belief) + pace) * len(process.state_of) + visit, None)
                later = np.flatnonzero((courses.case == moment // MOMENTS) & (ends > times[moment]))
                for track in courses.tracks:
                    labels, firsts = np.unique(
                        process.chain.labels_of(track)[courses.state[later]], return_index=True
                    )
                    for label, wait in zip(
                        labels, (ends - courses.seconds)[later[firsts]] - times[moment], strict=True
                    ):
                        if wait > 0 and (each := until[track][str(label)]).chance:
                            yield moment // MOMENTS, each.within(wait) / each.chance


def _levels(ranks: Sequence[np.ndarray], settings: Settings) -> list[float]:
    """Return the levels for one time, from each held-out case's chances of a time below the true one.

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


def _chosen(folds: Sequence[_Fold], whole: _Cases, settings: Settings) -> _Design:
    """Start from the chain itself, and take each richer design that predicts held-out cases clearly better."""

    def held_out(design: _Design) -> np.ndarray:
        return np.hstack(
            [_fitted(chain, cases, design).log_likelihoods(rest) for chain, cases, rest in folds]
        )

    lengths = tuple(length**settings.steady_power for length in settings.lengths)
    most = min(settings.most_kinds, whole.courses.cases // settings.fewest_cases)
    changes: list[dict[str, Any]] = [
        {"settings": replace(settings, stages=settings.steady_stages, lengths=lengths)},
        *({"column": column.name} for column in columns_of(whole.metadata)),
        *({"column": None, "kinds": count} for count in range(2, most + 1)),
    ]
    best = _Design(settings)
    best_logs = held_out(best)
    for change in changes:
        design = best._replace(**change)
        gains = (logs := held_out(design)) - best_logs
        errors = 0 if design.column else settings.standard_errors  # a column's groups are no chance finding
        if gains.mean() > errors * gains.std() / np.sqrt(len(gains)):
            best, best_logs = design, logs
    return best


def _fitted(chain: Chain, cases: _Cases, design: _Design) -> _Fitted:
    courses, settings = cases.courses, design.settings
    if design.column:
        column = Column.of(design.column, cases.metadata)
        groups = np.array([column.group(each) for each in cases.metadata])
        kind_of = np.where(groups < 0, settings.most_kinds, groups).clip(max=settings.most_kinds - 1)
    else:
        kind_of = clusters(courses, design.kinds) if design.kinds > 1 else np.zeros(courses.cases, int)
    kinds = Kinds.fit(chain, courses, kind_of, settings)
    process = Process(chain, settings, kinds)
    logs = _case_logs(process, courses)
    likelihoods = np.exp(logs - logs.max((1, 2), keepdims=True))
    return _Fitted(
        process,
        kinds,
        tuple(fit_columns(cases.metadata, likelihoods, process.prior, settings, design.column)),
    )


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


def _case_logs(process: Process, courses: Courses) -> np.ndarray:
    visits = np.add.reduceat(_visit_logs(process, courses), np.flatnonzero(courses.opens))
    return visits + _opening_logs(process, courses)


def _beliefs(
    process: Process, courses: Courses, visit: np.ndarray, ages: np.ndarray, priors: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield each state's moments, its hidden states, and their weights for `Countdown.chances_among`."""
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
