import json
import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from surgant.cli.main import main
from surgant.data.splits import load_split
from surgant.inference.checkpoint import load_checkpoint
from surgant.procedures import builtin
from surgant.training.clip import contrastive
from tests import layouts

QUICK = "--max-steps 2 --no-sequence --tuned-blocks 0"


def weights(folder):
    return load_file(folder / "model.safetensors")


def moved(before, after):
    return {name for name, value in before.items() if not torch.equal(value, after[name])}


@pytest.fixture
def trainers(monkeypatch):
    """Collects each contrastive stage's trainer, and does no training."""
    seen = []
    monkeypatch.setattr(contrastive, "train_or_resume", seen.append)
    return seen


def test_only_the_last_blocks_and_the_temperature_ever_move(two_stages, tiny_clip):
    base, first, second = map(weights, (tiny_clip, two_stages / "stages/1", two_stages / "stages/2"))
    free = {name for name in base if ".layers.1." in name or ".layers.2." in name or name == "logit_scale"}
    for changed in (moved(base, first), moved(first, second)):
        assert {name for name in free if "k_proj.bias" not in name} <= changed <= free
    assert not moved(second, weights(two_stages))


def test_stage_two_starts_from_stage_ones_weights(
    command, jigsaws, cholec80, tiny_clip, tmp_path, monkeypatch
):
    starts, train = [], contrastive.train_or_resume

    def watched(trainer):
        starts.append({name: value.clone() for name, value in trainer.model.state_dict().items()})
        train(trainer)

    monkeypatch.setattr(contrastive, "train_or_resume", watched)
    assert main(command(tmp_path, [jigsaws, cholec80], QUICK)) == 0
    assert not moved(starts[0], weights(tiny_clip))
    assert not moved(starts[1], weights(tmp_path / "stages/1"))
    assert moved(*starts)


def test_the_comparison_has_every_system_and_staging_learns(two_stages):
    tables = json.loads((two_stages / "comparison/tables.json").read_bytes())["tables"]
    gestures, phases = tables["stage 1: gesture"], tables["stage 2: phase"]
    controls = {"after 1-gesture", "phase only", "phase only, all epochs"}
    assert {"commonest", "base CLIP", "linear probe", "staged", *controls} <= phases["top-1"].keys()
    assert phases["top-1"]["staged"] > 40 > max(phases["top-1"][name] for name in ("commonest", "base CLIP"))
    assert gestures[f"top-1 of {builtin('jigsaws').tracks['gesture'].names[6]}"]["staged"] is None  # G7
    for table in tables.values():
        assert all(
            table["top-1"][name] <= table["top-3"][name] <= table["top-5"][name] for name in table["top-1"]
        )
    assert len(list((two_stages / "comparison").glob("*.png"))) == 2 * 3
    assert moved(weights(two_stages / "stages/last-only"), weights(two_stages / "stages/last-only-long"))


def test_the_paper_preset_has_the_papers_settings(command, jigsaws, trainers, tmp_path):
    videos = layouts.write_cholec80(tmp_path / "data", range(1, 15))
    assert main(command(tmp_path / "run", [jigsaws, videos], "--preset paper --fps 2 --no-sequence")) == 0
    gestures, phases = (trainer.args for trainer in trainers)
    assert (gestures.num_train_epochs, gestures.per_device_train_batch_size) == (50, 64)
    assert (phases.num_train_epochs, phases.per_device_train_batch_size) == (15, 32)
    assert (phases.learning_rate, phases.lr_scheduler_type, phases.weight_decay) == (5e-5, "constant", 0)
    assert [trainer.train_dataset.draws.balance for trainer in trainers] == ["up", "down"]
    split, checkpoint = load_split(tmp_path / "run/split.json"), load_checkpoint(tmp_path / "run")
    assert (len(split.train), len(split.validation), len(split.test)) == (9, 1, 3)
    assert "improve exposure" in checkpoint.procedure.tracks["phase"].labels[-1].sentences[0]
    assert not checkpoint.recogniser.readout.bias.any()  # the sentences alone decide


def test_the_paper_preset_takes_every_fifth_frame_of_both_cameras(command, jigsaws, trainers, tmp_path):
    assert main(command(tmp_path, [jigsaws], "--preset paper --no-sequence")) == 0
    assert load_checkpoint(tmp_path).sampling.fps == 30 / 5
    drawn = {draw.view for draw in trainers[0].train_dataset.draws}
    assert len(drawn) == 2 * len(load_split(tmp_path / "split.json").train)


def test_an_interrupted_run_ends_with_the_same_weights(command, jigsaws, cholec80, tmp_path, monkeypatch):
    flags, stages = "--max-steps 8 --save-steps 3 --no-sequence", [jigsaws, cholec80]
    assert main(command(tmp_path / "whole", stages, flags)) == 0
    steps, step = [], contrastive.StageTrainer.training_step

    def interrupted(trainer, *arguments):
        steps.append(trainer.state.global_step)
        if len(steps) == 8 + 5:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    monkeypatch.setattr(contrastive.StageTrainer, "training_step", interrupted)
    assert [main(command(tmp_path / "broken", stages, flags)) for _ in range(2)] == [130, 0]
    assert steps == [*range(8), *range(5), *range(3, 8)]
    assert not moved(weights(tmp_path / "whole"), weights(tmp_path / "broken"))


def test_two_processes_give_the_weights_of_one(command, launch, cholec80, tmp_path):
    # Unlike Adam, SGD shows a gradient that is wrong by a factor.
    flags = "--max-steps 6 --optim sgd --learning-rate 0.05 --max-grad-norm 0 --eval-strategy steps"
    one, two = (command(tmp_path / run, [cholec80], f"{flags} --save-steps 6") for run in ("one", "two"))
    assert main(one) == 0
    launch(
        Path(__file__).parents[2] / "train_clip_stages.py", *two[1:], SURGANT_CACHE=str(tmp_path / "cache")
    )
    for part in ("", "recogniser-training/temporal-fold-1/checkpoint-6"):
        torch.testing.assert_close(
            *(weights(tmp_path / run / part) for run in ("one", "two")), atol=1e-4, rtol=0
        )


def test_folds_share_the_earlier_stages_and_one_table(command, jigsaws, cholec80, trainers, tmp_path, capsys):
    assert main(command(tmp_path, [jigsaws, cholec80], f"{QUICK} --cross-validate 2 --compare")) == 0
    assert sum(trainer.args.output_dir.endswith("stages/1") for trainer in trainers) == 1
    table = capsys.readouterr().out
    assert all(f"case video0{number}" in table for number in (1, 2, 3, 4))


def test_the_workflow_learns_from_cases_without_video_too(command, cholec80, trainers, tmp_path):
    data = layouts.write_cholec80(shutil.copytree(cholec80, tmp_path / "data"), (5, 6, 7), video=False)
    assert main(command(tmp_path / "run", [data], f"{QUICK} --validation-cases 3 --test-cases 4")) == 0
    assert load_checkpoint(tmp_path / "run").workflow.usual_surgery.cases == 3 + 3


def test_every_exclusive_track_is_scored_unless_no_training_video_has_it(command, tmp_path):
    data = tmp_path / "data"
    rows = ["case,start,end,label,track", "c,0,3,x,view", "c,3,8,y,view"]
    for number, case in enumerate("abc"):
        layouts.write_video(data / f"{case}.mp4", [0] * 4 + [1] * 4, number)
        for track in ("phase", "hand"):
            rows += [f"{case},0,4,early {track},{track}", f"{case},4,8,late {track},{track}"]
    layouts.write_lines(data / "annotations.csv", rows)
    flags = "--max-steps 2 --train-cases a --validation-cases b --test-cases c --compare"
    assert main(command(tmp_path / "run", [data], flags)) == 0
    assert load_checkpoint(tmp_path / "run").read(data / "c.mp4").online.keys() == {"phase", "hand"}


def test_a_stage_is_an_encoder_for_surgant(two_stages, training_flags, tmp_path):
    stage = two_stages / "stages/1"
    flags = ["--encoder", str(stage), "--recognition-only", "--output-dir", str(tmp_path)]
    assert main(["train", *training_flags, *flags]) == 0
    tower = load_checkpoint(tmp_path).recogniser.vision_tower
    assert not moved(
        {f"vision_model.{name}": value for name, value in tower.state_dict().items()}, weights(stage)
    )


@pytest.mark.parametrize(
    "device", ["--use-cpu true", pytest.param("--use-cpu false", marks=pytest.mark.cuda)]
)
def test_bf16_trains_nearly_as_float32_does(command, cholec80, tiny_clip, tmp_path, device):
    flags = "--max-steps 2 --optim sgd --learning-rate 0.05 --warmup-steps 0"
    for run, precision in (("plain", "--no-sequence"), ("mixed", f"--bf16 {device}")):
        assert main(command(tmp_path / run, [cholec80], f"{flags} {precision}")) == 0
    folders = tiny_clip, tmp_path / "plain", tmp_path / "mixed"
    base, plain, mixed = (torch.cat([value.flatten() for value in weights(one).values()]) for one in folders)
    assert 0 < (mixed - plain).norm() < 0.2 * (plain - base).norm()


def test_the_disk_is_announced_and_checked_before_any_is_used(
    command, cholec80, tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.setenv("SURGANT_CACHE", str(tmp_path / "cache"))
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
        assert main(command(tmp_path / "run", [cholec80], QUICK)) == 2
    assert "Lower --fps" in capsys.readouterr().err
    assert not list(tmp_path.glob("cache/features/*/*.safetensors"))
    with caplog.at_level(logging.INFO, "surgant"):
        assert main(command(tmp_path / "run", [cholec80], f"{QUICK} --fps 20")) == 0
    chunks = [load_file(path)["features"] for path in tmp_path.glob("cache/features/*/*.safetensors")]
    written = sum(
        chunk.nbytes for chunk in chunks if chunk.ndim == 3
    )  # tokens, not the recogniser's features
    assert f"needs {written / 1e6:.1f} MB" in caplog.text


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--trained-blocks 4", "1 to 3 blocks"),
        ("--patch-share 0", "--patch-share must be above 0"),
        ("--fps 0.001", "raise --fps"),
        ("--compare --test-cases none", "needs a test case"),
        ("--resume-from-checkpoint elsewhere", "use --clip"),
    ],
)
def test_bad_flags_get_one_message_and_leave_nothing(command, cholec80, tmp_path, capsys, flags, remedy):
    assert main(command(tmp_path / "run", [cholec80], flags)) == 2
    assert remedy in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_test_case_that_earlier_weights_have_seen_is_refused(
    command, two_stages, cholec80, tmp_path, capsys
):
    assert main(command(tmp_path, [cholec80, cholec80], "--test-cases 1-3")) == 2
    assert main(command(tmp_path, [cholec80], f"--test-cases 1 --clip {two_stages}")) == 2
    assert capsys.readouterr().err.count("was trained or validated on") == 2


def test_a_shallow_bare_clip_trains_and_learns_the_workflow_from_labels_without_video(
    tiny_clip, cholec80, tmp_path
):
    shallow = shutil.copytree(tiny_clip, tmp_path / "shallow")
    (shallow / "preprocessor_config.json").unlink()
    config = json.loads((shallow / "config.json").read_text())
    config["text_config"]["num_hidden_layers"] = 2
    (shallow / "config.json").write_text(json.dumps(config))
    labels = layouts.write_cholec80(tmp_path / "labels", range(5, 9), video=False)
    flags = (
        f"--clip {shallow} --data {labels} --test-cases 4 --output-dir {tmp_path / 'run'} --use-cpu {QUICK}"
    )
    assert main(["train-clip", "--stages", str(cholec80), *flags.split()]) == 0
    checkpoint = load_checkpoint(tmp_path / "run")
    assert checkpoint.record.settings["trained_blocks"] == 2
    assert checkpoint.workflow.usual_surgery.cases >= 6
