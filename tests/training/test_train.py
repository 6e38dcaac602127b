import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import Trainer, TrainingArguments

from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant import SurgAntProcessor
from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.training import finish
from surgant.training.answers.arguments import PAPER, AnswerArguments
from surgant.training.answers.trainer import AnswerTrainer
from surgant.training.arguments import parse_arguments
from tests.disk import contents


@pytest.fixture
def train(training_flags, tmp_path):
    def run(name, *flags, status=0):
        assert (
            main(["train", *training_flags, "--output-dir", str(tmp_path / name), *map(str, flags)]) == status
        )
        return tmp_path / name

    return run


def weights(folder):
    return load_file(folder / "model.safetensors")


def interrupt_at(monkeypatch, step):
    def training_step(self, *args):
        if self.state.global_step == step:
            raise KeyboardInterrupt
        return super(AnswerTrainer, self).training_step(*args)

    monkeypatch.setattr(AnswerTrainer, "training_step", training_step)


def test_the_output_folder_is_the_whole_checkpoint(trained_run):
    names = {path.name for path in trained_run.iterdir()}
    assert {"model.safetensors", "modeling_surgant.py", "processor_config.json", "procedure.yaml"} <= names
    assert not [name for name in names if name.startswith("checkpoint-") or name.endswith(".bin")]
    checkpoint = load_checkpoint(trained_run)
    assert (checkpoint.split.validation, checkpoint.split.test) == (("synthetic_04",), ("synthetic_05",))
    assert checkpoint.sampling.fps == 0.25
    assert checkpoint.record.settings["validation_loss"] < 3  # a guess among 500 tokens scores over 6


def test_a_saved_state_has_the_names_that_resuming_reads(train):
    state = train("run", "--max-steps", 1, "--save-steps", 1) / "checkpoint-1"
    report = SurgAntModel.from_pretrained(state).load_state_dict(weights(state), strict=False)
    assert (report.unexpected_keys, report.missing_keys) == ([], ["language_model.lm_head.weight"])


def test_backbones_do_not_move(trained_run, backbone):
    saved = weights(trained_run)
    for name, weight in weights(Path(backbone("gpt2"))).items():
        module, _, kind = f"language_model.{name}".rpartition(".")
        assert torch.equal(saved.get(f"{module}.base_layer.{kind}", saved.get(f"{module}.{kind}")), weight)
    assert all(weight.any() for name, weight in saved.items() if "lora_B" in name)


def test_an_interrupted_run_ends_with_exactly_the_same_weights(train, monkeypatch, capsys):
    flags = ["--max-steps", 10, "--language-model-dropout"]
    whole = train("whole", *flags)
    with monkeypatch.context() as patch:
        interrupt_at(patch, 5)
        cut = train("cut", *flags, status=130)
    (cut / "checkpoint-6").mkdir()  # as a kill in the middle of saving leaves it
    (cut / "checkpoint-6" / "trainer_state.json").write_text('{"global')
    before = contents(cut)
    train("cut", *flags, "--learning-rate", 0.1, status=2)
    assert "differs in learning_rate" in capsys.readouterr().err
    assert contents(cut) == before
    train("cut", *flags)
    assert "checkpoint-4" in capsys.readouterr().err
    assert_close(weights(cut), weights(whole), rtol=0, atol=0)


@pytest.mark.parametrize("strategy", ["steps", "best"])
def test_the_best_state_is_kept_and_not_the_last(train, monkeypatch, strategy):
    losses, evaluate = iter([3.0, 1.0, 2.0]), AnswerTrainer.evaluate
    monkeypatch.setattr(
        AnswerTrainer, "evaluate", lambda self, **_: evaluate(self) | {"eval_loss": next(losses)}
    )
    run = train("run", "--max-steps", 6, "--save-steps", 2, "--save-strategy", strategy)
    final, name = weights(run), "projection.weight"
    assert torch.equal(final[name], weights(run / "checkpoint-4")[name])
    assert not torch.equal(final[name], weights(run / "checkpoint-2")[name])


SGD = [
    "--optim",
    "sgd",
    "--learning-rate",
    "0.1",
    "--max-steps",
    "3",
    "--warmup-steps",
    "0",
    "--lora-dropout",
    "0",
]


def test_accumulation_equals_a_larger_batch(train):
    large = train("large", *SGD, "--per-device-train-batch-size", 4, "--max-grad-norm", 0)
    accumulated = train("accumulated", *SGD, "--gradient-accumulation-steps", 2, "--max-grad-norm", 0)
    assert_close(weights(accumulated), weights(large), atol=1e-5, rtol=1e-4)


def test_two_processes_get_the_same_weights_and_scores_as_one(train, training_flags, tmp_path, launch):
    flags = [*SGD, "--train-cases", "1-2", "--test-cases", "3,5", "--score-test-cases"]
    single = train("single", *flags, "--per-device-train-batch-size", 4)
    script = Path(__file__).parents[2] / "train_surgant.py"
    launch(
        script,
        *training_flags,
        *flags,
        "--output-dir",
        tmp_path / "two",
        SURGANT_CACHE=str(tmp_path / "cold"),
    )
    assert_close(weights(tmp_path / "two"), weights(single), atol=1e-4, rtol=1e-3)
    scores, expected = (load_checkpoint(run).record.scores for run in (tmp_path / "two", single))
    for system in ("clock", "online", "offline"):
        assert scores[system] == pytest.approx(expected[system], abs=0.01)


@pytest.mark.parametrize(("encoder", "language_model"), [("vit", "qwen3"), ("clip", "mistral")])
def test_other_backbones_and_clip_lengths_train(train, backbone, encoder, language_model):
    flags = ["--encoder", backbone(encoder), "--language-model", backbone(language_model), "--num-frames", 3]
    model = SurgAntModel.from_pretrained(train("run", *flags, "--label-smoothing-factor", 0.1))
    assert (model.config.text_config.model_type, model.config.num_frames) == (language_model, 3)
    assert all(weight.any() for name, weight in model.named_parameters() if "lora_B" in name)


def test_the_paper_preset_has_the_papers_settings_and_yields_to_flags():
    flags = ["--data", "d", "--output-dir", "o", "--preset", "paper"]
    paper = parse_arguments(AnswerArguments, flags, "train", PAPER)
    assert (paper.num_train_epochs, paper.learning_rate, paper.lora_rate_factor) == (60, 2e-5, 1)
    assert (paper.max_pairs, paper.num_frames, paper.fps, paper.labels) == (0, 8, 1, "paper")
    assert (
        parse_arguments(AnswerArguments, [*flags, "--num_train_epochs", "2"], "train", PAPER).num_train_epochs
        == 2
    )


def test_the_paper_preset_leaves_the_language_model_alone(train, operations, capsys):
    run = train("run", "--preset", "paper", "--num-train-epochs", 1, "--max-pairs", 16)
    assert (
        json.loads((run / "training_record.json").read_text())["settings"]["per_device_train_batch_size"] == 4
    )
    assert main(["ask", str(run), str(operations / "synthetic_05.mp4"), "--at", "40", "--json"]) == 0
    assert {answer["source"] for answer in json.loads(capsys.readouterr().out)} == {"language_model"}


def test_cross_validation_trains_a_model_for_each_fold(training_flags, tmp_path):
    named = training_flags.index("--train-cases")
    flags = [
        *training_flags[:named],
        *training_flags[named + 6 :],
        "--cross-validate",
        "2",
        "--recognition-only",
    ]
    assert main(["train", *flags, "--output-dir", str(tmp_path / "run")]) == 0
    first, second = (load_checkpoint(tmp_path / "run" / f"fold-{number}") for number in (1, 2))
    assert sorted(first.split.test + second.split.test) == [f"synthetic_0{number}" for number in range(1, 6)]
    assert first.answerer is None


def test_a_folder_that_holds_anything_else_is_left_untouched(train, trained_run, tmp_path, capsys):
    shutil.copytree(trained_run, tmp_path / "finished")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "config.json").write_text("mine")
    before = contents(tmp_path)
    for name, message in {"finished": "a finished run", "notes": "other files"}.items():
        train(name, status=2)
        assert message in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--language-model", "no such/model!"], "cannot be loaded"),
        (["--test-cases", "3-5"], "both hold"),
        (["--push-to-hub", "--hub-model-id", "no good"], "no good"),
        (["--fps", "0"], "sampling rate"),
        (["--crop", "0", "0", "9999", "10"], "does not fit"),
        (["--per-device-train-batch-size", "0"], "batch"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_no_folder(train, capsys, flags, message):
    assert not train("run", *flags, status=2).exists()
    assert message in capsys.readouterr().err


def test_a_damaged_video_is_named_before_training(train, operations, tmp_path, capsys):
    data = shutil.copytree(operations, tmp_path / "data")
    (data / "synthetic_02.mp4").write_bytes(b"")
    assert not train("run", "--data", data, status=2).exists()
    assert "synthetic_02.mp4" in capsys.readouterr().err


def test_a_run_that_is_stopped_while_scoring_has_a_card_and_can_be_finished(train, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(finish, "evaluate", interrupt)
        run = train("run", "--score-test-cases", status=130)
    assert "not a medical device" in (run / "README.md").read_text("utf-8")
    before = {name: weight.clone() for name, weight in weights(run).items()}
    assert_close(weights(train("run")), before, rtol=0, atol=0)


def test_a_saved_state_remembers_its_cases(train, operations, capsys):
    state = train("first", "--max-steps", 2, "--save-steps", 1) / "checkpoint-1"
    assert main(["evaluate", str(state), "--data", str(operations), "--test-cases", "1"]) == 2
    train("second", "--resume-from-checkpoint", state, "--train-cases", "2-3", "--test-cases", 1, status=2)
    assert capsys.readouterr().err.count("was trained or validated on synthetic_01") == 2


def test_a_run_that_diverges_is_not_called_finished(train, capsys):
    run = train("run", "--learning-rate", 1e30, "--eval-strategy", "no", status=2)
    assert "diverged" in capsys.readouterr().err
    assert not (run / "model.safetensors").exists()


def test_flags_that_failed_before_any_training_can_be_corrected(train, capsys):
    train("run", "--report-to", "no such logger", status=2)
    assert "no such logger" in capsys.readouterr().err
    assert (train("run", "--max-steps", 1) / "model.safetensors").exists()


def test_a_stock_trainer_fine_tunes_a_checkpoint_which_keeps_its_record(trained_run, tmp_path):
    model, processor = (
        SurgAntModel.from_pretrained(trained_run),
        SurgAntProcessor.from_pretrained(trained_run),
    )
    examples = [{"text": "Why?", "answers": "Because"}] * 2

    def collate(batch):
        return processor(
            torch.zeros(2, 8, 8, 3).byte(), **{key: [one[key] for one in batch] for key in batch[0]}
        )

    arguments = TrainingArguments(
        tmp_path, max_steps=2, learning_rate=0.01, remove_unused_columns=False, use_cpu=True
    )
    trainer = Trainer(model, arguments, collate, examples, examples, processing_class=processor)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before
    trainer.save_model(tmp_path / "further")
    assert load_checkpoint(tmp_path / "further").trained_on == load_checkpoint(trained_run).trained_on
    assert "changed after this card" in (tmp_path / "further" / "README.md").read_text("utf-8")


def test_help_imports_nothing_heavy():
    script = "from surgant.cli.main import _parser; import sys; _parser(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "surgant.cli.commands.ask" in imported
    assert not {"torch", "transformers", "numpy"} & set(imported)
