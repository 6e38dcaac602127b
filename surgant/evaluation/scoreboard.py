"""From each case's tallies to scores, 95% intervals and paired differences."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgant.evaluation.intervals import Interval, mean_interval
from surgant.metrics.answers import is_withheld
from surgant.metrics.tally import Tally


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
        """Return `system` less `other`, paired by case, or None if they share none."""
        ours, theirs = (_defined(self._tallies[name].get(metric, {})) for name in (system, other))
        cases = [case for case in ours if case in theirs]
        by_case = {case: ours[case].score - theirs[case].score for case in cases}
        by_case = {case: value for case, value in by_case.items() if not np.isnan(value)}
        if all(metric in self._overall.get(name, {}) for name in (system, other)):
            return Difference(self.rows[system][metric] - self.rows[other][metric], None, by_case)
        if not cases:
            return None
        score, values = self._score([ours[case] for case in cases])
        other_score, other_values = self._score([theirs[case] for case in cases])
        interval = _within(mean_interval(values - other_values), -_highest(metric), _highest(metric))
        return Difference(score - other_score, interval, by_case)

    def _hides(self, system: str, metric: str) -> bool:
        if not metric.endswith("_mae"):
            return False
        unparsed = self._tallies[system][f"{metric.removesuffix('_mae')}_unparsed"]
        lacks_a_case = len(_defined(self._tallies[system][metric])) < len(unparsed)
        return lacks_a_case or is_withheld(Tally.pool(list(unparsed.values())))

    def _add(self, system: str, metric: str, by_case: dict[str, Tally]) -> None:
        if not by_case:
            return
        self.rows[system][metric], values = self._score(list(by_case.values()))
        if interval := _within(mean_interval(values), 0.0, _highest(metric)):
            self.intervals[system][metric] = interval
        for case, tally in by_case.items():
            if not np.isnan(tally.score):
                self.cases[case].setdefault(system, {})[metric] = tally.score

    def _score(self, tallies: list[Tally]) -> tuple[float, NDArray]:
        """Return the score, and a value for each case whose mean varies as the score does."""
        scores = np.array([tally.score for tally in tallies])
        if not (self._is_pooled or tallies[0].is_pooled) or len(tallies) == 1:
            return float(scores.mean()), scores
        # The jackknife's pseudo-values, centred on the score.
        pooled = Tally.pool(tallies)
        without = np.array([pooled.rule(pooled.counts - tally.counts) for tally in tallies])
        without = np.where(np.isnan(without), pooled.score, without)  # one case may hold all that counts
        return pooled.score, pooled.score + (len(tallies) - 1) * (without.mean() - without)


def _defined(by_case: Mapping[str, Tally]) -> dict[str, Tally]:
    """Leave out the cases without a score, unless their counts add to a pooled one."""
    tallies = list(by_case.values())
    if tallies and tallies[0].is_pooled and not np.isnan(Tally.pool(tallies).score):
        return dict(by_case)
    return {case: tally for case, tally in by_case.items() if not np.isnan(tally.score)}


def _within(interval: Interval | None, low: float, high: float) -> Interval | None:
    return interval and (max(low, interval[0]), min(high, interval[1]))


def _highest(metric: str) -> float:
    """Errors are in minutes, and all else is in percent."""
    return np.inf if "mae" in metric else 100.0
