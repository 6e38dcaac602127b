import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from surgant import InputError
from surgant.cli.main import main
from surgant.evaluation import evaluate, predicted_timelines
from tests.evaluation.folders import CASES, question_rows, write_labels, write_rows
from tests.layouts import write_endovis, write_pitvis_change_points
from tests.own_cases.files import write_table, write_video

FPS = 0.1


@pytest.fixture
def rows(data, tmp_path):
    return question_rows(data, tmp_path, "--test-cases", "3,4", "--fps", str(FPS))


def test_the_predicted_cases_are_scored_and_kept_out_of_fitting(data, tmp_path):
    result = evaluate(data=data, predictions=write_labels(tmp_path / "p", {"a4": CASES["a4"]}), fps=FPS)
    assert [(fold.test, fold.fit) for fold in result.folds] == [(("a4",), ("a1", "a2", "a3"))]
    assert list(result.rows) == ["constant", "clock", "frame", "online", "offline"]
    assert {score for name, score in result.rows["frame"].items() if "unparsed" not in name} == {100}
    assert result.rows["offline"]["phase_accuracy"] > 95
    assert {"next_phase_accuracy", "phase_left_mae", "surgery_left_coverage"} <= set(result.rows["online"])
    assert "surgery_left_mae" not in result.rows["offline"]


def test_time_without_a_prediction_counts_as_wrong(data, tmp_path):
    predictions = write_labels(tmp_path / "p", {"a4": {"open": 2, "cut": 4}})
    rows = evaluate(data=data, predictions=predictions, fps=FPS).rows
    assert (rows["frame"]["phase_accuracy"], rows["frame"]["unparsed"]) == (75, 25)
    assert rows["online"]["phase_unparsed"] == 25


def test_a_test_case_without_predictions_is_refused(data, tmp_path):
    predictions = write_labels(tmp_path / "p", {"a4": CASES["a4"]})
    with pytest.raises(InputError, match="cannot be scored on a3"):
        evaluate(data=data, predictions=predictions, test_cases="3,4")
    with pytest.raises(InputError, match="predictions for b4"):
        evaluate(data=data, predictions=write_labels(tmp_path / "q", {"b4": CASES["a4"]}))


@pytest.mark.parametrize(
    ("choice", "calibrates"),
    [
        ({}, False),
        ({"test_cases": "4"}, False),  # the recogniser has probably trained on the others
        ({"test_cases": "4", "train_cases": "1-3"}, False),
        ({"test_cases": "4", "validation_cases": "3"}, True),
        ({"cross_validate": "2"}, True),  # every case is scored, and so is new to it
    ],
)
def test_only_cases_that_are_new_to_the_recogniser_calibrate(data, monkeypatch, choice, calibrates):
    fitted, calibrated = [], []
    fit = predicted_timelines.fit_workflow

    def spy_fit(procedure, cases):
        fitted.append({case.name for case in cases})
        return fit(procedure, cases)

    def spy_calibrate(workflow, readings):
        calibrated.append({case.name for case, *_ in readings})
        return workflow

    monkeypatch.setattr(predicted_timelines, "fit_workflow", spy_fit)
    monkeypatch.setattr(predicted_timelines, "calibrate_workflow", spy_calibrate)
    result = evaluate(data=data, predictions=data, fps=FPS, **choice)
    assert list(result.cases) == (["a4"] if "test_cases" in choice else list(CASES))
    assert any(calibrated) == calibrates
    for fold, fit_cases, calibration in zip(result.folds, fitted, calibrated, strict=True):
        assert calibration | fit_cases == set(CASES) - set(fold.test)
        assert "validation_cases" not in choice or calibration == {"a3"}


def test_predicted_steps_give_phases_through_the_workflow(tmp_path):
    data = write_pitvis_change_points(tmp_path / "pitvis")
    steps = write_labels(tmp_path / "p", {"video_02": {"nasal corridor creation": 1}}, "step")
    rows = evaluate(data=data, predictions=steps).rows
    assert rows["online"]["phase_unparsed"] == 0 < rows["online"]["phase_accuracy"]
    assert rows["online"]["phase_accuracy"] == rows["frame"]["phase_accuracy"]
    assert "instrument_accuracy" in rows["clock"].keys() - rows["online"].keys()


def test_two_systems_are_compared_case_by_case(data, tmp_path):
    right = write_labels(tmp_path / "right", {name: CASES[name] for name in ("a3", "a4")})
    wrong = write_labels(tmp_path / "wrong", {"a3": {"cut": 10}, "a4": {"cut": 8}})
    result = evaluate(data=data, predictions=[right, wrong], fps=FPS)
    assert result.differences("frame", "frame_2")["phase_accuracy"] == (37.5, None, {"a3": 50, "a4": 25})


@pytest.mark.parametrize("labels", ["default", "paper"])
def test_the_reference_answers_score_perfectly_on_the_files_own_test_cases(data, tmp_path, labels):
    rows = question_rows(data, tmp_path, "--test-cases", "3,4", "--fps", str(FPS), "--labels", labels)
    rows = [row | {"split": row["split"].upper(), "task": f" {row['task']}"} for row in rows]
    parquet.write_table(pa.Table.from_pylist(rows[::-1]), tmp_path / "answers.parquet")
    result = evaluate(data=data, predictions=tmp_path / "answers.parquet", fps=FPS, labels=labels)
    assert list(result.cases) == ["a3", "a4"]
    row = result.rows["frame"]
    assert [row[name] for name in ("next_phase_accuracy", "bleu_4", "rouge_l")] == pytest.approx([100] * 3)
    assert row["surgery_left_mae"] == row["unparsed"] == 0


def test_missing_and_unparsable_answers_are_wrong_and_withhold_the_mae(data, tmp_path, rows, caplog):
    rows = [row for row in rows if row["case"] == "a4" and (row["task"] != "phase" or row["time"] >= 120)]
    next(row for row in rows if row["task"] == "phase_left")["answer"] = "Not long"
    result = evaluate(data=data, predictions=write_rows(tmp_path / "answers.jsonl", rows), fps=FPS)
    row = result.rows["frame"]
    assert (row["phase_accuracy"], row["phase_unparsed"], row["surgery_left_mae"]) == (75, 25, 0)
    assert "phase_left_mae" not in row
    assert "lacks 12 answers about a4" in caplog.text
    assert result.withheld == [("frame", "phase_left_mae")]


def test_written_answers_are_matched_by_their_question(tmp_path):
    data = write_endovis(tmp_path / "endovis")
    answers = write_rows(tmp_path / "answers.jsonl", question_rows(data, tmp_path)[::-1])
    assert evaluate(data=data, predictions=answers).rows["frame"]["exact_match"] == 100


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: [*rows, rows[-1] | {"answer": "other"}], "twice"),
        (lambda rows: [{k: v for k, v in row.items() if k != "answer"} for row in rows], "column `answer`"),
        (lambda rows: [row | {"time": "0:10"} for row in rows], "in seconds"),
        (lambda rows: [], "cannot be read"),
    ],
)
def test_a_damaged_answer_file_is_named(data, tmp_path, rows, damage, message):
    with pytest.raises(InputError, match=f"answers.jsonl.*{message}"):
        evaluate(data=data, predictions=write_rows(tmp_path / "answers.jsonl", damage(rows)), fps=FPS)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("annotations.csv", "case,start,end,label\nA_04.mp4,0,120,OPEN\nA_04.mp4,120,480,cut"),
        ("annotations.csv", "case,start,label\nA4,0,open\nA4,2:00,cut"),
        ("A 4.csv", "start,end,label\n0,120,open\n120,480,cut"),
    ],
)
def test_predictions_borrow_the_names_and_lengths_of_their_cases(data, tmp_path, file, text):
    (tmp_path / file).write_text(text)
    result = evaluate(data=data, predictions=tmp_path / file, fps=FPS, test_cases="A 4")
    assert result.cases["a4"]["frame"]["phase_accuracy"] == 100


def test_an_answer_file_may_respell_its_cases_and_lie_alone_in_a_folder(data, tmp_path, rows):
    (folder := tmp_path / "answers").mkdir()
    write_rows(folder / "answers.jsonl", [row | {"case": row["case"].replace("a", "A_0")} for row in rows])
    result = evaluate(data=data, predictions=folder, fps=FPS)
    assert (list(result.cases), result.rows["frame"]["exact_match"]) == (["a3", "a4"], 100)


def test_the_questions_are_trimmed_to_the_video_as_the_targets_are(tmp_path, caplog):
    data = write_labels(tmp_path / "data", {"a": {"open": 0.2}, "b": {"cut": 0.2}})
    write_video(data / "a.mp4", 8)
    answers = write_rows(tmp_path / "answers.jsonl", question_rows(data, tmp_path, "--test-cases", "a"))
    assert evaluate(data=data, predictions=answers).rows["frame"]["exact_match"] == 100
    (data / "a.mp4").write_text("damaged")
    assert max(row["time"] for row in question_rows(data, data) if row["case"] == "a") == 11
    assert "follow the labels alone" in caplog.text


def test_the_command_scores_the_predicted_column_at_its_own_rate(data, tmp_path, capsys):
    rows = [
        (frame, "open" if frame < 840 else "cut", "open" if frame < 600 else "cut") for frame in range(2400)
    ]
    log = write_table(tmp_path / "a4.csv", [("frame", "prediction", "label"), *rows])
    command = ["evaluate", "--data", str(data), "--predictions", str(log), "--json", "--label-fps"]
    assert main([*command, "5"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"]["frame"]["phase_accuracy"] == pytest.approx(90)
    assert main([*command, "25"]) == 2 and "--label-fps 5 would fit" in capsys.readouterr().err
