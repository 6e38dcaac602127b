import pytest

from surgant.evaluation import evaluate
from surgant.scoring.queries import QUERY_METRICS
from tests.evaluation.folders import CASES, question_rows, write_labels, write_rows

SPLIT = {"train_cases": "a1,a2", "test_cases": "a3,a4"}
FLAGS = ("--train-cases", "a1,a2", "--test-cases", "a3,a4")


@pytest.fixture
def labels(tmp_path):
    return write_labels(tmp_path / "labels", CASES)


def test_the_true_answers_score_perfectly_and_a_wrong_one_counts(labels, tmp_path):
    rows = question_rows(labels, tmp_path, *FLAGS)
    row = evaluate(data=labels, predictions=write_rows(tmp_path / "true.jsonl", rows), **SPLIT).rows["frame"]
    for metric in QUERY_METRICS:
        assert row[metric] == pytest.approx(100 * metric.endswith("accuracy"), abs=0.05)

    for each in rows:
        if each["task"] == "ends_within":
            each["answer"] = each["answer"].rpartition(" ")[0] + " 50%"
        if each["question"] == "Has the open phase happened yet?":
            each["answer"] = "No."
    row = evaluate(data=labels, predictions=write_rows(tmp_path / "off.jsonl", rows), **SPLIT).rows["frame"]
    assert (row["ends_within_brier"], row["happened_accuracy"]) == pytest.approx((25, 200 / 3))


def test_a_file_without_a_task_is_not_scored_on_it(labels, tmp_path):
    rows = [row for row in question_rows(labels, tmp_path, *FLAGS) if row["task"] != "pace"]
    scores = evaluate(data=labels, predictions=write_rows(tmp_path / "some.jsonl", rows), **SPLIT).rows
    assert "pace_accuracy" in scores["clock"] and "pace_accuracy" not in scores["frame"]


def test_true_timelines_beat_the_clock_on_the_past(labels):
    rows = evaluate(data=labels, predictions=labels, **SPLIT).rows
    assert rows["online"]["history_accuracy"] > rows["clock"]["history_accuracy"]
    assert rows["online"]["time_spent_mae"] < 0.1 < rows["clock"]["time_spent_mae"]
    assert rows["clock"]["elapsed_mae"] == 0 < rows["constant"]["elapsed_mae"]


def test_the_papers_rules_have_no_queries(labels):
    assert not evaluate(data=labels, labels="paper", **SPLIT).rows["clock"].keys() & set(QUERY_METRICS)


def test_a_track_that_is_not_recognised_has_scores_of_its_own(labels, tmp_path):
    with (labels / "annotations.csv").open("a") as file:
        file.writelines(f"{case},60,120,knife,instrument\n" for case in CASES)
    phases = write_labels(tmp_path / "phases", CASES)
    rows = evaluate(data=labels, predictions=phases, **SPLIT).rows
    assert (
        rows["clock"]["happened_accuracy"]
        == evaluate(data=phases, **SPLIT).rows["clock"]["happened_accuracy"]
    )
    assert "instrument_happened_accuracy" in rows["clock"].keys() - rows["online"].keys()
