import pytest

from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint


@pytest.fixture(scope="session")
def recogniser(training_flags, tmp_path_factory):
    """A checkpoint with a recognition head and a workflow model, loaded from its folder."""
    folder = tmp_path_factory.mktemp("recogniser") / "run"
    assert main(["train", *training_flags, "--recognition-only", "--output-dir", str(folder)]) == 0
    return load_checkpoint(folder)
