"""Chooses the kinds of case, and sets the ranges, by cross-validation on the training cases' labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from .forecast import QUANTILES
from .workflow_chain import Chain
from .workflow_courses import Courses
from .workflow_groups import Column, Metadata, columns_of, fit_columns, prior_given
from .workflow_kinds import Kinds, clusters
from .workflow_labelled import case_log_likelihoods
from .workflow_process import Process
from .workflow_ranges import calibrated_levels, held_out_ranks
from .workflow_settings import Settings

FOLDS = 4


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
        levels = np.array([calibrated_levels(cases, settings) for cases in by_row])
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
        logs = case_log_likelihoods(self.process, cases.courses) + np.log(self.priors(cases))
        return np.logaddexp.reduce(logs, axis=(1, 2))

    def ranks(self, cases: _Cases) -> list[list[np.ndarray]]:
        return held_out_ranks(self.process, cases.courses, self.priors(cases))


def _chosen(folds: Sequence[_Fold], whole: _Cases, settings: Settings) -> _Design:
    """Start from the chain itself, and take each richer design that held-out cases clearly favour."""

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
    logs = case_log_likelihoods(process, courses)
    likelihoods = np.exp(logs - logs.max((1, 2), keepdims=True))
    return _Fitted(
        process,
        kinds,
        tuple(fit_columns(cases.metadata, likelihoods, process.prior, settings, design.column)),
    )
