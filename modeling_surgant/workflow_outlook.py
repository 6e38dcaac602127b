"""What lies ahead of each hidden state, tabulated once, so that a forecast is a product with the belief."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .forecast import QUANTILES
from .workflow_chain import STAGES
from .workflow_process import Process

ROUTES_A_LABEL = 12
MOST_ROUTE_ROUNDS = 100
STEPS_A_DOUBLING = 64
TABULATED_TIMES = 64


class Outlook:
    """The future of one track."""

    def __init__(self, process: Process, track: str, labels: Sequence[str]) -> None:
        self.process, self.labels = process, tuple(labels)
        label_of = process.chain.labels_of(track)[process.state_of]
        within = process.jump * (label_of[:, None] == label_of)
        leaving = np.column_stack([process.jump - within, process.end])
        handover = np.linalg.solve(np.eye(len(within)) - within, leaving).clip(0)
        self._onward, self._ending = (
            handover[:, :-1],
            handover[:, -1],
        )  # the next label's first visit, or none
        self.current = np.eye(len(labels))[label_of]  # (visits, labels)
        self.next = np.column_stack([self._onward @ self.current, self._ending])  # the last column is the end
        self.left = Countdown(process, within)

    @cached_property
    def routes(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The likeliest orders in which labels will next appear, and their chances as (visits, orders)."""
        routes: list[tuple[str, ...]] = [()]
        table = self._ending[:, None]
        for _ in range(MOST_ROUTE_ROUNDS):  # each round looks one label further ahead
            longer: dict[tuple[str, ...], np.ndarray] = defaultdict(lambda: np.zeros(len(self._ending)))
            longer[()] = self._ending
            for label, visits in zip(self.labels, self.current.T > 0, strict=True):
                likeliest = np.argsort(-table[visits].max(0, initial=0), kind="stable")[:ROUTES_A_LABEL]
                chances = self._onward[:, visits] @ table[visits][:, likeliest]
                for index, column in zip(likeliest, chances.T, strict=True):
                    longer[label, *(later for later in routes[index] if later != label)] += column
            known, routes, table = table.sum(), list(longer), np.column_stack(list(longer.values()))
            if abs(table.sum() - known) < 1e-4 * known:
                break
        return routes, table


class Countdown:
    """The distribution of the time until the process makes a move that `jump` does not hold."""

    def __init__(self, process: Process, jump: np.ndarray) -> None:
        times, lasting = _survival(process.rates, jump, process.tick / 16)
        self._seconds = np.append(0, np.geomspace(times[1], times[-1] * process.paces.max(), TABULATED_TIMES))
        # Another pace is the same curve on a stretched clock.
        stretch = [
            [np.interp(self._seconds / pace, times, point) for point in np.eye(len(times))]
            for pace in process.paces
        ]
        table = np.einsum("tsv,ptg->spvg", lasting, stretch, optimize=True)
        self._lasting = table.reshape(-1, len(self._seconds))

    def quantiles(self, beliefs: np.ndarray) -> np.ndarray:
        """Return the median and the ends of the range for each belief, as (beliefs, 3)."""
        over = 1 - beliefs.reshape(len(beliefs), -1) @ self._lasting
        levels = np.array(QUANTILES)
        after = (over[:, None] < levels[:, None]).sum(2)
        below, above = np.take_along_axis(over, after - 1, 1), np.take_along_axis(over, after, 1)
        start, stop = self._seconds[after - 1], self._seconds[after]
        return (start + (stop - start) * (levels - below) / (above - below)).round(2)


def _survival(rates: np.ndarray, jump: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Return times, and each (stage, visit)'s chance of lasting that long, until all have nearly ended.

    The steps are implicit (backward Euler), so they can keep doubling past the shortest visit's length.
    """
    lasting = np.ones((STAGES, len(rates)))
    times, curve = [0.0], [lasting.copy()]
    while lasting.max() > 0.02:
        onward = step * rates / (1 + step * rates)
        reach = onward ** np.arange(STAGES)[:, None] * (1 - onward)
        returns = jump @ np.linalg.inv(np.eye(len(rates)) - onward[:, None] ** STAGES * jump)
        for done in range(1, STEPS_A_DOUBLING + 1):
            later = returns @ (reach * lasting).sum(0)
            for stage in reversed(range(STAGES)):
                later = lasting[stage] = (1 - onward) * lasting[stage] + onward * later
            if done % 4 == 0:
                times.append(times[-1] + 4 * step)
                curve.append(lasting.copy())
        step = times[-1] / STEPS_A_DOUBLING
    return np.array(times), np.array(curve)
