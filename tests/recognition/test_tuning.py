import json
import logging
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import AutoModel, AutoProcessor, TrainerCallback, pipeline
from transformers.integrations import integration_utils

from benchmarks import look_alike_phases
from modeling_surgant.modeling_recogniser import Recogniser
from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.training.recogniser import cross_fit, fit, temporal
from surgant.training.recogniser.parts import WORK_FOLDER, PartTrainer
from surgant.training.recogniser.pictures import VARIATIONS, ZOOM, augment, draw_pictures
from surgant.training.recogniser.temporal import best_share
from surgant.video import open_video
from tests.hub.payloads import run_snippet
from tests.recognition.cases import make_case, training_cases

SHORT = ["--tuned-blocks", "2", "--sequence", "--max-steps", "6", "--tuning-learning-rate", "1e-3"]


@pytest.fixture(scope="module")
def default_flags(training_flags):
    """The quick flags, with the default tuning and temporal model."""
    at = training_flags.index("--tuned-blocks")
    return [*training_flags[:at], *training_flags[at + 3 :], "--recognition-only"]


@pytest.fixture
def train(default_flags, tmp_path):
    def run(name, *flags, status=0):
        assert (
            main(["train", *default_flags, "--output-dir", str(tmp_path / name), *map(str, flags)]) == status
        )
        return tmp_path / name

    return run


@pytest.fixture(scope="module")
def tuned_run(default_flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned") / "run"
    assert main(["train", *default_flags, *SHORT, "--output-dir", str(folder)]) == 0
    return folder


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_a_recogniser_has_no_language_model_and_loads_by_the_auto_classes(tuned_run, operations, capsys):
    assert type(AutoModel.from_pretrained(tuned_run)) is Recogniser
    assert not [path for path in tuned_run.iterdir() if "token" in path.name or path.is_dir()]
    assert not [name for name in weights(tuned_run) if "language" in name or "fusion" in name]
    run_snippet(tuned_run, operations / "synthetic_05.mp4")
    assert "80% range" in capsys.readouterr().out
    frames = open_video(operations / "synthetic_05.mp4").frames_at(np.arange(0, 62, 4))
    processor = AutoProcessor.from_pretrained(tuned_run)
    forecast = AutoModel.from_pretrained(tuned_run).forecast(**processor(frames), times=np.arange(0, 62, 4))
    asked = pipeline("surgical-anticipation", model=str(tuned_run), trust_remote_code=True)(frames, at=60)
    assert [one["answer"] for one in asked] == [
        one["answer"] for one in processor.describe(forecast).values()
    ]


def test_adding_the_language_model_changes_nothing_in_the_recogniser(default_flags, tmp_path, monkeypatch):
    monkeypatch.setattr(temporal, "best_share", lambda scores: 1)
    with_language = [flag for flag in default_flags if flag != "--recognition-only"]
    state = tmp_path / "whole/checkpoint-3"
    runs = {
        "alone": default_flags,
        "whole": [*with_language, "--save-steps", "3", "--eval-on-start"],
        "carried on": [
            *with_language,
            "--save-steps",
            "3",
            "--resume-from-checkpoint",
            str(state),
            "--seed",
            "1",
        ],
    }
    for name, flags in runs.items():
        assert main(["train", *flags, *SHORT, "--output-dir", str(tmp_path / name)]) == 0
    alone, *others = (load_checkpoint(tmp_path / name).recogniser for name in runs)
    assert alone.temporal and alone.label_head
    for other in others:
        assert_close(other.state_dict(), alone.state_dict(), atol=0, rtol=0)
        assert other.config.workflow == alone.config.workflow


def test_tuning_teaches_the_encoder_the_instruments(train, operations, capsys):
    def scored(run):
        assert main(["evaluate", str(run), "--data", str(operations), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["rows"]["frame"]["instrument_map"]

    frozen = train("frozen", "--tuned-blocks", 0, "--no-sequence")
    tuned = train("tuned", "--tuning-steps", 300, "--tuning-learning-rate", 5e-4, "--no-sequence")
    assert load_checkpoint(tuned).recogniser.config.tuned_blocks == 2  # held-out cases chose it
    assert scored(tuned) > scored(frozen)


@pytest.mark.parametrize("part", ["encoder-fold-2", "encoder", "temporal-fold-2"])
def test_an_interrupted_run_leaves_no_picture_and_ends_with_the_same_weights(
    train, tuned_run, monkeypatch, part
):
    step, kept = PartTrainer.training_step, []

    def interrupted(trainer, *arguments):
        folder = Path(trainer.args.output_dir)
        if folder.name == part and trainer.state.global_step == 5:
            kept.extend(folder.parent.rglob("*.jpg"))
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(PartTrainer, "training_step", interrupted)
        run = train("run", *SHORT, status=130)
    assert bool(kept) == part.startswith("encoder")
    assert not list(run.rglob("*.jpg"))
    assert list(run.glob(f"{WORK_FOLDER}/{part}/checkpoint-4"))
    assert_close(weights(train("run", *SHORT)), weights(tuned_run), atol=0, rtol=0)
    assert not (run / WORK_FOLDER).exists()


def test_two_processes_train_every_part_as_one_does(train, default_flags, launch, tmp_path):
    # Unlike Adam, SGD shows a gradient that is wrong by a factor.
    flags = [*SHORT, "--optim", "sgd", "--max-grad-norm", "0", "--save-steps", "6"]
    one, two = train("one", *flags), tmp_path / "two"
    launch(Path(__file__).parents[2] / "train_surgant.py", *default_flags, *flags, "--output-dir", two)
    states = [path.relative_to(one) for path in one.glob(f"{WORK_FOLDER}/*/checkpoint-6")]
    assert {"encoder-fold-1", "encoder", "temporal-fold-2"} <= {state.parent.name for state in states}
    for state in states:
        assert_close(weights(two / state), weights(one / state), atol=1e-4, rtol=1e-3)


def test_held_out_scores_come_from_weights_that_never_drew_the_case(train, monkeypatch):
    tune, encoded, trained_on, scored = cross_fit.tune, cross_fit._encoded, [], []

    def watched_tune(recogniser, blocks, sampling, store, draws, *others):
        trained_on.append({draw.case.name for draw in draws})
        starts.append(recogniser.label_head.picture.weight.any().item())
        tune(recogniser, blocks, sampling, store, draws, *others)

    def watched_encoded(cases, *others, thinned=True):
        if not thinned:
            scored.append({case.name for case in cases})
            assert scored[-1].isdisjoint(trained_on[-1])
        return encoded(cases, *others, thinned=thinned)

    starts = []
    monkeypatch.setattr(cross_fit, "tune", watched_tune)
    monkeypatch.setattr(cross_fit, "_encoded", watched_encoded)
    run = train("run", *SHORT)
    assert starts == [False, False, True]  # each fold begins afresh, and the last tuning from their mean
    assert set.union(*scored) == trained_on[-1] == {f"synthetic_0{number}" for number in (1, 2, 3, 4)}
    assert load_checkpoint(run).workflow.reliability["phase"].cases == 4


def test_cases_that_the_encoder_has_trained_on_calibrate_nothing(train, tuned_run):
    cases = ["--encoder", tuned_run, "--max-steps", 2, "--test-cases", "none"]
    seen = load_checkpoint(train("seen", *cases))
    assert (seen.workflow.reliability["phase"].cases, seen.recogniser.temporal) == (0, None)
    assert (
        load_checkpoint(train("new", *cases, "--validation-cases", "4-5")).workflow.reliability["phase"].cases
        == 1
    )


def test_tuning_that_harms_held_out_cases_is_dropped(train, caplog):
    with caplog.at_level(logging.INFO, "surgant"):
        ruined = train("ruined", "--tuning-learning-rate", 10, "--tuning-steps", 20, "--no-sequence")
    assert "The encoder stays as it was" in caplog.text
    assert_close(
        weights(ruined), weights(train("frozen", "--tuned-blocks", 0, "--no-sequence")), atol=1e-2, rtol=0
    )
    assert load_checkpoint(ruined).record.settings["tuned_blocks"] == 0


def test_a_few_cases_without_instruments_are_not_tuned_on(backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "tune_encoder", lambda *_: pytest.fail("The encoder was tuned."))
    look_alike_phases.write_operations(tmp_path / "data", look_alike_phases.TEST_CASES + 3)
    found = look_alike_phases.scores(
        tmp_path / "data", backbone("dinov2"), tmp_path / "run", 3, ["--no-sequence"]
    )
    assert found["offline"] > 60


def test_the_temporal_model_learns_phases_that_differ_only_by_their_past(backbone, tmp_path):
    look_alike_phases.write_operations(tmp_path / "data", look_alike_phases.TEST_CASES + 40)

    def scores(cases, *flags):
        out, flags = tmp_path / f"{cases}{len(flags)}", ["--use-cpu", "--tuned-blocks", "0", *flags]
        return look_alike_phases.scores(tmp_path / "data", backbone("dinov2"), out, cases, flags)

    two, five, forty = scores(2, "--no-sequence"), scores(5, "--max-steps", "20"), scores(40)
    without = scores(40, "--no-sequence")
    # The two repairs are a third of the time, so guessing between them scores at most about 85.
    # Online, the workflow model's kinds of case also remember the side.
    assert max(forty["frame"], without["offline"]) < 88
    assert min(forty["online"], forty["offline"]) > 93
    assert two["online"] < five["online"] < forty["online"]


def test_a_share_of_the_temporal_model_must_lower_no_measure():
    assert best_share({0: [[50, 70]], 0.5: [[55, 71]], 1: [[60, 70]]}) == 1
    assert best_share({0: [[50, 70]], 0.5: [[55, 71]], 1: [[90, 69]]}) == 0.5
    assert best_share({0: [[50, 70]], 0.5: [[50, 70]], 1: [[49, 80]]}) == 0
    assert best_share({0: [[50], [50], [50]], 1: [[80], [45], [45]]}) == 0  # one case is luck


def test_every_parts_curve_reaches_the_logger(train, monkeypatch):
    names = set()

    class Logger(TrainerCallback):
        def on_log(self, *arguments, logs, **others):
            names.update(logs)

    monkeypatch.setitem(integration_utils.INTEGRATION_TO_CALLBACK, "tensorboard", Logger)
    train("run", *SHORT, "--report-to", "tensorboard")
    assert {"encoder-fold-1/loss", "encoder/loss", "temporal-fold-1/loss"} <= names


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--tuned-blocks", 3], "has 2 blocks"),
        (["--tuned-blocks", -1], "0 or more"),
        (["--tuning-steps", 0], "--tuned-blocks 0"),
        (["--preset", "paper"], "trains no recogniser"),
        (["--crop", 0, 0, 9999, 10], "does not fit"),
    ],
)
def test_bad_flags_get_one_message_and_leave_nothing(train, capsys, flags, message):
    assert not train("run", *flags, status=2).exists()
    assert message in capsys.readouterr().err


def test_cases_are_drawn_alike_and_rare_labels_more():
    cases = training_cases([make_case(0, seconds=30), make_case(1, seconds=300)])
    short, long = cases.filmed
    long.targets[:100] = torch.nan
    long.targets[200:205, -1] = 1
    draws = draw_pictures(cases.filmed, cases.tracks, 4000, seed=0)
    assert sum(draw.case is short for draw in draws) == pytest.approx(2000, abs=30)
    counts = np.bincount([draw.sample for draw in draws if draw.case is long])
    assert not counts[:100].any()
    assert counts[200:205].mean() > 5 * counts[100:].mean()


def test_augmentation_without_variation_is_the_picture_or_its_mirror_image():
    pictures = torch.randint(1, 256, (2, 12, 12, 3), generator=torch.Generator().manual_seed(0)).byte()
    variations = torch.zeros(2, VARIATIONS)
    variations[:, 0] = 2 * (1 - ZOOM[0]) / (ZOOM[1] - ZOOM[0]) - 1
    variations[1, 2] = -1
    expected = torch.stack([pictures[0], pictures[1].flip(1)]).permute(0, 3, 1, 2) / 255
    assert_close(augment(pictures, variations), expected, atol=1e-4, rtol=0)
