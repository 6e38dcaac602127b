from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from sklearn import metrics as sklearn

from surgant.data.timeline import UNLABELLED
from surgant.metrics import timelines

pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1, max_size=30)


def test_a_perfect_prediction_scores_100_on_a_case_that_lacks_a_phase():
    truth = [0, 0, 1, 3, 3, UNLABELLED]
    scores = timelines.timeline_scores(truth, [0, 0, 1, 3, 3, 2])
    assert len(scores) == 13
    assert set(scores.values()) == {100}


def test_class_means_equal_scikit_learn():
    random = np.random.default_rng(0)
    truth, predicted = random.integers(0, 4, 200), random.integers(1, 6, 200)
    scores = timelines.timeline_scores(truth, predicted)
    assert scores["accuracy"] == pytest.approx(100 * sklearn.accuracy_score(truth, predicted))
    for mean in ("macro", "weighted"):
        for name in timelines.CLASS_SCORES:
            reference = getattr(sklearn, f"{name}_score")(truth, predicted, average=mean, zero_division=0)
            assert scores[f"{mean}_{name}"] == pytest.approx(100 * reference)


def test_cannot_tell_is_an_error_but_no_class():
    truth, predicted = [0, 0, 1, 1], [0, UNLABELLED, 1, 1]
    assert timelines.frame_accuracy(truth, predicted) == 75
    assert timelines.class_scores(truth, predicted) == {
        0: {"precision": 100, "recall": 50, "f1": pytest.approx(200 / 3), "jaccard": 50, "support": 2},
        1: {"precision": 100, "recall": 100, "f1": 100, "jaccard": 100, "support": 2},
    }
    assert timelines.confusion_matrix(truth, predicted, 2).tolist() == [[1, 0, 1], [0, 2, 0]]


@given(pairs)
def test_edit_score_equals_nltk(samples):
    truth, predicted = zip(*samples, strict=True)
    orders = [[label for label, _ in groupby(ids)] for ids in (truth, predicted)]
    expected = 100 * (1 - edit_distance(*orders) / max(map(len, orders)))
    assert timelines.edit_score(truth, predicted) == pytest.approx(expected)


def test_segmental_f1_worked_by_hand():
    truth = [0] * 10 + [1] * 10
    # The IoUs are 0.2, 0 and 0.3 (the same true segment again), then 10 / 14.
    predicted = [0] * 2 + [1] + [0] * 3 + [1] * 14
    assert timelines.segmental_f1(truth, predicted, 10) == pytest.approx(100 * 4 / 6)
    assert timelines.segmental_f1(truth, predicted, 25) == pytest.approx(100 * 4 / 6)
    assert timelines.segmental_f1(truth, predicted, 50) == pytest.approx(100 * 2 / 6)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_top_k_equals_scikit_learn(k):
    random = np.random.default_rng(1)
    truth, scores = random.integers(0, 7, 100), random.normal(size=(100, 7))
    expected = 100 * sklearn.top_k_accuracy_score(truth, scores, k=k)
    assert timelines.top_k_accuracy(truth, scores, k) == pytest.approx(expected)


def test_ties_and_cannot_tell_earn_no_top_k():
    scores = np.array([[0, 0, 0], [np.nan] * 3, [0, 2, 1]])
    assert timelines.top_k_accuracy([0, 0, 2], scores, 2) == pytest.approx(100 / 3)
    assert timelines.best_labels(scores).tolist() == [0, UNLABELLED, 1]


def test_timelines_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="3 true samples but 2"):
        timelines.frame_accuracy([0, 0, 1], [0, 0])
