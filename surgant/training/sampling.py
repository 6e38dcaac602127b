"""Weighted sampling with little chance in it."""

import numpy as np
from numpy.typing import NDArray


def evenly_drawn(weights: NDArray, count: int, random: np.random.Generator) -> NDArray[np.int64]:
    """Systematic sampling: each index is drawn as often as its weight says, to within one."""
    order = random.permutation(len(weights))
    totals = weights[order].cumsum(dtype=np.float64)
    points = (random.random() + np.arange(count)) / count * totals[-1]
    return order[np.searchsorted(totals, points).clip(max=len(weights) - 1)]
