import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from surgant import InputError
from surgant.cli.main import main
from surgant.data.read import read_corpus
from surgant.evaluation import evaluate
from surgant.evaluation.model import Model
from surgant.evaluation.source import Fold
from surgant.evaluation.tables import terminal_text
from surgant.inference.checkpoint import load_checkpoint
from surgant.scoring.targets import Targets
from tests.make_videos import ffmpeg


@pytest.fixture(scope="module")
def result(trained_run, operations):
    return evaluate(trained_run, data=operations, moments=6)


def test_a_run_is_scored_on_its_own_test_cases_with_every_row(result):
    assert list(result.cases) == ["synthetic_05"]
    assert set(result.rows) == {
        *("constant", "clock", "language_model", "frame", "online", "offline"),
        *("language_model_swapped", "online_swapped"),
    }
    assert {"bleu_4", "next_phase_accuracy"} <= set(result.rows["language_model"])
    assert result.rows["frame"]["phase_top3"] >= result.rows["frame"]["phase_accuracy"]


def test_each_systems_own_scores_give_its_average_precision(result, trained_run, operations):
    corpus = read_corpus(operations)
    case, names = corpus.cases["synthetic_05"], corpus.procedure.tracks["instrument"].names
    reading = load_checkpoint(trained_run).read(case.parts)
    present = case.tracks["instrument"].presence(reading.times, names)
    used = present.any(0)
    for system in ("frame", "online", "offline"):
        scores = np.nan_to_num(getattr(reading, system)["instrument"], nan=-1e9)
        expected = 100 * average_precision_score(present[:, used], scores[:, used])
        row = result.rows[system]
        assert (row["instrument_map"], row["instrument_map_pooled"]) == pytest.approx((expected, expected))
    assert result.differences("online", "online_swapped")["instrument_map"].value > 0


def test_the_control_shows_that_the_video_is_used(result):
    assert result.differences("online", "online_swapped")["phase_accuracy"].value > 0


def test_the_language_model_is_compared_at_its_own_moments(result):
    assert "asked at 6 evenly spaced moments" in terminal_text(result)
    at_six = {system: row["phase_accuracy"] for system, row in result.selection.rows.items()}
    assert all(round(score * 6 / 100, 6).is_integer() for score in at_six.values())
    difference = result.differences("language_model", "clock")["phase_accuracy"].value
    assert difference == pytest.approx(at_six["language_model"] - at_six["clock"])


def test_skipping_the_language_model_changes_no_other_row(result, trained_run, operations):
    rows = evaluate(trained_run, data=operations, moments=0).rows
    assert rows == {system: row for system, row in result.rows.items() if "language" not in system}


def test_skipping_the_control_changes_no_other_row(result, trained_run, operations):
    rows = evaluate(trained_run, data=operations, moments=0, control=False).rows
    assert rows == {name: result.rows[name] for name in ("constant", "clock", "frame", "online", "offline")}


def test_junk_references_change_no_generated_answer(trained_run, operations):
    corpus = read_corpus(operations)
    targets = Targets(corpus.cases["synthetic_05"], corpus.procedure, fps=0.25, rules="default", share=0)

    def generated():
        respond = Model(trained_run, generates=True).predictor(corpus, 0, Fold(("synthetic_05",), ()))
        return {task: predicted.sentences for task, predicted in respond(targets)["language_model"].items()}

    before = generated()
    for task, target in targets.tasks.items():
        junk = ["junk"] * len(target.truth)
        truth = [99.0] * len(junk) if task.endswith("_left") else junk
        targets.tasks[task] = replace(target, truth=truth, references=junk)
    assert generated() == before
    assert sum(map(bool, before["next_phase"])) == 5


def test_each_cannot_tell_is_an_error(trained_run, operations, monkeypatch):
    checkpoint = load_checkpoint(trained_run)
    checkpoint.recogniser.out_of_domain.threshold.fill_(-1)
    rows = evaluate(checkpoint, data=operations, moments=0).rows
    for system in ("frame", "online"):
        assert (rows[system]["phase_accuracy"], rows[system]["phase_unparsed"]) == (0, 100)


def test_a_training_case_is_refused_under_any_name(trained_run, operations, tmp_path):
    published = shutil.copytree(trained_run, tmp_path / "model", ignore=shutil.ignore_patterns("split.json"))
    data = shutil.copytree(operations, tmp_path / "data")
    for video in data.glob("synthetic_02.*"):
        video.rename(video.with_stem("new"))
    labels = data / "annotations.csv"
    labels.write_text(labels.read_text().replace("synthetic_02", "new"))
    with pytest.raises(InputError, match="trained or validated on new"):
        evaluate(published, data=data, test_cases="new")


def test_a_training_video_is_refused_when_encoded_again_with_other_labels(trained_run, operations, tmp_path):
    published = shutil.copytree(trained_run, tmp_path / "model", ignore=shutil.ignore_patterns("split.json"))
    (data := tmp_path / "data").mkdir()
    (data / "annotations.csv").write_text("case,track,start,label\nnew,phase,0,dissection\n")
    ffmpeg("-i", operations / "synthetic_02.mp4", "-vf scale=240:-2 -c:v mpeg4 -q:v 6", data / "new.avi")
    with pytest.raises(InputError, match="trained or validated on new"):
        evaluate(published, data=data, moments=0)
    ffmpeg("-i", operations / "synthetic_05.mp4", "-vf scale=240:-2 -c:v mpeg4 -q:v 6", data / "new.avi")
    assert list(evaluate(published, data=data, moments=0).cases) == ["new"]


def test_one_model_cannot_be_cross_validated(trained_run, operations):
    with pytest.raises(InputError, match="Train with --cross-validate"):
        evaluate(trained_run, data=operations, cross_validate="case")


@pytest.fixture(scope="module")
def folds(backbone, operations, tmp_path_factory):
    folder = tmp_path_factory.mktemp("folds") / "run"
    flags = ["--data", operations, "--fps", 0.25, "--max-pairs", 20, "--validation-pairs", 10, "--use-cpu"]
    flags += ["--encoder", backbone("dinov2"), "--language-model", backbone("gpt2"), "--cross-validate", 2]
    assert main(["train", *map(str, flags), "--output-dir", str(folder)]) == 0
    return folder


def test_a_cross_validation_run_pools_its_folds(folds, operations):
    pooled = evaluate(folds, data=operations, moments=0)
    assert len(pooled.cases) == 5
    second = evaluate(folds / "fold-2", data=operations, moments=0)
    assert second.cases == {name: pooled.cases[name] for name in pooled.folds[1].test}
