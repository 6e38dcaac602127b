"""Files on disk: who may read them, what a kill or a full disk leaves, and damage."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save, save_file
from torch.testing import assert_close
from transformers import AutoModel, AutoProcessor, CLIPModel

from modeling_surgant.checksums import is_whole, verify, with_checksum
from surgant import InputError
from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.encoders import load_encoder
from surgant.storage import new_folder, writing_to
from surgant.video.memo import remembered
from tests import tiny
from tests.disk import contents, cut_off, kills, room_for, zero_bytes
from tests.evaluation.folders import CASES, write_labels


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def video(operations):
    return operations / "synthetic_05.mp4"


@pytest.fixture
def evaluate(tmp_path):
    data = write_labels(tmp_path / "data", CASES)
    return ["evaluate", "--data", data, "--train-cases", 1, "--test-cases", 3, "--fps", 0.1]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_every_file_has_the_usual_permissions(command_of, video, tmp_path):
    for kind in ("surgant", "clip"):
        assert main(command_of(kind, tmp_path / kind, "--save-steps", 2, "--tuned-blocks", 1)) == 0
    AutoModel.from_pretrained(tmp_path / "surgant").save_pretrained(
        tmp_path / "shards", max_shard_size="100KB"
    )
    assert run("export", tmp_path / "surgant", "--merged", "--out", tmp_path / "export") == 0
    assert run("features", tmp_path / "clip", video, "--out", tmp_path / "features") == 0
    (tmp_path / "plain").touch()
    files = list(tmp_path.rglob("*.safetensors"))
    assert len(files) > 10
    assert {path.stat().st_mode for path in files} == {(tmp_path / "plain").stat().st_mode}


def test_weights_that_may_not_be_read_are_not_called_missing(run_of, tmp_path, monkeypatch):
    folder = shutil.copytree(run_of("recogniser"), tmp_path / "run")
    cut_off(folder / "model.safetensors")  # so that loading fails even for root, who may read anything
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match=r"may not read .*model\.safetensors"):
        load_checkpoint(folder)


def test_every_changed_byte_of_data_and_every_cut_is_noticed(tmp_path):
    tensors, path = {"é": torch.arange(1, 9).half(), "b": torch.ones(0)}, tmp_path / "x.safetensors"
    path.write_bytes(content := with_checksum(save(tensors, {"format": "pt"})))
    assert verify(path)
    assert_close(load_file(path), tensors)
    flipped = [content[:at] + bytes([content[at] ^ 1]) + content[at:][1:] for at in range(-16, 0)]
    zeroed = [content[:at] + bytes(12) + content[at + 12 :] for at in range(len(content) - 12)]
    for damaged in (*flipped, *zeroed, *(content[:end] for end in range(len(content))), content + b" "):
        path.write_bytes(damaged)
        assert not is_whole(path)


@pytest.mark.parametrize(("kind", "part"), [("surgant", ""), ("recogniser", ""), ("clip", "recogniser")])
def test_damaged_weights_are_refused(run_of, video, tmp_path, capsys, kind, part):
    folder = shutil.copytree(run_of(kind), tmp_path / "run")
    zero_bytes(folder / part / "model.safetensors")
    assert run("ask", folder, video, "--at", 40) == 2
    assert run("export", folder / part, "--out", tmp_path / "out") == 2
    assert capsys.readouterr().err.count("model.safetensors is cut off or damaged") == 2
    with pytest.raises(ValueError, match="damaged"):
        AutoModel.from_pretrained(folder / part)
    with pytest.raises(InputError, match="damaged"):
        load_encoder(str(folder))


def test_a_damaged_clip_neither_matches_nor_starts_a_run(run_of, command_of, video, tmp_path, capsys):
    folder = shutil.copytree(run_of("clip"), tmp_path / "run")
    zero_bytes(folder / "model.safetensors")
    assert run("match", folder, video, "--sentences", "one", "two") == 2
    assert main(command_of("clip", tmp_path / "next", "--clip", folder)) == 2
    assert capsys.readouterr().err.count("model.safetensors is cut off or damaged") == 2


def test_weights_that_were_changed_on_purpose_load(run_of, tmp_path):
    ours, clip = (shutil.copytree(run_of(kind), tmp_path / kind) for kind in ("surgant", "clip"))
    model = tiny.perturb(AutoModel.from_pretrained(ours))
    model.save_pretrained(ours)
    assert torch.equal(load_checkpoint(ours, "cpu").model.projection.weight, model.projection.weight)
    assert verify(ours / "model.safetensors")

    tensors = {name: tensor.clone() for name, tensor in load_file(ours / "model.safetensors").items()}
    tensors["projection.bias"][:] = 7
    save_file(tensors, ours / "model.safetensors", {"format": "pt"})
    assert load_checkpoint(ours).model.projection.bias[0] == 7

    tiny.perturb(CLIPModel.from_pretrained(clip)).save_pretrained(clip)
    assert run("publish", clip, "lab/model", "--dry-run") == 0


def test_a_damaged_index_of_a_video_is_made_again(video, tmp_path, monkeypatch):
    monkeypatch.setenv("SURGANT_CACHE", str(tmp_path))
    index = {"times": range(1, 1000)}
    remembered("index", [video], lambda: index)
    zero_bytes(next(tmp_path.rglob("*.safetensors")))
    assert list(remembered("index", [video], lambda: index)["times"]) == list(index["times"])


@pytest.mark.parametrize("command", ["evaluate", "export", "narrate"])
def test_the_same_command_works_after_a_kill(command, evaluate, run_of, video, tmp_path):
    model, out = run_of("recogniser"), tmp_path / "out"
    words = {"evaluate": evaluate, "export": ["export", model], "narrate": ["narrate", model, video]}[command]
    if command == "narrate":  # over another model's report
        assert run("narrate", run_of("clip"), video, "--out", out) == 0
    with kills(out) as killed:
        assert run(*words, "--out", out) == 0
    for folder in killed if command == "narrate" else (killed[0], killed[-1]):
        assert run(*words, "--out", folder) == 0
        assert contents(folder) == contents(out)


def test_a_file_that_was_added_after_a_kill_is_kept(tmp_path):
    with kills(tmp_path / "out") as killed, new_folder(tmp_path / "out") as scratch:
        for name in "ab":
            (scratch / name).write_text(name)
    (killed[-1] / "mine").write_text("mine")
    before = contents(killed[-1])
    with pytest.raises(InputError, match="not empty"), new_folder(killed[-1]):
        pass
    assert contents(killed[-1]) == before


@pytest.mark.parametrize("command", ["evaluate", "export", "narrate", "features"])
def test_a_full_disk_gives_a_message_and_the_command_can_be_repeated(
    command, evaluate, run_of, video, tmp_path, capsys
):
    model, out = run_of("recogniser"), tmp_path / "out"
    words = {"evaluate": evaluate, "export": ["export", model]}.get(command, [command, model, video])
    assert run(*words, "--out", tmp_path / "roomy") == 0
    printed = capsys.readouterr().out
    with room_for(max(map(len, contents(tmp_path / "roomy").values())) - 100):
        assert run(*words, "--out", out) == 2
    said = capsys.readouterr()
    assert "cannot be written" in said.err
    assert said.out == (printed if command == "evaluate" else "")
    assert run(*words, "--out", out) == 0
    assert contents(out).keys() == contents(tmp_path / "roomy").keys()


def test_libraries_own_ways_of_failing_to_write_become_the_message(run_of, tmp_path):
    tokenizer = AutoProcessor.from_pretrained(run_of("surgant")).tokenizer
    for write in (
        lambda: torch.save(torch.ones(9999), tmp_path / "x.pt"),
        lambda: tokenizer.save_pretrained(tmp_path),
    ):
        with pytest.raises(InputError, match="cannot be written"), writing_to(tmp_path), room_for(5000):
            write()
    with pytest.raises(RuntimeError), writing_to(tmp_path):
        torch.ones(2) @ torch.ones(3)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_gives_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-m", "surgant", "cache"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"No space left" in done.stderr
