"""A chain running in time: the forward and backward passes over its hidden states."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .workflow_chain import STAGES, Chain

LATE_START = 0.02  # the chance that a recording said to be whole begins in mid-operation
CUT_SHORT = 0.02  # and that it stops before the operation does
FLOOR = 1e-12  # keeps every state possible, whatever the evidence so far


class Process:
    """A belief is an array (stages, paces, visits), where a visit is a state with one of its lengths.

    Stages turn explicit durations into a Markov process, so a step costs the same however long the case is.
    """

    def __init__(self, chain: Chain, paces: int) -> None:
        self.chain = chain
        lengths, count = chain.shares.shape
        self.state_of = np.tile(np.arange(count), lengths)
        successors = chain.successors.reshape(lengths * count, count + 1)
        self.jump = successors[:, self.state_of] * chain.shares.ravel()  # (visits, visits)
        self.end = successors[:, -1]
        self.rates = STAGES / chain.seconds.ravel()
        deviations, shares = np.polynomial.hermite_e.hermegauss(paces)
        self.paces = np.exp(chain.pace_spread * deviations)
        self.pace_shares = shares / shares.sum()
        self.tick = chain.typical_seconds / 16  # the longest time that one step may cover
        self._paced_rates = self.rates / self.paces[:, None]

    @cached_property
    def _entry(self) -> np.ndarray:
        return (self.chain.first * self.chain.shares).ravel()

    @cached_property
    def anywhere(self) -> np.ndarray:
        """The belief at a random moment of a random case."""
        visits = np.linalg.solve(np.eye(len(self.jump)) - self.jump.T, self._entry)
        belief = np.tile(self.pace_shares[:, None] * visits / self._paced_rates, (STAGES, 1, 1))
        return belief / belief.sum()

    def start(self, from_start: bool) -> np.ndarray:
        """Return the belief at time 0."""
        if not from_start:
            return self.anywhere.copy()
        belief = LATE_START * self.anywhere
        belief[0] += (1 - LATE_START) * self.pace_shares[:, None] * self._entry
        return belief

    def forward(self, belief: np.ndarray, seconds: float, likelihood: np.ndarray) -> None:
        """Move a belief on in place, given that the operation is still going, and weigh it by a sample."""
        for leaving in self._steps(seconds):
            flow = belief * leaving
            belief -= flow
            belief[1:] += flow[:-1]
            belief[0] += flow[-1] @ self.jump
        belief *= likelihood
        belief /= belief.sum()

    def smooth(self, gaps: np.ndarray, likelihoods: np.ndarray, from_start: bool) -> np.ndarray:
        """Return each visit's probability at each sample, given all the samples."""
        belief = self.start(from_start)
        beliefs = np.empty((len(gaps), *belief.shape), np.float32)
        for index, gap in enumerate(gaps.tolist()):
            self.forward(belief, gap, likelihoods[index, self.state_of])
            beliefs[index] = belief
        future = np.ones_like(belief)
        if from_start:
            ending = self.end * self._paced_rates
            future *= CUT_SHORT
            future[-1] += ending / (ending * self.anywhere[-1]).sum()
        posterior = np.empty_like(likelihoods)
        for index, gap in reversed(list(enumerate(gaps.tolist()))):
            posterior[index] = (beliefs[index] * future).reshape(-1, likelihoods.shape[1]).sum(0)
            future *= likelihoods[index, self.state_of]
            future /= future.max()
            for leaving in self._steps(gap):
                step_back(future, leaving, self.jump)
        return posterior / posterior.sum(1, keepdims=True)

    def _steps(self, seconds: float) -> Iterator[np.ndarray]:
        count = math.ceil(seconds / self.tick)
        leaving = np.minimum(self._paced_rates * (seconds / max(count, 1)), 0.9)
        return (leaving for _ in range(count))


def step_back(values: np.ndarray, leaving: np.ndarray, jump: np.ndarray) -> None:
    """Replace, in place, each hidden state's value by the value expected one step later."""
    change = np.concatenate([values[1:], values[:1] @ jump.T])
    change -= values
    change *= leaving
    values += change
