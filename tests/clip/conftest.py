import pytest

from surgant.cli.main import main
from tests import layouts
from tests.clip.tiny_clip import write_clip


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture(scope="session")
def cholec80(tmp_path_factory):
    return layouts.write_cholec80(tmp_path_factory.mktemp("cholec80"))


@pytest.fixture(scope="session")
def jigsaws(tmp_path_factory):
    return layouts.write_jigsaws(tmp_path_factory.mktemp("jigsaws"), "BC")


@pytest.fixture(scope="session")
def command(tiny_clip):
    def arguments(folder, stages, flags=""):
        flags = f"--use-cpu --no-score-test-cases --save-steps 100 {flags}"
        common = [
            "--clip",
            tiny_clip,
            "--output-dir",
            folder,
            "--trained-blocks",
            2,
            "--disable-tqdm",
            "true",
        ]
        return [str(word) for word in ("train-clip", "--stages", *stages, *common, *flags.split())]

    return arguments


@pytest.fixture(scope="session")
def two_stages(tmp_path_factory, command, jigsaws, cholec80):
    """A run on gestures and then phases, with the comparison."""
    folder = tmp_path_factory.mktemp("runs") / "staged"
    flags = "--max-steps 30 --learning-rate 3e-3 --fps 2 --compare --validation-cases 3 --test-cases 4"
    assert main(command(folder, [jigsaws, cholec80], flags)) == 0
    return folder
