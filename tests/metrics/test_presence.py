import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from surgant.metrics.presence import average_precisions


def test_average_precision_is_scikit_learns_with_ties_and_without_absent_labels():
    random = np.random.default_rng(0)
    present = random.random((200, 3)) < [0.3, 0, 0.8]
    scores = (present + random.normal(size=present.shape)).round(1)
    expected = 100 * average_precision_score(present[:, ::2], scores[:, ::2], average=None)
    assert average_precisions(present, scores, "abc") == pytest.approx(dict(zip("ac", expected, strict=True)))


def test_cannot_tell_ranks_below_every_score():
    found = average_precisions([[1], [0], [1], [0]], [[np.inf], [-50], [np.nan], [-np.inf]], ["hook"])
    assert found == {"hook": pytest.approx(100 * (1 / 1 + 2 / 4) / 2)}
