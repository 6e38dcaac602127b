import functools

import pytest

from surgant.cli.main import main
from tests.encoders import backbones


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """Return the folder of a tiny backbone, by kind."""

    @functools.cache
    def folder(kind):
        backbones.write(kind, path := tmp_path_factory.mktemp(kind))
        return str(path)

    return folder


@pytest.fixture(scope="session")
def train(training_flags, tmp_path_factory):
    """Return the folder of the shortest run with an encoder and these flags. Do not write to it."""

    @functools.cache
    def run(encoder, *flags):
        folder = tmp_path_factory.mktemp("run")
        short = "--train-cases 1 --validation-cases none --max-pairs 8 --max-steps 3 --tuning-batch-size 4"
        words = [*training_flags, *short.split(), "--encoder", encoder, *flags, "--output-dir", folder]
        assert main(["train", *map(str, words)]) == 0
        return folder

    return run


@pytest.fixture(scope="session")
def tuned_run(source, train):
    """Return a run with a language model, whose encoder's last two blocks are tuned."""
    return lambda kind: train(source(kind), "--tuned-blocks", 2, "--tuning-learning-rate", 0.01)


@pytest.fixture(scope="session")
def frozen_run(source, train):
    """Return a run without a language model, at another size and pooling than the encoder's own."""
    return lambda kind: train(source(kind), "--recognition-only", "--image-size", 64, "--pooling", "mean")
