"""The folders in `1` were trained on drawn operations by release 0.1.0, which also wrote expected.json."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from transformers import pipeline

from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.live import Watcher
from surgant.inference.pipeline import AnticipationPipeline
from surgant.inference.running_case import RunningCase

FOLDER = Path(__file__).with_name("1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
FRAMES = np.load(FOLDER / "frames.npz")["frames"]
FREE_QUESTIONS = ["which phase follows this one", "Is it raining?"]  # the last two of the expected answers


def answers(ask):
    return [one["answer"] for one in ask(FRAMES[:20], at=76)]


@pytest.mark.parametrize("kind", EXPECTED)
def test_the_scores_are_the_releases(kind):
    case = RunningCase.of(load_checkpoint(FOLDER / kind, "cpu"), FRAMES)
    for mode in ("online", "offline"):
        scores, expected = getattr(case, mode), EXPECTED[kind][mode]
        assert scores.keys() == expected.keys()
        for track, rows in expected.items():
            np.testing.assert_allclose(scores[track], rows, atol=0.01)


@pytest.mark.parametrize("kind", EXPECTED)
def test_the_answers_are_the_releases(kind):
    assert answers(AnticipationPipeline.load(FOLDER / kind)) == EXPECTED[kind]["answers"][:-2]
    *_, last = map(Watcher(FOLDER / kind).update, FRAMES[:20])
    assert [one["answer"] for one in last["answers"].values()] == EXPECTED[kind]["answers"][:-2]


@pytest.mark.parametrize("kind", EXPECTED)
def test_every_kind_understands_the_same_words_alike(kind, sentence_encoder):
    questions = [*FREE_QUESTIONS, "has the clipping been done yet", "when will the hook be needed"]
    following, refused, *about_labels = AnticipationPipeline.load(FOLDER / kind)(
        FRAMES[:20], questions, at=76
    )
    assert following["answer"] == EXPECTED[kind]["answers"][1]
    assert refused["task"] is None
    assert [(one["task"], one["label"]) for one in about_labels] == [
        ("happened", "clipping"),
        ("time_until", "hook"),
    ]


def test_the_language_model_says_what_it_said():
    checkpoint = load_checkpoint(FOLDER / "surgant", "cpu")
    features = RunningCase.of(checkpoint, FRAMES).features
    said = checkpoint.answerer.answer(features, [10, 25], ["What is the next phase?", "How much longer?"])
    assert said == EXPECTED["surgant"]["generated"]


@pytest.mark.parametrize("kind", ["surgant", "recognition-only"])
def test_an_export_is_in_the_new_format_with_the_same_answers(kind, tmp_path):
    assert main(["export", str(FOLDER / kind), "--out", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "config.json").read_text())["format_version"] == 2
    assert answers(AnticipationPipeline.load(tmp_path)) == EXPECTED[kind]["answers"][:-2]


@pytest.mark.parametrize("kind", ["surgant", "recognition-only"])
def test_the_transformers_pipeline_opens_it(kind, tmp_path):
    folder = shutil.copytree(FOLDER / kind, tmp_path / kind)
    shutil.copy(Path(__file__).parents[2] / "surgant/inference/pipeline_surgant.py", folder)
    ask = pipeline("surgical-anticipation", model=str(folder), trust_remote_code=True)
    assert answers(ask) == EXPECTED[kind]["answers"][:-2]
