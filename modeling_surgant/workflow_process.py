"""A chain running in time: the forward and backward passes over its hidden states."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from .workflow_chain import STAGES, Chain, normalised

LATE_START = 0.02  # the chance that a recording said to be whole begins in mid-operation
CUT_SHORT = 0.02  # and that it stops before the operation does
STEPS_A_VISIT = 16
MOST_STEPS = 2048  # between two samples; by then a belief has long forgotten the last one


class Process:
    """A belief is an array (stages, paces, visits), where a visit is a state with one of its lengths.

    Stages turn explicit durations into a Markov process, so a step costs the same however long the case is.
    The pace is one hidden factor on all of a case's durations: a slow operation tends to stay slow.
    """

    def __init__(self, chain: Chain, paces: int = 1) -> None:
        self.chain = chain
        self.state_of = np.tile(np.arange(len(chain.states)), len(chain.shares))
        successors = np.vstack(list(chain.successors()))
        self.jump = successors[:, self.state_of] * chain.shares.ravel()  # (visits, visits)
        self.end = successors[:, -1]
        self.rates = STAGES / chain.seconds.ravel()  # of leaving a stage, per second
        self.tick = chain.typical_seconds / STEPS_A_VISIT  # the most time that one step covers
        deviations, weights = np.polynomial.hermite_e.hermegauss(paces)
        self.paces = np.exp(chain.pace_spread * deviations)
        self._paced_rates = self.rates / self.paces[:, None]
        self._opening = np.outer(weights / weights.sum(), chain.first() * chain.shares)

    @cached_property
    def _anywhere(self) -> np.ndarray:
        """The belief at a random moment of a random case."""
        visits = np.linalg.solve(np.eye(len(self.jump)) - self.jump.T, self._opening.T).T
        belief = np.tile(visits / self._paced_rates, (STAGES, 1, 1))
        return belief / belief.sum()

    def start(self, from_start: bool) -> np.ndarray:
        """Return the belief at time 0."""
        if not from_start:
            return self._anywhere.copy()
        belief = LATE_START * self._anywhere
        belief[0] += (1 - LATE_START) * self._opening
        return belief

    def forward(self, belief: np.ndarray, seconds: float, likelihood: np.ndarray) -> None:
        """Move a belief on in place, given that the operation is still going, and weigh its visits."""
        for leaving in self._steps(seconds):
            flow = belief * leaving
            belief -= flow
            belief[1:] += flow[:-1]
            belief[0] += flow[-1] @ self.jump
        belief *= likelihood
        belief /= belief.sum()

    def posteriors(
        self, times: np.ndarray, likelihoods: np.ndarray, from_start: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each state's probability at each sample, given the samples up to it and given them all."""
        gaps = np.diff(times, prepend=0 if from_start else times[0]).tolist()
        belief = self.start(from_start)
        beliefs = np.empty((len(gaps), *belief.shape), np.float32)
        for sample, gap in enumerate(gaps):
            self.forward(belief, gap, likelihoods[sample, self.state_of])
            beliefs[sample] = belief
        future = np.full_like(belief, CUT_SHORT)
        if from_start:
            ending = self.end * self._paced_rates
            future[-1] += ending / (ending * self._anywhere[-1]).sum()
        posterior = np.empty_like(likelihoods)
        for sample in reversed(range(len(gaps))):
            posterior[sample] = (beliefs[sample] * future).reshape(-1, likelihoods.shape[1]).sum(0)
            future *= likelihoods[sample, self.state_of]
            future /= future.max()
            for leaving in self._steps(gaps[sample]):
                future += leaving * (np.concatenate([future[1:], future[:1] @ self.jump.T]) - future)
        return beliefs.reshape(len(gaps), -1, likelihoods.shape[1]).sum(1), normalised(posterior)

    def _steps(self, seconds: float) -> Iterator[np.ndarray]:
        """Return the chance of leaving a stage, once for each step that this time takes."""
        count = math.ceil(seconds / self.tick)
        leaving = np.minimum(self._paced_rates * (seconds / max(count, 1)), 0.9)
        return repeat(leaving, min(count, MOST_STEPS))
