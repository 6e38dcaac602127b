import pickle
import shutil

import numpy as np
import pytest
from PIL import Image

from surgant import InputError
from surgant.video import fingerprint, open_video
from surgant.video.folder import timed_frames
from tests.make_videos import draw
from tests.video.clips import shown_times


def write_frames(folder, pattern, numbers, size=(96, 72)):
    folder.mkdir(exist_ok=True)
    for number in numbers:
        Image.fromarray(draw(1000 * number, *size)).save(folder / pattern.format(number))
    return folder


@pytest.mark.parametrize("pattern", ["{:05d}.png", "frame{:03d}.png", "video01_{}.JPG"])
def test_the_number_is_the_second(tmp_path, pattern):
    write_frames(tmp_path, pattern, [2, 3, 10])
    for clutter in ("00002.txt", "._00002.png", "cover.png"):
        (tmp_path / clutter).write_text("not a frame")
    video = open_video(tmp_path)
    assert (video.duration, video.frame_rate, video.size) == (11, 1, (96, 72))
    assert shown_times(video.frames_at([10, 0, 2.9, 3, 9.9, 11])) == [10, 2, 2, 3, 3, 10]


def test_other_sizes_and_depths(tmp_path):
    write_frames(tmp_path, "{}.png", [0])
    write_frames(tmp_path, "{}.png", [1], size=(200, 100))
    Image.fromarray(np.full((72, 96), 100 * 257, np.uint16)).save(tmp_path / "2.png")
    frames = open_video(tmp_path).frames_at([0, 1, 2])
    assert shown_times(frames[:2]) == [0, 1]
    assert (frames[2] == 100).all()


def test_the_fingerprint_covers_pictures_and_their_times(tmp_path):
    folder = write_frames(tmp_path / "a", "{}.png", [0, 1])
    known = open_video(folder).fingerprint
    assert fingerprint(shutil.copytree(folder, tmp_path / "b")) == known
    (folder / "1.png").rename(folder / "2.png")
    moved = fingerprint(folder)
    write_frames(folder, "{}.png", [2])
    assert len({known, moved, fingerprint(folder)}) == 3


def test_a_damaged_frame_is_named(tmp_path):
    write_frames(tmp_path, "{}.png", [0, 1])
    (tmp_path / "1.png").write_bytes((tmp_path / "1.png").read_bytes()[:100])
    with pytest.raises(InputError, match=r"1\.png is damaged"):
        open_video(tmp_path).frames_at([1])


@pytest.mark.parametrize(
    ("names", "size", "message"),
    [
        ([], (8, 8), "neither video files nor numbered frames"),
        (["frame1.png", "mask1.png"], (8, 8), "both frame 1"),
        (["0.png", "43200.png"], (8, 8), "12 hours"),
        (["0.png"], (8193, 1), "8,192"),
    ],
)
def test_refusals(tmp_path, names, size, message):
    for name in names:
        Image.new("RGB", size).save(tmp_path / name)
    with pytest.raises(InputError, match=message):
        open_video(tmp_path)


@pytest.mark.parametrize(
    ("numbers", "rate", "times", "duration"),
    [
        ([1, 2, 3], None, [0, 1, 2], 3),
        ([0, 25, 50], None, [0, 1, 2], 3),
        ([1, 31, 61], None, [0, 1, 2], 3),
        ([1, 2, 3], 25, [0, 0.04, 0.08], 0.12),
        ([0, 5, 10], 25, [0, 0.2, 0.4], 0.6),
    ],
)
def test_numbers_from_1_and_other_rates(tmp_path, numbers, rate, times, duration):
    folder = pickle.loads(pickle.dumps(timed_frames(write_frames(tmp_path, "{}.png", numbers), rate)))
    video = open_video([folder])
    assert (video.frame_times.tolist(), video.duration) == (times, duration)
    assert shown_times(video.frames_at(times)) == numbers


def test_features_cached_at_one_rate_are_not_served_at_another(tmp_path):
    write_frames(tmp_path, "{}.png", [0, 1, 2])
    assert len({open_video(timed_frames(tmp_path, rate)).fingerprint for rate in (1, 5, 25)}) == 3
