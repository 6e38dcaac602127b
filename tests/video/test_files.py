import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant import InputError
from surgant.video import fingerprint, fingerprints, index, open_video
from surgant.video.container import packets
from tests.make_videos import FFMPEG, ffmpeg, x264
from tests.video.clips import clip, shown_times


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("short"), "short.mp4")


@pytest.mark.parametrize(
    ("time", "cause"),
    [(2.01, "past the end"), (np.inf, "past the end"), (-1, "not a time"), (np.nan, "not a time")],
)
def test_times_outside(short, time, cause):
    video = open_video(short)
    for read in (video.frames_at, video.sweep):
        with pytest.raises(InputError, match=f"short.mp4.*{cause}.*0 to 2 s"):
            read([0, time])


def test_no_times_and_descending_times(short):
    video = open_video(short)
    assert video.frames_at([]).shape == (0, 72, 96, 3)
    with pytest.raises(InputError, match="ascending"):
        video.sweep([1, 0])


@given(st.lists(st.integers(0, 1999), max_size=4))
def test_any_times(short, milliseconds):
    frames = open_video(short, threads=1).frames_at([time / 1000 for time in milliseconds])
    assert shown_times(frames) == [time // 40 * 40 / 1000 for time in milliseconds]


def test_changing_a_frame_leaves_its_repeat_alone(short):
    sweep = open_video(short).sweep([1, 1.01])
    next(sweep)[:] = 0
    assert shown_times(sweep) == [1]


def test_threads_share_a_video(short):
    with open_video(short) as video, ThreadPoolExecutor(4) as pool:
        seen = pool.map(lambda time: shown_times(video.sweep([time, 1.96])), [0, 0.4, 0.8, 1.2])
        assert list(seen) == [[0, 1.96], [0.4, 1.96], [0.8, 1.96], [1.2, 1.96]]


@pytest.mark.parametrize(
    "source", ["missing.mp4", "http://127.0.0.1:1/a.mp4", "concat:a.mp4|b.mp4", "pipe:0"]
)
def test_missing(source):
    with pytest.raises(InputError, match="does not exist"):
        open_video(source)


@pytest.mark.parametrize("name", ["concat:other.mp4", "-i %d?#.mp4", "no suffix"])
def test_a_name_is_only_a_name(short, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    clip(tmp_path, "other.mp4", first_ms=5000)
    shutil.copy(short, name)
    assert shown_times(open_video(name).frames_at([1])) == [1]


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile a.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(tmp_path, name, text):
    clip(tmp_path, "a.ts")
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="not a video"):
        open_video(tmp_path / name)


def test_size_limit(tmp_path):
    assert open_video(clip(tmp_path, "widest.mp4", 0.04, size=(8192, 16))).size == (8192, 16)
    with pytest.raises(InputError, match=r"8194 x 16.*8,192"):
        open_video(clip(tmp_path, "wide.mp4", 0.04, size=(8194, 16)))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_length_limit_needs_no_scan(tmp_path, monkeypatch, suffix):
    for hours in (12, 13):
        ffmpeg(f"-f lavfi -i color=s=16x16:r=1/600:d={hours * 3600}", tmp_path / f"{hours}.{suffix}")
    assert open_video(tmp_path / f"12.{suffix}").duration == 12 * 3600
    monkeypatch.delattr(index, "_scan")
    with pytest.raises(InputError, match="12 hours"):
        open_video(tmp_path / f"13.{suffix}")


def test_a_mirrored_video_is_shown_as_a_player_would(short, tmp_path):
    ffmpeg("-display_hflip -i", short, "-c copy", tmp_path / "mirrored.mp4")
    mirrored = open_video(tmp_path / "mirrored.mp4").frames_at([1])
    assert np.array_equal(mirrored[:, :, ::-1], open_video(short).frames_at([1]))


def test_a_title_in_another_encoding_is_no_obstacle(short, tmp_path):
    ffmpeg("-i", short, "-c copy -metadata title=Muxller -metadata:s:v title=Muxller", tmp_path / "a.mkv")
    (tmp_path / "b.mkv").write_bytes((tmp_path / "a.mkv").read_bytes().replace(b"Muxller", b"M\xfc\xdfller"))
    assert np.array_equal(open_video(tmp_path / "b.mkv").frames_at([1]), open_video(short).frames_at([1]))


@pytest.mark.parametrize("colours", ["bt601", "bt709:out_range=pc"])
def test_interlacing_leaves_no_comb(tmp_path, colours):
    fields = np.empty((3, 64, 64, 3), np.uint8)
    fields[:, ::2], fields[:, 1::2] = (200, 40, 40), (40, 40, 200)
    filters = f"setfield=tff,scale=interl=1:out_color_matrix={colours},format=yuv420p"
    options = f"-f rawvideo -pix_fmt rgb24 -s 64x64 -i - -vf {filters}"
    path = tmp_path / "combed.mov"
    command = [*FFMPEG, *options.split(), "-flags", "+ildct+ilme", "-qp", "5", path]
    subprocess.run(command, input=fields.tobytes(), check=True)
    assert np.abs(open_video(path).frames_at([0.04]).astype(int) - (200, 40, 40)).max() < 8


def test_a_recording_that_begins_between_key_frames(videos, tmp_path):
    (tmp_path / "late.ts").write_bytes((videos / "h264.ts").read_bytes()[188 * 40 :])
    assert shown_times(open_video(tmp_path / "late.ts").frames_at([0, 9])) == [2, 11]


def test_gradual_refresh_in_place_of_key_frames(tmp_path):
    path = clip(tmp_path, "refresh.mp4", 8, options=x264("intra-refresh=1:keyint=50:bframes=0"))
    assert shown_times(open_video(path).frames_at([2, 6.04])) == [2, 6.04]


def test_a_packet_that_repeats_the_picture(tmp_path):
    source = clip(tmp_path, "all.avi", options="-c:v mpeg4 -q:v 2 -g 100", fps=Fraction(25))
    # An MPEG-4 frame header with "coded" off: predicted, in the first second, at tick 24 of 25.
    not_coded = bytes.fromhex("000001b6") + int("0101110001001111", 2).to_bytes(2)
    with av.open(source) as file, av.open(tmp_path / "held.avi", "w") as out:
        stream = out.add_stream_from_template(file.streams.video[0])
        for number, packet in zip(range(25), file.demux(video=0), strict=False):
            copy = av.Packet(not_coded if number == 24 else bytes(packet))
            copy.pts = copy.dts = number
            copy.time_base, copy.is_keyframe, copy.stream = packet.time_base, packet.is_keyframe, stream
            out.mux(copy)
    assert shown_times(open_video(tmp_path / "held.avi").frames_at([0.4, 0.96])) == [0.4, 0.92]


def test_the_second_opening_neither_scans_nor_hashes(short, monkeypatch):
    first = open_video(short)
    known = first.fingerprint
    monkeypatch.delattr(index, "_build")
    monkeypatch.delattr(fingerprints.hashlib, "file_digest")
    again = open_video(short)
    assert (again.duration, again.size, again.fingerprint) == (2, first.size, known)
    assert shown_times(again.frames_at([1])) == [1]


def test_a_changed_file_is_read_afresh(short, tmp_path):
    path = shutil.copy(short, tmp_path / "copy.mp4")
    assert open_video(path).fingerprint == fingerprint(short)
    before = path.stat()
    clip(tmp_path, "copy.mp4", seconds=3)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert open_video(path).duration == 3
    assert fingerprint(path) != fingerprint(short)


def test_a_broken_cache_does_no_harm(short, tmp_path, monkeypatch):
    monkeypatch.setenv("SURGANT_CACHE", str(tmp_path))
    known = open_video(short).fingerprint
    entries = list(tmp_path.glob("videos/*"))
    assert len(entries) == 2
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-5])
    assert open_video(short).fingerprint == known
    monkeypatch.setenv("SURGANT_CACHE", str(short))  # not a folder, so nothing can be written
    assert open_video(short).fingerprint == known


def test_a_decord_reader(short, tmp_path):
    decord = pytest.importorskip("decord", reason="decord has no wheel for this platform")
    video, times = open_video(decord.VideoReader(str(short))), [1.96, 0, 0.28, 0.279, 2]
    assert (video.duration, video.size) == (2, (96, 72))
    assert np.array_equal(video.frames_at(times), open_video(short).frames_at(times))
    other = clip(tmp_path, "other.mp4", first_ms=40)
    same, different = (open_video(decord.VideoReader(str(path))).fingerprint for path in (short, other))
    assert same == video.fingerprint != different


def test_a_fragmented_mp4_that_ends_at_damage_gets_a_note(short, tmp_path, caplog):
    path = tmp_path / "fragments.mp4"
    with (
        av.open(short) as source,
        av.open(path, "w", options={"movflags": "frag_every_frame+empty_moov"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in packets(source.streams.video[0]):
            packet.stream = stream
            copy.mux(packet)
    assert open_video(path).duration == pytest.approx(2, abs=0.1) and not caplog.text
    fragments = path.read_bytes().split(b"moof")
    path.write_bytes(b"moof".join(fragments[:10])[:-4] + bytes(8) + b"moof".join(fragments[10:]))
    assert open_video(path).duration < 1
    assert "fragments.mp4 may be damaged" in caplog.text
