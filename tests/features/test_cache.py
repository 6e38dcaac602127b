import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save
from torch.testing import assert_close

from processing_surgant.frames import FrameSampling
from surgant import InputError
from surgant.cli.main import main
from surgant.data.case import Case
from surgant.features import FrameEncoder, corpus_features, extraction, video_features
from surgant.video import open_video
from tests.disk import cut_off, zero_bytes

SAMPLING = FrameSampling(fps=0.25, size=8)


class Counting(FrameEncoder):
    """Counts the frames that it encodes, and is interrupted after `limit`."""

    def __init__(self, sampling=SAMPLING, seed=0, limit=10**9):
        torch.manual_seed(seed)
        layer = torch.nn.Linear(3 * sampling.size**2, 6)
        self.frames = 0

        def encode(pixels):
            if self.frames >= limit:
                raise KeyboardInterrupt
            self.frames += len(pixels)
            return layer(pixels.flatten(1))

        super().__init__(encode, sampling, layer, "test")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SURGANT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(extraction, "CHUNK_SAMPLES", 16)
    return tmp_path / "cache"


@pytest.fixture
def video(operations):
    return operations / "synthetic_01.mp4"


def plain_features(path, sampling=SAMPLING):
    video = open_video(path)
    frames = video.frames_at(sampling.sample_times(video.duration))
    return Counting(sampling)(np.stack([sampling.resize(frame) for frame in frames]))


def test_each_frame_is_encoded_once_whatever_the_order_or_the_files_name(video, tmp_path):
    encoder, expected = Counting(), plain_features(video)
    assert_close(video_features(video, encoder, [20, 3, 3])[[[3, 20]]], expected[None, [3, 20]])
    assert encoder.frames == 2
    assert_close(video_features(video, encoder)[:], expected)
    video_features(shutil.copy(video, tmp_path / "renamed.mp4"), encoder)
    assert encoder.frames == len(expected)


def test_a_repeated_frame_is_encoded_once(video):
    sampling = replace(SAMPLING, fps=0.75)
    encoder = Counting(sampling)
    assert_close(video_features(video, encoder)[:], plain_features(video, sampling))
    assert encoder.frames == len(plain_features(video))


@pytest.mark.parametrize(
    "change", [{"fps": 0.2}, {"size": 9}, {"mean": (0, 0, 0)}, {"std": (1, 1, 1)}, {"crop": (0, 0, 99, 99)}]
)
def test_other_preprocessing_is_not_served_from_the_cache(video, change):
    video_features(video, Counting())
    other = Counting(replace(SAMPLING, **change))
    assert len(video_features(video, other)) == other.frames


def test_other_weights_or_content_are_not_served_from_the_cache(video, operations, tmp_path):
    path = shutil.copy(video, tmp_path / "case.mp4")
    assert not torch.equal(video_features(path, Counting())[:], video_features(path, Counting(seed=1))[:])
    shutil.copy(operations / "synthetic_02.mp4", path)
    assert_close(video_features(path, Counting())[:], plain_features(path))


def test_an_interrupted_run_carries_on_where_it_stopped(video):
    with pytest.raises(KeyboardInterrupt):
        video_features(video, Counting(limit=24))
    encoder, expected = Counting(), plain_features(video)
    assert_close(video_features(video, encoder)[:], expected)
    assert encoder.frames == len(expected) - 24


def without_checksum(path):
    path.write_bytes(save(load_file(path)))


@pytest.mark.parametrize("harm", [cut_off, zero_bytes, without_checksum])
def test_a_damaged_file_is_encoded_again(video, cache, harm):
    video_features(video, Counting())
    harm(min(cache.rglob("*.safetensors")))
    encoder = Counting()
    assert_close(video_features(video, encoder)[:], plain_features(video))
    assert encoder.frames == 16


def test_a_full_disk_gives_a_message_and_leaves_no_half_written_file(video, cache, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(28, "No space left on device")

    opened = open_video(video)
    assert opened.fingerprint
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(InputError, match="No space left"):
        video_features(opened, Counting())
    assert not list((cache / "features").rglob("*safetensors*"))


def test_two_runs_share_the_work(video):
    encoders = [Counting(), Counting()]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda encoder: video_features(video, encoder)[:], encoders)
    assert torch.equal(first, second)
    assert sorted(encoder.frames for encoder in encoders) == [0, len(first)]


def test_a_damaged_video_is_named_and_the_others_are_kept(video, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    cases = [Case("broken", {}, (tmp_path / "broken.mp4",)), Case("whole", {}, (video,))]
    with pytest.raises(InputError, match=r"broken\.mp4"):
        corpus_features(cases, Counting())
    assert len(corpus_features(cases[1:], Counting(limit=0))["whole"]) > 16


def test_the_cache_can_be_measured_and_cleared_and_nothing_else_is_deleted(video, cache, capsys):
    video_features(video, Counting())
    (cache / "thesis.txt").write_text("mine")
    assert main(["cache"]) == 0
    assert str(cache) in capsys.readouterr().out
    assert list(cache.rglob("*.safetensors"))
    assert main(["cache", "--clear"]) == 0
    assert [path.name for path in cache.rglob("*") if path.is_file() and path.name != ".lock"] == [
        "thesis.txt"
    ]
