"""A file that opens with another length or clock than it was recorded with says so."""

import numpy as np
import pytest

from surgant.video import open_video
from tests.make_videos import COPIES, VIDEOS, ffmpeg, x264
from tests.video.clips import clip, shown_times

MPEG2 = "-c:v mpeg2video -q:v 4"


@pytest.fixture(scope="module")
def fragmented(videos):
    return (videos / "fragmented.mp4").read_bytes()


def notes(caplog, path, data=None):
    if data is not None:
        path.write_bytes(data)
    caplog.clear()
    open_video(path)
    return caplog.text


def test_whole_files_get_no_note(videos, caplog):
    for name in (*(video.name for video in VIDEOS), *COPIES, "size_changes.ts", "cover_picture.mp4"):
        assert not notes(caplog, videos / name)


def test_a_fragmented_mp4_is_noted_wherever_it_is_cut(fragmented, tmp_path, caplog):
    fragment = fragmented.index(b"moof", len(fragmented) // 2) - 4
    pictures = fragmented.index(b"mdat", fragment) - 4
    anywhere = np.random.default_rng(0).integers(len(fragmented) // 5, len(fragmented) - 500, 10)
    for end in (fragment, fragment + 2, fragment + 6, pictures - 100, pictures, pictures + 8, *anywhere):
        assert "cut.mp4 may be cut off" in notes(caplog, tmp_path / "cut.mp4", fragmented[:end]), end
        assert shown_times(open_video(tmp_path / "cut.mp4").frames_at([1])) == [1]


def test_another_writers_fragments_need_no_closing_index(fragmented, tmp_path, caplog):
    data = fragmented[: fragmented.rindex(b"mfra") - 4].replace(b"Lavf", b"Else")
    assert not notes(caplog, tmp_path / "whole.mp4", data)
    assert "may be cut off" in notes(caplog, tmp_path / "cut.mp4", data[:-1])


@pytest.mark.parametrize(
    "name",
    ["no_index_no_duration.mkv", "h264.mkv", "h264.ts", "mpeg4_divx.avi", "faststart.mp4", "mpeg2.mpg"],
)
@pytest.mark.parametrize("share", [0.5, 0.9])  # the second loses too little for the header to show it
def test_other_containers_that_are_cut_off(videos, tmp_path, caplog, name, share):
    data = (videos / name).read_bytes()
    assert "may be cut off" in notes(caplog, tmp_path / name, data[: int(len(data) * share) | 1])


@pytest.mark.parametrize("name", ["a.wmv", "a.m2ts", "a.flv", "a.mxf"])
def test_rarer_containers(tmp_path, caplog, name):
    path = clip(tmp_path, name, 4, options={"a.wmv": "-c:v wmv2", "a.mxf": MPEG2}.get(name, x264()))
    assert not notes(caplog, path)
    assert "may be cut off" in notes(caplog, path, path.read_bytes()[: path.stat().st_size * 2 // 3 | 1])


def joined(folder, suffix, *offsets):
    """Join recordings of 2 s byte for byte. Each one's clock starts at its offset."""
    options = MPEG2 + (" -mpegts_flags initial_discontinuity" if suffix == "ts" else "")
    parts = (
        clip(
            folder, f"part.{suffix}", options=f"{options} -output_ts_offset {at}", first_ms=2000 * n
        ).read_bytes()
        for n, at in enumerate(offsets)
    )
    (path := folder / f"joined.{suffix}").write_bytes(b"".join(parts))
    return path


@pytest.mark.parametrize("suffix", ["ts", "mpg"])
def test_each_jump_of_the_clock_is_noted_at_every_opening(tmp_path, caplog, suffix):
    path = joined(tmp_path, suffix, 100, 162, 134)
    for _ in range(2):
        assert "jumps forward by 1:00 at 0:02, back by 0:30 at 0:04." in notes(caplog, path)
    assert shown_times(open_video(path).frames_at([1, 3, 5])) == [1, 3, 5]


def test_a_pause_among_reordered_frames_is_closed_up_like_any_other(videos, tmp_path, caplog):
    pause = "-vf setpts=PTS+gte(T\\,2)*30/TB -fps_mode passthrough"
    ffmpeg("-t 4 -i", videos / "h264.mkv", pause, x264(), path := tmp_path / "pause.ts")
    assert "jumps forward by 0:30 at 0:02." in notes(caplog, path)
    times = [1.92, 1.96, 2, 2.04, 2.08, 2.12, 3]
    assert shown_times(open_video(path).frames_at(times)) == times


@pytest.mark.parametrize("muxing", ["", "-mpegts_service_id 7", "-mpegts_pmt_start_pid 600"])
def test_pictures_that_go_on_under_another_packet_number_are_noted(videos, tmp_path, caplog, muxing):
    ffmpeg("-i", videos / "h264.ts", "-c copy -mpegts_start_pid 512", muxing, path := tmp_path / "a.ts")
    data = (videos / "h264.ts").read_bytes() + path.read_bytes()
    assert "its pictures end at 0:20, but more data follows" in notes(caplog, path, data)


def test_sound_that_outlasts_the_pictures_a_little_gets_no_note(videos, tmp_path, caplog):
    for path in (tmp_path / "a.ts", tmp_path / "a.mpg"):
        ffmpeg("-t 4 -i", videos / "h264.ts", "-f lavfi -i sine=d=5 -c:a mp2", MPEG2, path)
        assert not notes(caplog, path)


def test_many_jumps_make_one_short_note(tmp_path, caplog):
    assert "at 0:06 and 2 more times" in notes(caplog, joined(tmp_path, "ts", *[1] * 6))


def test_a_copy_with_the_files_own_times_keeps_the_pause(tmp_path, caplog):
    ffmpeg("-copyts -i", joined(tmp_path, "ts", 100, 162), "-c copy", tmp_path / "kept.mkv")
    assert not notes(caplog, tmp_path / "kept.mkv")
    assert shown_times(open_video(tmp_path / "kept.mkv").frames_at([30, 63])) == [1.96, 3]
