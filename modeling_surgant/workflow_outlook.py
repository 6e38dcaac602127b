"""What lies ahead of each hidden state, tabulated once, so that a forecast is a product with the belief."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .forecast import RANGE_QUANTILES
from .workflow_chain import STAGES
from .workflow_process import Process, step_back

ROUTES_KEPT = 12


class Outlook:
    """The future of one track."""

    def __init__(self, process: Process, track: str, labels: Sequence[str]) -> None:
        self.process, self.labels = process, tuple(labels)
        chain = process.chain
        self.label_of = chain.states[process.state_of, chain.tracks.index(track)]
        self.current = np.eye(len(labels))[self.label_of]  # (visits, labels)
        self._within = process.jump * (self.label_of[:, None] == self.label_of)

    @cached_property
    def _handover(self) -> np.ndarray:
        """(visits, visits + 1): the visit that opens the next different label, or the end."""
        leaving = np.column_stack([self.process.jump - self._within, self.process.end])
        return np.linalg.solve(np.eye(len(leaving)) - self._within, leaving).clip(0)

    @cached_property
    def next(self) -> np.ndarray:
        """(visits, labels + 1): the next different label, or the end."""
        return np.column_stack([self._handover[:, :-1] @ self.current, self._handover[:, -1]])

    @cached_property
    def left(self) -> Countdown:
        """The time until the label changes."""
        return Countdown(self.process, self._within)

    @cached_property
    def routes(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The likeliest sequences of the labels still to come, and their probabilities as (visits, routes)."""
        onward, ending = self._handover[:, :-1], self._handover[:, -1]
        routes: list[tuple[str, ...]] = [()]
        table = ending[:, None]
        for _ in range(2 * len(self.labels)):
            # Put each label before each route, then keep what is among the likeliest from some visit.
            routes = [(), *((label, *route) for label in self.labels for route in routes)]
            longer = [onward[:, mine] @ table[mine] for mine in self.current.T > 0]
            table = np.column_stack([ending, *longer])
            kept = np.unique(np.argsort(-table, axis=1, kind="stable")[:, :ROUTES_KEPT])
            routes, table = [routes[index] for index in kept], table[:, kept]
        return routes, table


class Countdown:
    """The distribution of the time until the process leaves by a way that `jump` does not hold."""

    def __init__(self, process: Process, jump: np.ndarray) -> None:
        tick = process.tick / 4
        leaving = np.minimum(process.rates * tick, 1)
        lasting = np.ones((STAGES, len(jump)))
        steps, curve = [0], [lasting.copy()]
        while lasting.max() > 0.02:
            more = 1 + steps[-1] // 8
            for _ in range(more):
                step_back(lasting, leaving, jump)
            steps.append(steps[-1] + more)
            curve.append(lasting.copy())
        # Another pace is the same curve on a stretched clock.
        times = tick * np.array(steps)
        self.seconds = np.append(0, np.geomspace(tick, times[-1] * process.paces.max(), 64))
        stretch = [
            [np.interp(self.seconds / pace, times, row) for row in np.eye(len(times))]
            for pace in process.paces
        ]
        self._lasting = np.einsum("tsv,ptg->spvg", curve, stretch, optimize=True).reshape(
            -1, len(self.seconds)
        )

    def quantiles(self, beliefs: np.ndarray) -> np.ndarray:
        """Return the median and the ends of the range for each belief, as (beliefs, 3)."""
        over = 1 - beliefs.reshape(len(beliefs), -1) @ self._lasting
        levels = np.array([0.5, *RANGE_QUANTILES])
        after = (over[:, None] < levels[:, None]).sum(2)
        below, above = np.take_along_axis(over, after - 1, 1), np.take_along_axis(over, after, 1)
        start, stop = self.seconds[after - 1], self.seconds[after]
        return (start + (stop - start) * (levels - below) / (above - below)).round(2)
