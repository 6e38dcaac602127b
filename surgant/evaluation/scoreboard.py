"""From each case's tallies to scores, 95% intervals and paired differences."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgant.metrics.answers import is_withheld
from surgant.metrics.tally import Tally

RESAMPLES = 2000

Interval = tuple[float, float]


class Difference(NamedTuple):
    """One system's score less another's, on the same cases."""

    value: float
    interval: Interval | None
    cases: dict[str, float]


class Scoreboard:
    """The scores of several systems on the same questions, from tallies by case, system and metric.

    A score is the mean of the cases' scores or, if `is_pooled`, the score of all their questions together.
    `overall` gives, by system and metric, scores that cannot be added up from tallies, such as a pooled
    average precision. They take the place of the tallies' scores, and have no interval.
    """

    def __init__(
        self,
        tallies: Mapping[str, Mapping[str, Mapping[str, Tally]]],
        *,
        is_pooled: bool,
        overall: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        self._is_pooled, self._overall = is_pooled, overall or {}
        self._tallies: dict[str, dict[str, dict[str, Tally]]] = {}  # by system, metric and case
        for case, systems in tallies.items():
            for system, metrics in systems.items():
                for metric, tally in metrics.items():
                    self._tallies.setdefault(system, {}).setdefault(metric, {})[case] = tally
        self.withheld = [(s, m) for s, metrics in self._tallies.items() for m in metrics if self._hides(s, m)]
        for system, metric in self.withheld:
            del self._tallies[system][metric]
        self.rows: dict[str, dict[str, float]] = {system: {} for system in self._tallies}
        self.intervals: dict[str, dict[str, Interval]] = {system: {} for system in self._tallies}
        self.cases: dict[str, dict[str, dict[str, float]]] = {case: {} for case in tallies}
        for system, by_metric in self._tallies.items():
            for metric, by_case in by_metric.items():
                self._add(system, metric, _defined(by_case))
            for metric, score in self._overall.get(system, {}).items():
                self.rows[system][metric] = score
                self.intervals[system].pop(metric, None)

    def difference(self, system: str, other: str, metric: str) -> Difference | None:
        """Return `system` less `other`, resampling the same cases for both, or None if they share none."""
        ours, theirs = (_defined(self._tallies[name].get(metric, {})) for name in (system, other))
        cases = [case for case in ours if case in theirs]
        by_case = {case: ours[case].score - theirs[case].score for case in cases}
        if all(metric in self._overall.get(name, {}) for name in (system, other)):
            return Difference(self.rows[system][metric] - self.rows[other][metric], None, by_case)
        if not cases:
            return None
        draws = self._draws([ours[case] for case in cases]) - self._draws([theirs[case] for case in cases])
        return Difference(float(draws[0]), _interval(draws, len(cases)), by_case)

    def _hides(self, system: str, metric: str) -> bool:
        if not metric.endswith("_mae"):
            return False
        unparsed = self._tallies[system][f"{metric.removesuffix('_mae')}_unparsed"]
        lacks_a_case = len(_defined(self._tallies[system][metric])) < len(unparsed)
        return lacks_a_case or is_withheld(Tally.pool(list(unparsed.values())))

    def _add(self, system: str, metric: str, by_case: dict[str, Tally]) -> None:
        if not by_case:
            return
        draws = self._draws(list(by_case.values()))
        self.rows[system][metric] = float(draws[0])
        if interval := _interval(draws, len(by_case)):
            self.intervals[system][metric] = interval
        for case, tally in by_case.items():
            self.cases[case].setdefault(system, {})[metric] = tally.score

    def _draws(self, tallies: list[Tally]) -> NDArray:
        """Return the score of the cases as they are, then of each resample of them."""
        weights, repeats = _resamples(len(tallies))
        if self._is_pooled:
            counts = weights @ np.array([tally.counts for tally in tallies])
            return np.array([tallies[0].rule(row) for row in counts])[repeats]
        return (weights @ [tally.score for tally in tallies] / len(tallies))[repeats]


def _defined(by_case: Mapping[str, Tally]) -> dict[str, Tally]:
    return {case: tally for case, tally in by_case.items() if not np.isnan(tally.score)}


@cache
def _resamples(count: int) -> tuple[NDArray, NDArray]:
    """Return how often each distinct resample holds each case, and which of them each draw is."""
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.unique(np.vstack([np.ones(count), drawn]), axis=0, return_inverse=True)


def _interval(draws: NDArray, case_count: int) -> Interval | None:
    low, high = np.percentile(draws[1:], [2.5, 97.5]).tolist()
    return (low, high) if case_count > 1 else None
