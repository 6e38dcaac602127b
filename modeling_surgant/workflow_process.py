"""A chain running in time: the forward and backward passes over its hidden states."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from .workflow_chain import Chain, normalised, totals
from .workflow_kinds import Kinds
from .workflow_settings import Settings

MOST_STEPS = 2048  # between two samples; by then a belief has long forgotten the last one
SMALL = 2**16  # entries up to which a dense product is quicker than one over the seen moves


class Process:
    """A belief is an array (stages, kinds, paces, visits), where a visit is a state with one of its lengths.

    Stages turn explicit durations into a Markov process, so a step costs the same however long the case is.
    The pace is one hidden factor on all of a case's durations: a slow operation tends to stay slow.
    Without `kinds`, the process is the pooled chain at one pace.
    """

    def __init__(self, chain: Chain, settings: Settings, kinds: Kinds | None = None) -> None:
        deviations, weights = np.polynomial.hermite_e.hermegauss(settings.paces if kinds else 1)
        kinds = kinds or Kinds.single(chain, settings)
        self.chain, self.settings, self.stages, self.shares = chain, settings, kinds.stages, kinds.shares
        self.state_of = np.tile(np.arange(len(chain.states)), len(kinds.shares))
        self.paces = np.exp(kinds.pace_spread * deviations)
        self.prior = np.outer(kinds.weights, normalised(weights))  # (kinds, paces)
        # Of leaving a stage, per second, as (kinds, visits).
        self.rates = kinds.stages / kinds.seconds.ravel() / kinds.time_factors[:, self.state_of]
        self.tick = chain.typical_seconds / (kinds.stages * settings.steps_a_stage)  # one step's most time
        self._paced_rates = self.rates[:, None] / self.paces[:, None]
        self.first = kinds.first

        seen, surprise = chain.successors(settings)
        seen = seen * kinds.move_factors[:, None]
        origins = chain.moves[:, 0]
        total = surprise + np.stack([totals(each, origins, len(chain.states)) for each in seen])
        self._seen, self._surprise = seen / total[..., origins], surprise / total  # by kind and length
        self._surprises = chain.surprises()

    @cached_property
    def successors(self) -> np.ndarray:
        """What follows each visit, as (kinds, visits, states + 1). The last column is the end."""
        table = self._surprise[..., None] * self._surprises
        table[..., self.chain.moves[:, 0], self.chain.moves[:, 1]] += self._seen
        return table.reshape(len(table), len(self.state_of), -1)

    @property
    def move_chances(self) -> np.ndarray:
        """The chance of each seen move, as (kinds, lengths, moves)."""
        origins, targets = self.chain.moves.T
        return self._seen + self._surprise[..., origins] * self._surprises[origins, targets]

    def entering(self, states: np.ndarray) -> np.ndarray:
        """Share out what enters each state, in the last axis, among its visits."""
        return (states[..., None, :] * self.shares).reshape(*states.shape[:-1], -1)

    def on_entry(self, table: np.ndarray) -> np.ndarray:
        """Turn (kinds, visits, columns) into its mean for a visit that enters each state."""
        return np.einsum("klsc,ls->ksc", table.reshape(len(table), *self.shares.shape, -1), self.shares)

    @cached_property
    def entries(self) -> np.ndarray:
        """How often a case enters each state, as (kinds, states)."""
        onward = self.on_entry(self.successors)[..., :-1]
        return np.linalg.solve(np.eye(onward.shape[1]) - onward.mT, self.first[..., None])[..., 0]

    def start(self, from_start: bool, prior: np.ndarray | None = None) -> np.ndarray:
        """Return the belief at time 0. `prior` replaces the chance of each kind and pace."""
        weights = (self.prior if prior is None else prior)[..., None]
        anywhere = weights * self.entering(self.entries)[:, None] / self._paced_rates
        belief = np.tile(anywhere / (self.stages * anywhere.sum()), (self.stages, 1, 1, 1))
        if from_start:
            belief *= self.settings.late_start
            belief[0] += (1 - self.settings.late_start) * weights * self.entering(self.first)[:, None]
        return belief

    def forward(self, belief: np.ndarray, seconds: float, likelihood: np.ndarray) -> None:
        """Move a belief on in place, given that the operation is still going, and weigh it."""
        for leaving in self._steps(seconds):
            flow = belief * leaving
            belief -= flow
            belief[1:] += flow[:-1]
            belief[0] += flow[-1] @ self._jump if self._jump is not None else self._arrivals(flow[-1])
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
        future = np.full_like(belief, self.settings.cut_short)
        if from_start:
            ending = self.successors[:, None, :, -1] * self._paced_rates
            future[-1] += ending / (ending * self.start(False)[-1]).sum()
        posterior = np.empty_like(likelihoods)
        for sample in reversed(range(len(gaps))):
            posterior[sample] = (beliefs[sample] * future).reshape(-1, likelihoods.shape[1]).sum(0)
            future *= likelihoods[sample, self.state_of]
            future /= future.max()
            for leaving in self._steps(gaps[sample]):
                after = future[0] @ self._jump.mT if self._jump is not None else self._outcomes(future[0])
                future += leaving * (np.concatenate([future[1:], after[None]]) - future)
        return beliefs.reshape(len(gaps), -1, likelihoods.shape[1]).sum(1), normalised(posterior)

    @cached_property
    def _jump(self) -> np.ndarray | None:
        """From visit to visit, as (kinds, visits, visits), if that is small."""
        is_small = self.rates.size * len(self.state_of) <= SMALL
        return self.entering(self.successors[..., :-1]) if is_small else None

    def _arrivals(self, leaving: np.ndarray) -> np.ndarray:
        """Return where the flow out of each visit goes. Both are (kinds, paces, visits)."""
        origins, targets = self.chain.moves.T
        leaving = leaving.reshape(*leaving.shape[:2], *self.shares.shape)
        seen = np.einsum("kplm,klm->kpm", leaving[..., origins], self._seen).reshape(self.prior.size, -1)
        surprised = np.einsum("kpls,kls->kps", leaving, self._surprise).reshape(self.prior.size, -1)
        arriving = surprised @ self._surprises + totals(seen, targets, self._surprises.shape[1])
        return self.entering(arriving[:, :-1]).reshape(*self.prior.shape, -1)

    def _outcomes(self, values: np.ndarray) -> np.ndarray:
        """Return the mean of `values` over what follows each visit: the transpose of `_arrivals`."""
        origins, targets = self.chain.moves.T
        entered = np.zeros((*self.prior.shape, 1, self._surprises.shape[1]))
        entered[..., 0, :-1] = (values.reshape(*self.prior.shape, *self.shares.shape) * self.shares).sum(2)
        seen = (self._seen[:, None] * entered[..., targets]).reshape(-1, len(targets))
        surprised = self._surprise[:, None] * (entered @ self._surprises.T)
        return surprised.reshape(values.shape) + totals(seen, origins, len(self._surprises)).reshape(
            values.shape
        )

    def _steps(self, seconds: float) -> Iterator[np.ndarray]:
        """Return the chance of leaving a stage, once for each step that this time takes."""
        count = math.ceil(seconds / self.tick)
        leaving = np.minimum(self._paced_rates * (seconds / max(count, 1)), 0.9)
        return repeat(leaving, min(count, MOST_STEPS))
