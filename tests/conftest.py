import functools
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Tiny models gain nothing from threads, and parallel workers would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SURGANT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real datasets, for tests marked `real_data`."""
    return Path(os.environ["SURGANT_DATA"])


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """Return the folder of a tiny encoder or language model, by kind."""
    from tests import tiny

    @functools.cache
    def folder(kind):
        path = tmp_path_factory.mktemp(kind)
        (tiny.write_encoder if kind in tiny.ENCODERS else tiny.write_language_model)(kind, path)
        return str(path)

    return folder


@pytest.fixture(scope="session")
def operations(tmp_path_factory):
    """Five short synthetic operations, synthetic_01 to synthetic_05, with a frame every 4 s."""
    from surgant.demo.operations import write_operations

    folder = tmp_path_factory.mktemp("operations")
    write_operations(folder, 5, pace=0.3)
    return folder


@pytest.fixture(scope="session")
def training_flags(backbone, operations):
    """Flags for a quick run: cases 1-3 train, 4 validates and 5 tests. Later flags override them."""
    split = ["--train-cases", "1-3", "--validation-cases", "4", "--test-cases", "5"]
    models = ["--encoder", backbone("dinov2"), "--language-model", backbone("gpt2")]
    quick = [
        "--max-pairs",
        "100",
        "--use-cpu",
        "--no-score-test-cases",
        "--tuned-blocks",
        "0",
        "--no-sequence",
    ]
    return ["--data", str(operations), "--fps", "0.25", *quick, *split, *models]


@pytest.fixture(scope="session")
def trained_run(training_flags, tmp_path_factory):
    """A finished checkpoint whose language model has learnt the answers' templates. Do not write to it."""
    from surgant.cli.main import main

    folder = tmp_path_factory.mktemp("trained") / "run"
    longer = [
        "--score-test-cases",
        "--max-pairs",
        "3000",
        "--validation-pairs",
        "50",
        "--learning-rate",
        "0.01",
        "--lora-rate-factor",
        "1",
    ]
    assert main(["train", *training_flags, *longer, "--output-dir", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def command_of(training_flags, operations, tmp_path_factory):
    """Return a short command that trains a `surgant`, a `recogniser` or a staged `clip` into a folder."""
    from tests.clip.tiny_clip import write_clip

    clip = ["--stages", operations, "--clip", write_clip(tmp_path_factory.mktemp("base")), "--fps", 0.25]
    clip.append("--no-sequence")
    commands = {
        "surgant": ["train", *training_flags],
        "recogniser": ["train", *training_flags, "--recognition-only"],
        "clip": ["train-clip", *clip, "--use-cpu", "--no-score-test-cases", "--tuned-blocks", 0],
    }
    short = "--train-cases 1 --validation-cases 4 --test-cases 5 --max-steps 2 --tuning-batch-size 4"
    return lambda kind, folder, *flags: [
        str(word) for word in (*commands[kind], *short.split(), "--output-dir", folder, *flags)
    ]


@pytest.fixture(scope="session")
def run_of(command_of, tmp_path_factory):
    """Return the folder that `command_of` trains, by kind. Do not write to it."""
    from surgant.cli.main import main

    @functools.cache
    def folder(kind):
        path = tmp_path_factory.mktemp("run") / kind
        assert main(command_of(kind, path)) == 0
        return path

    return folder


@pytest.fixture
def launch():
    """Run a script, or `-m module`, in two CPU processes under `accelerate launch`. Returns its stdout."""

    def run(*arguments, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        # accelerate starts local processes only in its multi-GPU mode; with no GPU visible they use the CPU.
        command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
        command += ["--main_process_port", str(port), *map(str, arguments)]
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""} | environment
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def hub(monkeypatch, tmp_path_factory):
    """An empty Hub on this machine, which is all that the client then talks to."""
    from tests.hub.loopback import serving

    with serving(monkeypatch, tmp_path_factory.mktemp("client")) as repositories:
        yield repositories
