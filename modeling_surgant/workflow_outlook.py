"""What lies ahead of each hidden state, tabulated once, so that a forecast is a product with the belief."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .forecast import QUANTILES
from .workflow_process import Process

ROUTES_A_LABEL, MOST_ROUTES = 12, 400
MOST_ROUTE_ROUNDS = 100
STEPS_A_DOUBLING = 64
TABULATED_TIMES = 64


class Outlook:
    """The labels to come in one track. Its tables have a row for each kind and visit."""

    def __init__(self, process: Process, track: str, labels: Sequence[str]) -> None:
        self.process, self.labels = process, tuple(labels)
        label_of = process.chain.labels_of(track)
        self._members = np.eye(len(labels))[label_of]  # (states, labels)
        self.current = self._members[process.state_of]  # (visits, labels)
        stays = staying(process, track)
        within, leaving = process.successors * stays, process.successors * ~stays
        # The state in which the next label begins, or the end, for a visit that enters each state.
        inner = np.eye(len(label_of)) - process.on_entry(within)[..., :-1]
        self._handover = np.linalg.solve(inner, process.on_entry(leaving)).clip(0)
        self._from_visits = leaving + within[..., :-1] @ self._handover
        ahead = self._from_visits.reshape(-1, len(label_of) + 1)
        self.next = np.column_stack([ahead[:, :-1] @ self._members, ahead[:, -1]])  # the last is the end

    @cached_property
    def routes(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The likeliest orders in which labels will next appear, and the chance of each."""
        ending = self._handover[..., -1]
        routes: list[tuple[str, ...]] = [()]
        table = ending[..., None]
        for _ in range(MOST_ROUTE_ROUNDS):  # each round looks one label further ahead
            known, before = table.sum(), (routes, table)
            routes, table = self._longer(routes, table, self._handover)
            if abs(table.sum() - known) < 1e-4 * known:
                break
        routes, table = self._longer(*before, self._from_visits)
        return routes, table.reshape(-1, len(routes))

    def _longer(
        self, routes: Sequence[tuple[str, ...]], table: np.ndarray, handover: np.ndarray
    ) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """Put each label in front of the likeliest routes that follow it."""
        longer: dict[tuple[str, ...], np.ndarray] = defaultdict(lambda: np.zeros(handover.shape[:2]))
        longer[()] = handover[..., -1]
        kept = min(ROUTES_A_LABEL, MOST_ROUTES // len(self.labels) + 1)
        for label, members in zip(self.labels, self._members.T, strict=True):
            states = np.flatnonzero(members)
            after = table[:, states]
            likeliest = np.argsort(-after.max((0, 1), initial=0), kind="stable")[:kept]
            chances = handover[..., states] @ after[..., likeliest]
            for index, column in zip(likeliest, np.moveaxis(chances, -1, 0), strict=True):
                longer[label, *(later for later in routes[index] if later != label)] += column
        return list(longer), np.stack(list(longer.values()), -1)


def staying(process: Process, track: str) -> np.ndarray:
    """Return which successors of each visit keep a track's label, as (visits, states + 1)."""
    label_of = process.chain.labels_of(track)
    return label_of[process.state_of, None] == np.append(label_of, -1)


class Countdown:
    """The distribution of the time until a track's label changes or, without a track, the operation ends."""

    def __init__(self, process: Process, track: str | None = None, levels: ArrayLike = QUANTILES) -> None:
        self._levels, self._negligible = levels, process.settings.negligible
        onward = process.successors * staying(process, track) if track else process.successors
        times, lasting = _survival(process, onward[..., :-1])
        self.seconds = np.append(0, np.geomspace(times[1], times[-1] * process.paces.max(), TABULATED_TIMES))
        self._lasting = lasting.reshape(len(times), -1).T.copy()  # (stages * kinds * visits, times)
        # Another pace is the same curve on a stretched clock.
        points = np.eye(len(times))
        self._stretch = np.array(
            [np.interp(self.seconds / pace, times, point) for pace in process.paces for point in points]
        )

    def chances(self, beliefs: np.ndarray) -> np.ndarray:
        """Return each belief's chance that the time is up by each of `seconds`."""
        count, stages, kinds, paces, visits = beliefs.shape
        counts = beliefs.sum((1, 3)).reshape(count, -1) > self._negligible
        kept = np.flatnonzero(counts.any(0))
        by_pace = np.moveaxis(beliefs, 3, 1)[..., kept // visits, kept % visits] * counts[:, None, None, kept]
        hidden = np.arange(stages)[:, None] * kinds * visits + kept
        return self.chances_among(hidden.ravel(), by_pace.reshape(count, paces, -1))

    def chances_among(self, hidden: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The same for (beliefs, paces, hidden) weights on some flat indices of (stages, kinds, visits)."""
        curves = weights.reshape(-1, len(hidden)) @ self._lasting[hidden].astype(float)
        lasting = curves.reshape(len(weights), -1) @ self._stretch
        return recalibrated(1 - lasting / lasting[:, :1], self._levels)


def recalibrated(chances: np.ndarray, levels: ArrayLike) -> np.ndarray:
    """Bend chances so that the model's `levels` become those of the median and the ends of the range."""
    return np.interp(chances, np.sort([0, *np.ravel(levels), 1]), sorted([0, *QUANTILES, 1]))


def _survival(process: Process, onward: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return times, and each (stage, kind, visit)'s chance of lasting that long, until all have nearly ended.

    `onward` holds the moves that do not end the wait. The steps are implicit (backward Euler), so they can
    keep doubling past the shortest visit's length. Each solves for the states' values, then the stages'.
    """
    stages, rates, step = process.stages, process.rates, process.chain.typical_seconds / 256
    lasting = np.ones((stages, *rates.shape))
    times, curve = [0.0], [lasting.astype(np.float32)]
    moving = onward.any()
    while lasting.max() > 0.02:
        passing = step * rates / (1 + step * rates)  # the chance of passing a stage within one step
        reach = passing ** np.arange(stages)[:, None, None] * (1 - passing)
        if moving:
            through = process.on_entry(passing[..., None] ** stages * onward)
            returns = np.linalg.inv(np.eye(onward.shape[2]) - through)
        for done in range(1, STEPS_A_DOUBLING + 1):
            later = np.zeros(rates.shape)
            if moving:
                entered = returns @ process.on_entry((reach * lasting).sum(0))
                later = (onward @ entered)[..., 0]
            for stage in reversed(range(stages)):
                later = lasting[stage] = lasting[stage] + passing * (later - lasting[stage])
            if done % 4 == 0:
                times.append(times[-1] + 4 * step)
                curve.append(lasting.astype(np.float32))
        step = times[-1] / STEPS_A_DOUBLING
    return np.array(times), np.array(curve)
