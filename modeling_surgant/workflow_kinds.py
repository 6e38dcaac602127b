"""Kinds of case, such as one hospital's or one surgeon's: each has its own order and durations."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .workflow_chain import Chain
from .workflow_settings import Settings


@dataclass(frozen=True, eq=False)
class Kinds:
    """A mixture of chains over the same states and moves."""

    weights: np.ndarray  # (kinds,): the share of the cases
    first: np.ndarray  # (kinds, states): the chance of starting there
    move_factors: np.ndarray  # (kinds, moves): on the chance of each move
    time_factors: np.ndarray  # (kinds, states): on the duration of each state
    shares: np.ndarray  # (lengths, states), as in a chain, but within one kind
    seconds: np.ndarray
    stages: int
    pace_spread: float

    @classmethod
    def single(cls, chain: Chain, settings: Settings) -> Kinds:
        """Return the mixture that is the chain itself."""
        moves, states = np.ones((1, len(chain.moves))), np.ones((1, len(chain.states)))
        first, shares, seconds = chain.first(settings)[None], chain.shares, chain.seconds
        return cls(np.ones(1), first, moves, states, shares, seconds, settings.stages, chain.pace_spread)
