import shutil

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModel

from processing_surgant.frames import clip_samples
from surgant.cli.main import main
from surgant.data.read import read_corpus
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.running_case import RunningCase
from surgant.questions import CaseQuestions
from surgant.training.answers import command
from surgant.training.answers.examples import ClipExamples
from surgant.training.answers.states import CaseStates, TrainingScores
from tests.formats.test_format_1 import FOLDER
from tests.recognition.cases import accuracy, fit, make_case, training_cases

QUESTIONS = ["What is the current phase?", "How much longer?"]


@pytest.fixture(scope="module")
def case(trained_run, operations):
    return RunningCase.of(load_checkpoint(trained_run), operations / "synthetic_05.mp4")


def test_an_example_holds_the_states_that_generate_will_see_and_the_forecasts_answers(case, operations):
    model, procedure = case.checkpoint.model, case.checkpoint.procedure
    truth = CaseQuestions(read_corpus([operations]).cases["synthetic_05"], procedure, fps=0.25)
    examples = ClipExamples(
        {"case": truth},
        {"case": case.features},
        procedure,
        num_frames=8,
        budget=0,
        seed=0,
        follow=lambda _, samples: CaseStates(model, procedure, case.online, samples),
        answers_from_state=True,
    )
    states, forecasts = case.states(), case.checkpoint.workflow.forecasts(case.times, case.online)
    from_start = 0
    for sample, clip in zip(truth.samples, map(examples.__getitem__, range(len(examples))), strict=True):
        if clip.states.allclose(states[clip_samples(sample, 8)], atol=1e-3):  # the others are bare clips
            from_start += 1
            said, forecast = dict(zip(truth.tasks, clip.pairs, strict=False)), forecasts[sample]
            assert said["phase"][1] == f"The current phase is {forecast.current['phase'].value}"
            minutes = float(said["surgery_left"][1].split()[-2])
            assert minutes == pytest.approx(forecast.surgery_left.median / 60, rel=0.2, abs=0.1)
    assert 0.7 < from_start / len(examples) < 1


def test_generate_works_out_the_state_that_a_running_case_has(case):
    model, processor, features = case.checkpoint.model, case.checkpoint.processor, case.features[:]
    states, inputs = case.states(), processor(text=QUESTIONS)
    for last in (2, 20, len(features) - 1):
        so_far = features[: last + 1]  # so nothing later can have counted
        assert_close(model.get_case_states(so_far, [last], True)[0], states[last], atol=1e-3, rtol=0)
        said = model.generate(**inputs, video_features=so_far, from_start=True)
        expected = case.checkpoint.answerer.answer(features, [last] * 2, QUESTIONS, states)
        assert processor.decode_answers(said, inputs) == expected


def test_a_clip_is_bare_and_a_longer_video_begins_with_the_operation(case):
    states_of, features = case.checkpoint.model.get_video_states, case.features[:]
    for count, from_start in {8: False, 9: True}.items():
        frames = features[15 : 15 + count]
        assert states_of(None, frames).equal(states_of(None, frames, from_start=from_start))
        assert not states_of(None, frames).allclose(states_of(None, frames, from_start=not from_start))


@pytest.mark.parametrize("flags", [["--no-use-state"], ["--preset", "paper"]])
def test_the_papers_model_reads_features_alone(command_of, tmp_path, flags):
    assert main(command_of("surgant", tmp_path / "run", *flags, "--num-train-epochs", 1)) == 0
    model = AutoModel.from_pretrained(tmp_path / "run")
    assert model.projection.in_features == model.config.feature_size


def test_a_checkpoint_with_no_trained_language_model_says_so(run_of):
    for folder in (run_of("recogniser"), FOLDER / "recognition-only"):
        with pytest.raises(ValueError, match="no trained language model"):
            AutoModel.from_pretrained(folder).generate(input_ids=torch.tensor([[1]]))


def test_cases_without_video_teach_it(command_of, operations, tmp_path, monkeypatch):
    data, taught = shutil.copytree(operations, tmp_path / "data"), set()
    (data / "synthetic_02.mp4").unlink()

    class Watched(TrainingScores):
        def __call__(self, name, features):
            taught.add(name)
            return super().__call__(name, features)

    monkeypatch.setattr(command, "TrainingScores", Watched)
    assert main(command_of("surgant", tmp_path / "run", "--data", data, "--train-cases", "1-2")) == 0
    assert taught == {"synthetic_01", "synthetic_02", "synthetic_04"}
    assert AutoModel.from_pretrained(tmp_path / "run").projection.weight.isfinite().all()


def test_training_states_hold_the_held_out_errors_and_not_the_recognisers_own_scores():
    made = [make_case(0), make_case(1), (make_case(2)[0], None)]
    recogniser, cases = fit(made), training_cases(made)
    assert accuracy(recogniser(video_features=made[0][1])["phase"], made[0][0]) > 0.9
    mistaken = {each: 5 * each.targets.clone() for each in cases.filmed}
    for rows in mistaken.values():
        rows[:, :2] = rows[:, [1, 0]]
    scores = TrainingScores(recogniser, cases.labelled, mistaken, seed=0)
    for case, features in made:
        said = scores(case.name, features)["phase"].argmax(1)
        assert said.tolist() == sorted(said, key=[1, 0, 2].index) and len(np.unique(said)) == 3
