"""What training makes of the machine and of the launcher. A GPU's presence is only pretended."""

import os
import subprocess
import sys
from datetime import timedelta
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import AutoModel, PreTrainedModel, Trainer, TrainingArguments

from surgant.cli.main import main
from surgant.demo import tour
from surgant.inference.encoders import load_encoder
from surgant.inference.loading import best_device
from surgant.training import launcher
from surgant.training.answers.arguments import AnswerArguments
from surgant.training.arguments import parse_arguments
from surgant.training.clip.arguments import ClipArguments

LAUNCH = "python /bin/accelerate launch"


def parsed(flags="", kind=AnswerArguments):
    data = "--stages" if kind is ClipArguments else "--data"
    return parse_arguments(kind, [data, "d", "--output-dir", "o", *flags.split()], "train", {})


@pytest.fixture
def gpus(monkeypatch):
    """Four GPUs with bf16, as far as settling the arguments goes."""

    def set_up(self):
        self._n_gpu, self.distributed_state = 0 if self.use_cpu else 4, None
        return torch.device("cpu" if self.use_cpu else "cuda")

    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda *_: True)
    monkeypatch.setattr("transformers.training_args.is_torch_bf16_gpu_available", lambda: True)
    monkeypatch.setattr(TrainingArguments, "device", property(set_up))


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """Set what `accelerate launch` would: its command line, and the precision that it hands on."""

    def pretend(options, precision):
        process = SimpleNamespace(cmdline=f"{LAUNCH} {options}".split, environ=dict)
        monkeypatch.setattr(launcher.psutil.Process, "parents", lambda self: [process])
        monkeypatch.setattr(launcher, "default_config_file", tmp_path / "config.yaml")
        monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", precision)

    return pretend


@pytest.mark.parametrize("kind", [AnswerArguments, ClipArguments])
@pytest.mark.parametrize(
    ("options", "handed_on", "flags", "expected"),
    [
        ("", "no", "", "bf16"),
        ("--mixed_precision no", "no", "", "no"),
        ("--mixed-precision=no", "no", "", "no"),
        ("--config_file mine.yaml", "no", "", "no"),
        ("--mixed_precision fp16", "fp16", "", "fp16"),
        ("--mixed_precision bf16", "bf16", "", "bf16"),
        ("--mixed_precision no", "no", "--bf16", "bf16"),
        ("--mixed_precision bf16", "bf16", "--fp16", "fp16"),
        ("--mixed_precision bf16", "bf16", "--bf16 false", "no"),
    ],
)
def test_the_precision_is_the_one_that_was_asked_for(
    gpus, launched, kind, options, handed_on, flags, expected
):
    launched(options, handed_on)
    arguments = parsed(flags, kind)
    assert (arguments.mixed_precision, arguments.allows_bf16) == (expected, expected == "bf16")


def test_a_saved_launcher_config_counts_as_asking(gpus, launched, tmp_path):
    launched("", "no")
    (tmp_path / "config.yaml").write_text("mixed_precision: 'no'")
    assert parsed().mixed_precision == "no"


def test_the_real_launchers_default_is_told_from_a_choice(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from surgant.training.launcher import chosen_precision; print(chosen_precision())")
    command = [sys.executable, "-m", "accelerate.commands.launch", script]
    environment = os.environ | {"HF_HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.check_output(command, env=environment, text=True).split() == ["None"]


@pytest.mark.parametrize(
    ("options", "is_lifted"), [("--num_cpu_threads_per_process 1", False), ("train.py --data threads", True)]
)
def test_the_launchers_one_thread_stays_only_if_asked_for(launched, monkeypatch, options, is_lifted):
    launched(options, "no")
    monkeypatch.setattr(torch, "set_num_threads", (counts := []).append)
    parsed("--use-cpu")
    assert bool(counts) == is_lifted


def test_the_device_is_found_as_torch_2_6_allows(gpus, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert best_device() == torch.device("cuda", 1)  # the pretended function, like 2.6's, takes no argument


def test_the_launchers_cpu_flag_keeps_everything_off_the_gpu(gpus, monkeypatch):
    assert (parsed().use_cpu, best_device().type) == (False, "cuda")
    monkeypatch.setenv("ACCELERATE_USE_CPU", "True")
    assert (parsed().use_cpu, parsed().mixed_precision, best_device().type) == (True, "no", "cpu")


def test_one_process_trains_on_one_gpu_with_the_whole_batch(gpus, caplog):
    arguments = parsed(kind=ClipArguments)
    assert (arguments.n_gpu, parsed().n_gpu, arguments.recipe(of_gestures=False).batch_size) == (1, 1, 32)
    assert "accelerate launch" in caplog.text


def test_a_small_run_takes_as_many_steps_on_a_gpu_as_on_a_cpu(gpus):
    demo, clips = " ".join(tour._TRAINING), 200
    assert parsed(demo).batch_size_for(clips) == parsed(f"{demo} --use-cpu").batch_size_for(clips) == 2
    assert parsed().batch_size_for(25_000) == 32
    assert parsed("--per-device-train-batch-size 64").batch_size_for(clips) == 64


@pytest.mark.parametrize(("flags", "seconds"), [("", 86400), ("--ddp-timeout 5", 5)])
def test_processes_wait_long_enough_for_scoring_and_upload(monkeypatch, flags, seconds):
    def init_process_group(timeout=None, **_):
        raise SystemExit(timeout)

    assert parsed(flags).ddp_timeout == seconds  # transformers hands this on for GPUs, and not for CPUs
    ranks = {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    for name, value in (ranks | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "1"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.distributed, "init_process_group", init_process_group)
    AcceleratorState._reset_state(reset_partial_state=True)
    with pytest.raises(SystemExit) as stop:
        parsed(f"{flags} --use-cpu")
    AcceleratorState._reset_state(reset_partial_state=True)
    assert stop.value.code == timedelta(seconds=seconds)


def test_no_model_is_set_to_fetch_kernels(command_of, backbone, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda self, use, *_, **__: asked.append(use))
    for kind in ("surgant", "clip"):
        assert main(command_of(kind, tmp_path / kind)) == 0
    load_encoder(f"{backbone('vit')}/model.safetensors", architecture=backbone("vit"))
    for folder in ("surgant", "clip/recogniser"):
        AutoModel.from_pretrained(tmp_path / folder)
    assert len(asked) > 8 and not any(asked)
    assert "USE_HUB_KERNELS" not in os.environ  # the program's other models are its own business


@pytest.mark.parametrize("kind", ["surgant", "clip"])
def test_every_loader_can_be_sent_to_a_spawned_worker(command_of, tmp_path, monkeypatch, kind):
    sent, get_loader = set(), Trainer._get_dataloader

    def through_pickle(self, *args, **kwargs):
        loader = get_loader(self, *args, **kwargs)
        dataset, collate = ForkingPickler.loads(ForkingPickler.dumps((loader.dataset, loader.collate_fn)))
        index = next(iter(getattr(dataset, "draws", [0])))
        assert_close(collate([dataset[index]]), loader.collate_fn([loader.dataset[index]]), equal_nan=True)
        sent.add(type(dataset).__name__)
        return loader

    monkeypatch.setattr(Trainer, "_get_dataloader", through_pickle)
    assert main(command_of(kind, tmp_path, "--tuned-blocks", 1, "--sequence")) == 0
    assert sent == {"Pictures", "SimulatedCases", {"surgant": "ClipExamples", "clip": "CachedFrames"}[kind]}


def test_a_spawned_worker_trains_the_same_weights(command_of, tmp_path):
    flags = ["--validation-cases", "none", "--lora-dropout", 0]
    assert main(command_of("surgant", tmp_path / "alone", *flags)) == 0
    flags += ["--dataloader-num-workers", 1, "--dataloader-multiprocessing-context", "spawn"]
    assert main(command_of("surgant", tmp_path / "worker", *flags)) == 0
    assert_close(*(load_file(tmp_path / run / "model.safetensors") for run in ("alone", "worker")))
