"""The field's scores for the time until a label next occurs, capped at a horizon."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from surgant.metrics.tally import Tally

HORIZONS = (2, 3, 5)  # minutes
_REGIONS = {"inmae": (0,), "outmae": (1,), "wmae": (0, 1), "emae": (2,)}


def anticipation_tallies(truth: NDArray, predicted: NDArray, horizon: float) -> dict[str, Tally]:
    """Score (moments, labels) of minutes. Each label is pooled over all cases' moments, then labels averaged.

    With t the true time, `inmae` is over 0 < t < horizon, `emae` over its first tenth, `outmae` over the
    moments at or past the horizon, and `wmae` is the mean of `inmae` and `outmae`.
    """
    errors = np.abs(np.minimum(truth, horizon) - np.minimum(predicted, horizon))
    regions = np.array(
        [(truth > 0) & (truth < horizon), truth >= horizon, (truth > 0) & (truth < horizon / 10)]
    )
    counts = np.array([(regions * errors).sum(1), regions.sum(1)])  # (errors and moments, regions, labels)
    return {name: Tally(counts, partial(_mean, chosen), is_pooled=True) for name, chosen in _REGIONS.items()}


def _mean(regions: tuple[int, ...], counts: NDArray) -> float:
    """A label that never approaches, such as the opening phase, is left out."""
    errors, moments = counts[:, regions][..., counts[1, 0] > 0]
    means = [
        np.mean(e[n > 0] / n[n > 0]) if n.any() else np.nan for e, n in zip(errors, moments, strict=True)
    ]
    return float(np.mean(means))
