"""Scores of a track whose labels overlap, such as instruments, in percent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_LOWEST = float(np.finfo(np.float32).min)


def average_precisions(present: ArrayLike, scores: ArrayLike, names: Sequence[str]) -> dict[str, float]:
    """Return the average precision of each label that is ever present, from arrays of (samples, labels).

    It is not interpolated. A score of NaN, which stands for "cannot tell", ranks below all others.
    """
    from sklearn.metrics import average_precision_score  # a second to import

    present = np.asarray(present, bool)
    scores = np.nan_to_num(np.asarray(scores, float), nan=2 * _LOWEST, neginf=_LOWEST, posinf=-_LOWEST)
    return {
        name: 100 * float(average_precision_score(present[:, column], scores[:, column]))
        for column, name in enumerate(names)
        if present[:, column].any()
    }
