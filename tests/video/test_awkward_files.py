"""The right frame or a clear error, for each file of tests/make_videos.py."""

import av
import numpy as np
import pytest

from surgant import InputError
from surgant.video import open_video
from surgant.video.decoding import Decoder
from tests.make_videos import COPIES, DAMAGED, VIDEOS, colour_error, read_time
from tests.video.clips import manifest

EDITED = ["Fälle 手術/Patient é 01.mp4", "cover_picture.mp4", "trimmed_edit_list.mp4"]
WHOLE = [*(video.name for video in VIDEOS), *COPIES, *EDITED, "clock_restarts.ts", "size_changes.ts"]
UNREADABLE = ["truncated_no_moov.mp4", "zero_bytes.mp4", "text.mp4", "audio_only.mp4", "audio_with_cover.mp4"]


def assert_right(entry, times, frames):
    codes = np.array(entry["frame_times_ms"]) / 1000
    for time, frame in zip(times, frames, strict=True):
        number = np.searchsorted(codes, time, side="right") - 1
        assert read_time(frame) in codes[max(0, number - entry["slack_frames"]) : number + 1], time
        assert colour_error(frame) < 8


def test_every_file_is_covered(videos):
    assert sorted(manifest(videos)) == sorted([*WHOLE, *DAMAGED, *UNREADABLE])


@pytest.mark.parametrize("name", WHOLE)
def test_right_frames(videos, name):
    entry, video = manifest(videos)[name], open_video(videos / name)
    assert list(video.size) == entry["display_size"]
    assert video.duration == pytest.approx(entry["duration_s"], abs=0.001 + entry["slack_frames"] / 30)
    assert len(video.frame_times) == len(entry["frame_times_ms"])

    # Unsorted and repeated, around key frames and joins, and at both ends.
    times = np.array([12.01, 0, 9.97, 20, 12.01, 10.01, 1.95, 16.5]).clip(max=video.duration)
    frames = video.frames_at(times)
    assert frames.dtype == np.uint8
    assert frames.shape == (len(times), *video.size[::-1], 3)
    assert_right(entry, times, frames)

    times = np.arange(0.01, video.duration, 2.5)
    assert_right(entry, times, video.sweep(times))


@pytest.mark.parametrize("name", ["h264_2997.mp4", "h264.mkv", "mpeg4_bframes.avi", "start_1h.ts"])
def test_a_frame_begins_exactly_at_its_time(videos, name):
    rate = {"h264_2997.mp4": 30000 / 1001, "mpeg4_bframes.avi": 30}.get(name, 25)
    video, numbers = open_video(videos / name), np.arange(1, 490)
    assert video.frame_rate == pytest.approx(rate)
    assert video.frame_numbers(numbers / rate).tolist() == numbers.tolist()
    assert video.frame_numbers(numbers / rate - 1e-4).tolist() == (numbers - 1).tolist()


@pytest.mark.parametrize(
    "name", ["h264_long_gop.mp4", "h264_open_gop.mp4", "h264_bframes.avi", "mpeg2.mpg", "hevc_8bit.mp4"]
)
@pytest.mark.parametrize("threads", [1, 3])
def test_skipping_changes_no_pixel(videos, name, threads):
    video, numbers = open_video(videos / name, threads=threads), [*range(3, 160, 23), 249, 250, 420, 499]
    with av.open(videos / name) as file:
        frames = enumerate(file.decode(video=0))
        plain = [frame.to_ndarray(format="rgb24") for number, frame in frames if number in numbers]
    assert np.array_equal(list(video.sweep(video.frame_times[numbers])), plain)


def test_a_sweep_decodes_few_frames(videos, monkeypatch):
    decoded, plain = [], Decoder._decoded
    monkeypatch.setattr(Decoder, "_decoded", lambda *run: (decoded.append(1) or f for f in plain(*run)))
    assert len(list(open_video(videos / "h264_bframes.mp4").sweep(range(20)))) == 20
    assert 20 <= len(decoded) <= 200  # of 500; stopping early alone would leave 280


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_never_gives_a_wrong_frame(videos, name):
    entry, video = manifest(videos)[name], open_video(videos / name)
    start, end = entry["damaged_s"]
    refused = []
    for time in [0.01, 7.9, *np.arange(9.01, 10.3, 0.04), 11.5, 14.01, 19.9]:
        try:
            assert_right(entry, [time], video.frames_at([time]))
        except InputError as error:
            assert name in str(error)
            refused.append(time)
    assert start <= min(refused) <= max(refused) <= end


@pytest.mark.parametrize("name", ["h264.mkv", "mpeg4_divx.avi", "h264_bframes.avi"])
def test_lost_packets_neither_freeze_nor_shift_the_picture(videos, tmp_path, name):
    data = (videos / name).read_bytes()
    start, count = len(data) * 45 // 100, len(data) // 20
    (tmp_path / name).write_bytes(data[:start] + bytes(count) + data[start + count :])
    video = open_video(tmp_path / name)
    with pytest.raises(InputError, match=r"damaged at 0:(08|09|10)"):
        list(video.sweep(np.arange(8, 12, 0.2)))
    assert_right(manifest(videos)[name], [5.01, 18.01], video.frames_at([5.01, 18.01]))


def test_a_file_that_was_cut_off_is_noted(videos, caplog):
    open_video(videos / "h264.mkv")
    assert not caplog.text
    open_video(videos / "truncated.mkv")
    assert "may be cut off" in caplog.text


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_files(videos, name):
    with pytest.raises(InputError, match=name):
        open_video(videos / name)
