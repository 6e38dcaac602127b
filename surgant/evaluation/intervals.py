"""95% intervals for a mean over cases, which hold for skewed scores or are withheld."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

FEWEST_CASES = 10  # with fewer, an interval that holds is too wide to say anything
RESAMPLES = 2000
# The bootstrap's own 2.5% tails fall short on skewed scores: see benchmarks/interval_coverage.py.
TAIL = 0.01
ROUNDING = 1e-9

Interval = tuple[float, float]


def mean_interval(values: NDArray) -> Interval | None:
    """Return the studentised bootstrap's interval, widened on each side to at least Student's.

    There is none for few values, or for values that are nearly all the same and so hide their spread.
    """
    count = len(values)
    if count < FEWEST_CASES or np.ptp(values) < ROUNDING:
        return None
    mean, spread = values.mean(), values.std(ddof=1)
    standard, weights = (values - mean) / spread, _resamples(count)
    means = weights @ standard
    variances = (weights @ standard**2 - means**2) / (count - 1)
    if np.mean(variances < ROUNDING) >= TAIL:
        return None
    low, high = np.quantile(means / np.sqrt(variances.clip(min=ROUNDING)), [TAIL, 1 - TAIL])
    student, error = stdtrit(count - 1, 0.975), spread / np.sqrt(count)
    return float(mean - max(high, student) * error), float(mean + max(-low, student) * error)


@cache
def _resamples(count: int) -> NDArray:
    """Return each case's share of each resample."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count
