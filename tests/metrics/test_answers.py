import numpy as np
import pytest
from sklearn.metrics import f1_score

from processing_surgant.procedure import Procedure
from processing_surgant.questions import questions_for
from surgant import InputError
from surgant.metrics.answers import answer_tallies, coverage
from surgant.metrics.modules import AnswerMetrics, TimelineMetrics, WordMetrics

LABELS = ["a", "b", "c", "never"]
QUESTIONS = questions_for(
    Procedure.from_dict({"tracks": {"step": {"labels": LABELS}, "instrument": {"labels": LABELS}}})
)


def scores(task, truth, predicted):
    return {name: tally.score for name, tally in answer_tallies(QUESTIONS[task], truth, predicted).items()}


def test_macro_f1_of_labels_equals_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(["a", "b", "c", "end of step"], (2, 100)).tolist()
    expected = 100 * f1_score(truth, predicted, average="macro")
    assert scores("next_step", truth, predicted)["next_step_macro_f1"] == pytest.approx(expected)


def test_set_scores_equal_scikit_learn():
    truth, predicted = np.random.default_rng(0).random((2, 100, 3)) < 0.4
    sets = [[tuple(np.array(LABELS[:3])[row]) for row in table] for table in (truth, predicted)]
    ours = scores("instrument", *sets)
    assert ours["instrument_accuracy"] == pytest.approx(100 * (truth == predicted).all(1).mean())
    assert ours["instrument_macro_f1"] == pytest.approx(100 * f1_score(truth, predicted, average="macro"))
    by_sample = f1_score(truth, predicted, average="samples", zero_division=1)
    assert ours["instrument_set_f1"] == pytest.approx(100 * by_sample)


def test_no_answer_is_wrong_even_where_no_instrument_is_right():
    ours = scores("instrument", [(), ()], [(), None])
    assert ours["instrument_accuracy"] == ours["instrument_set_f1"] == ours["instrument_unparsed"] == 50


def test_the_two_ways_of_saying_that_the_operation_ends_agree():
    ours = scores("next_step", ["operation ended", "out of patient"], ["end of step"] * 2)
    assert ours["next_step_accuracy"] == 50


def test_coverage_includes_the_ends_of_a_range():
    assert coverage([1.0, 2.0, 3.0, 9.0], np.array([[1, 3]] * 4)).score == 75


@pytest.mark.parametrize(("unparsable", "mae"), [(1, 2), (2, None)])
def test_the_mae_is_withheld_over_one_percent_unparsable(unparsable, mae):
    question = QUESTIONS["step_left"]
    said = ["About some minutes"] * unparsable + [question.answer(5.0)] * (100 - unparsable)
    result = AnswerMetrics().compute(
        predictions=said, references=[question.answer(3.0)] * 100, question=question
    )
    assert result["step_left_unparsed"] == unparsable
    assert result.get("step_left_mae") == mae


def test_a_reference_that_cannot_be_parsed_is_refused():
    with pytest.raises(InputError, match="junk"):
        AnswerMetrics().compute(predictions=["a"], references=["junk"], question=QUESTIONS["step"])


def test_the_evaluate_classes_add_up_batches():
    words = WordMetrics()
    words.add_batch(predictions=["a b c d"], references=["a b c d"])
    words.add_batch(predictions=["a b c x"], references=["a b c d"])
    assert words.compute()["precision_1gram"] == 87.5
    timeline = TimelineMetrics().compute(predictions=[0, 0], references=[0, 1], scores=[[2, 1, 0]] * 2, k=2)
    assert (timeline["accuracy"], timeline["top2"], timeline["classes"][0]["precision"]) == (50, 100, 50)
