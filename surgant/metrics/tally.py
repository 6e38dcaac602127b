"""A score kept as counts, so that cases can be pooled and resampled without being scored again."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


def _ratio(counts: NDArray) -> float:
    return float(counts[0] / counts[1]) if counts[1] else np.nan


class Tally(NamedTuple):
    """Counts that add up across cases, and the rule that turns them into a score. NaN is no score."""

    counts: NDArray[np.float64]
    rule: Callable[[NDArray], float] = _ratio
    is_pooled: bool = False  # by its definition, and so never a mean over cases

    @classmethod
    def mean(cls, values: Sequence[float] | NDArray) -> "Tally":
        """Tally the mean of some values."""
        return cls(np.array([np.sum(values), len(values)], float))

    @classmethod
    def percent(cls, hits: Sequence[float] | NDArray) -> "Tally":
        """Tally the mean of some booleans or shares, in percent."""
        return cls.mean(100 * np.asarray(hits, float))

    @classmethod
    def pool(cls, tallies: Sequence["Tally"]) -> "Tally":
        """Add up the tallies of one metric."""
        return tallies[0]._replace(counts=np.sum([tally.counts for tally in tallies], 0))

    @property
    def score(self) -> float:
        """What the counts come to."""
        return self.rule(self.counts)
