import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.evaluation import evaluate
from surgant.evaluation.baselines import Baselines
from tests.evaluation.folders import CASES, write_labels
from tests.layouts import write_endovis, write_jigsaws


def test_the_constant_and_the_clock_worked_by_hand(data):
    corpus = read_corpus(data)
    baselines = Baselines.fit(corpus.procedure, [corpus.cases["a1"]])
    assert (baselines.constant("phase"), baselines.constant("next_phase")) == ("cut", "close")
    assert baselines.constant("surgery_left") == pytest.approx(7, abs=0.01)
    assert [baselines.clock("phase", time) for time in (0, 299, 300)] == ["open", "open", "cut"]
    assert baselines.clock("surgery_left", 30) == pytest.approx(11.5, abs=0.01)
    assert baselines.clock("surgery_left", 9000) == baselines.constant("surgery_left")
    assert baselines.constant("next_step") is None


def test_scores_are_means_over_cases_and_test_cases_teach_nothing(data):
    result = evaluate(data=data, train_cases="1", test_cases="3,4")
    assert list(result.rows) == ["constant", "clock"]
    assert [case["constant"]["phase_accuracy"] for case in result.cases.values()] == [50, 75]
    assert result.rows["constant"]["phase_accuracy"] == 62.5
    # Always 7 minutes, while the truth runs from 10 down to 0.
    assert result.cases["a3"]["constant"]["surgery_left_mae"] == pytest.approx((3**2 + 7**2) / 20, abs=0.01)


def test_paper_labels_pool_over_questions(data):
    result = evaluate(data=data, train_cases="1", test_cases="3,4", labels="paper")
    assert result.rows["constant"]["phase_accuracy"] == pytest.approx(100 * (5 + 6) / (10 + 8))


def test_cross_validation_scores_each_case_as_its_own_split_would(data):
    result = evaluate(data=data, cross_validate="case", fps=0.1)
    assert [fold.test for fold in result.folds] == [(name,) for name in CASES]
    assert result.cases["a2"] == evaluate(data=data, test_cases="a2", fps=0.1).cases["a2"]


def test_cross_validation_by_group_keeps_a_surgeon_on_one_side(tmp_path):
    result = evaluate(data=write_jigsaws(tmp_path, "BC", cameras=(1,)), cross_validate="group", fps=5)
    assert [{name[-4] for name in fold.fit} for fold in result.folds] == [{"C"}, {"B"}]
    assert len(result.cases) == 4


def test_written_questions_get_the_word_metrics_and_an_answer_each(tmp_path):
    row = evaluate(data=write_endovis(tmp_path)).rows["constant"]
    assert 50 <= row["exact_match"] < row["rouge_l"] < 100
    assert not [metric for metric in row if metric.endswith(("accuracy", "mae"))]


def test_a_track_that_no_question_asks_about_is_scored(tmp_path):
    lines = ["case,start,end,label,track", "a,0,8,x,event", "b,0,3,x,event", "b,2,4,y,event"]
    (tmp_path / "annotations.csv").write_text("\n".join(lines))
    (tmp_path / "procedure.yaml").write_text("tracks: {event: {exclusive: false, labels: [x, y]}}")
    assert evaluate(data=tmp_path, test_cases="b").rows["constant"]["event_accuracy"] == 50


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"train_cases": "1-3", "test_cases": "3-4"}, "both hold a3"),
        ({"test_cases": "1-4"}, "No case is left to fit"),
        ({"test_cases": "none"}, "No case is left to score"),
        ({"cross_validate": "case", "test_cases": "1"}, "chooses the cases itself"),
    ],
)
def test_impossible_splits_are_refused(data, choice, message):
    with pytest.raises(InputError, match=message):
        evaluate(data=data, **choice)


def test_one_operation_under_two_names_is_refused(tmp_path):
    phases = {"open": 3.25, "cut": 421 / 60, "wash": 4.45, "close": 2.2, "dress": 1.35, "wake": 1}
    with pytest.raises(InputError, match="two names"):
        evaluate(data=write_labels(tmp_path, {"one": phases, "copy": phases}), test_cases="copy")


@pytest.mark.real_data
def test_the_benchmark_baselines(real_data):
    rows = evaluate(data=real_data / "pitvis", labels="paper").rows
    expected = {
        "next_phase_accuracy": (50.23, 68.79),
        "next_step_accuracy": (19.50, 26.19),
        "next_instrument_accuracy": (56.07, 56.07),
        "phase_left_mae": (12.41, 12.05),
        "step_left_mae": (8.61, 8.42),
        "surgery_left_mae": (25.46, 19.11),
    }
    for metric, figures in expected.items():
        assert (rows["constant"][metric], rows["clock"][metric]) == pytest.approx(figures, abs=0.1)
