"""The same command finishes a run after a kill, a full disk or a damaged state."""

import errno
import shutil
import sys
from unittest.mock import patch

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from surgant.cli.main import main
from surgant.training import finish
from surgant.training.clip import comparison_report
from tests.disk import cut_off, delete, kills, room_for, zero_bytes

FLAGS = "--max-steps", 4, "--save-steps", 2, "--learning-rate", 0.01


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.fixture(scope="module")
def stopped(command_of, tmp_path_factory):
    """A run that was stopped at its very end, with two states, and the weights that it ends with."""

    def interrupt(*_):
        raise KeyboardInterrupt

    folder = tmp_path_factory.mktemp("stopped")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finish, "load_checkpoint", interrupt)
        assert main(command_of("surgant", folder, *FLAGS)) == 130
    return folder


@pytest.mark.parametrize(
    ("file", "harm"),
    [
        ("optimizer.pt", cut_off),
        ("optimizer.pt", zero_bytes),
        ("optimizer.pt", delete),
        ("rng_state.pth", cut_off),
        ("model.safetensors", zero_bytes),
        ("config.json", cut_off),
    ],
)
def test_a_damaged_state_is_passed_over_for_an_older_one(stopped, command_of, tmp_path, capsys, file, harm):
    run = shutil.copytree(stopped, tmp_path / "run")
    harm(run / "checkpoint-4" / file)
    assert main(command_of("surgant", run, *FLAGS)) == 0
    assert f"Carrying on from {run / 'checkpoint-2'}" in capsys.readouterr().err
    assert_close(weights(run), weights(stopped), rtol=0, atol=0)


def test_a_damaged_state_that_was_named_is_refused(stopped, command_of, tmp_path, capsys):
    run = shutil.copytree(stopped, tmp_path / "run")
    cut_off(run / "checkpoint-4/optimizer.pt")
    assert main(command_of("surgant", run, *FLAGS, "--resume-from-checkpoint", run / "checkpoint-4")) == 2
    assert "optimizer.pt is cut off" in capsys.readouterr().err


def test_a_damaged_part_of_the_recogniser_is_trained_again(command_of, tmp_path, monkeypatch, capsys):
    command = command_of("recogniser", tmp_path, "--tuned-blocks", 1, "--tuning-learning-rate", 0.01)
    with monkeypatch.context() as patch:
        patch.setattr(finish, "load_checkpoint", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            main(command)
    expected = {name: tensor.clone() for name, tensor in weights(tmp_path).items()}
    zero_bytes(tmp_path / "recogniser-training/encoder/weights.safetensors")
    assert main(command) == 0
    assert "trained again" in capsys.readouterr().err
    assert_close(weights(tmp_path), expected, rtol=0, atol=0)


def test_a_staged_run_survives_a_failed_comparison_and_a_damaged_stage(command_of, tmp_path, capsys):
    command = command_of("clip", tmp_path, "--compare")
    with patch.object(comparison_report, "_plot", side_effect=OSError(errno.ENOSPC, "No space left")):
        assert main(command) == 2
    expected = {name: tensor.clone() for name, tensor in weights(tmp_path).items()}
    zero_bytes(tmp_path / "stages/1/model.safetensors")
    assert main(command) == 0
    assert "top-1" in capsys.readouterr().out
    assert_close(weights(tmp_path), expected, rtol=0, atol=0)


@pytest.mark.parametrize("kind", ["recogniser", "clip"])
def test_a_run_that_was_killed_in_its_first_write_starts_again(command_of, tmp_path, kind):
    with kills(tmp_path / "run", most=1) as killed:
        assert main(command_of(kind, tmp_path / "run")) == 0
    (leftover,) = killed[0].glob("*.partial")
    assert main(command_of(kind, killed[0])) == 0
    assert not leftover.exists()


@pytest.mark.parametrize(("kind", "room"), [("recogniser", 1_000), ("surgant", 100_000), ("clip", 100_000)])
def test_a_full_disk_gives_a_message_and_the_run_can_be_finished(
    command_of, run_of, tmp_path, capsys, kind, room
):
    expected = weights(run_of(kind))
    with room_for(room):
        assert main(command_of(kind, tmp_path)) == 2
    assert "cannot be written" in capsys.readouterr().err
    assert main(command_of(kind, tmp_path)) == 0
    assert_close(weights(tmp_path), expected, rtol=0, atol=0)
