import threading
import time
from itertools import islice
from types import SimpleNamespace

import av
import numpy as np
import pytest

from surgant import InputError
from surgant.video import feeds, live, open_video
from surgant.video.live import live_frames
from tests.video.clips import shown_times


@pytest.fixture
def clock(monkeypatch):
    """The consumer's clock, which moves only when a test moves it."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(live, "time", clock)
    return clock


def test_a_finished_file_gives_every_sample_however_slow_the_consumer(videos, clock):
    samples = []
    for sample in live_frames(videos / "vfr_gap.mp4", 0.75):
        samples.append(sample)
        clock.now += 10
    times, frames, dropped = zip(*samples, strict=True)
    assert times == tuple(number / 0.75 for number in range(15))
    assert not any(dropped)
    assert np.array_equal(frames, open_video(videos / "vfr_gap.mp4").frames_at(times))


@pytest.mark.parametrize(
    "name", ["clock_restarts.ts", "size_changes.ts", "vfr_gap.mkv", "fragmented.mp4", "h264_bframes.avi"]
)
def test_following_gives_the_frames_of_the_finished_file(videos, clock, name):
    times, frames, _ = zip(*live_frames(videos / name, 1.5, patience=0.01, follow=True), strict=True)
    assert times == tuple(number / 1.5 for number in range(30))
    assert np.array_equal(frames, open_video(videos / name).frames_at(times))


@pytest.mark.parametrize("name", ["h264.ts", "h264.mkv", "fragmented.mp4"])
def test_a_growing_file_is_recognised_and_read_as_it_grows(videos, tmp_path, clock, monkeypatch, name):
    data, path = (videos / name).read_bytes(), tmp_path / name
    third = len(data) // 3
    with path.open("wb", buffering=0) as recorder:
        recorder.write(data[:third])
        # The recorder writes on while the file is being watched for growth.
        watching = {"sleep": lambda _: recorder.write(data[third : 2 * third])}
        monkeypatch.setattr(feeds, "time", SimpleNamespace(**vars(time) | watching))
        samples = live_frames(path, 1, patience=1)
        early = list(islice(samples, 3))
        recorder.write(data[2 * third :])
    assert shown_times(sample.frame for sample in [*early, *samples]) == list(range(20))


def test_a_slow_consumer_loses_samples_and_is_told(videos, clock):
    seen = []
    for sample in live_frames(videos / "h264.ts", 0.5, patience=0.01, follow=True):
        for thread in threading.enumerate():
            if thread.name == "surgant-feed":
                thread.join()  # all ten samples are now waiting
        seen.append((sample.time, sample.dropped))
        assert shown_times([sample.frame]) == [sample.time]
        clock.now += 5
    assert seen == [(0, 0), (4, 1), (10, 2), (14, 1), (18, 1)]


def test_reading_waits_for_the_consumer_and_stops_with_it(videos, monkeypatch):
    made, plain = [], live.feed_samples
    monkeypatch.setattr(live, "feed_samples", lambda *feed: (made.append(1) or s for s in plain(*feed)))
    samples = live_frames(videos / "h264.ts", 25, follow=True)
    next(samples)
    (reader,) = (thread for thread in threading.enumerate() if thread.name == "surgant-feed")
    reader.join(0.3)
    samples.close()
    reader.join(10)
    assert not reader.is_alive()
    assert len(made) <= live.WAITING_SAMPLES + 2


@pytest.mark.parametrize("name", ["h264.ts", "mpeg2.ts", "h264.mkv", "fragmented.mp4"])
@pytest.mark.parametrize("place", [0.41, 0.47, 0.53])
def test_a_damaged_frame_is_dropped_and_the_clock_runs_on(videos, tmp_path, clock, caplog, name, place):
    data = bytearray((videos / name).read_bytes())
    with av.open(videos / name) as file:
        frames = [(bytes(packet), packet.pos) for packet in file.demux(video=0)]
    # Inside a picture that others rest on, where only the decoder can see it.
    victim, position = max(frames[int(place * 500) :][:6], key=lambda frame: len(frame[0]))
    pieces = (victim[start : start + 24] for start in range(len(victim) // 2, len(victim) - 24))
    start = next(
        data.index(piece, position) for piece in pieces if piece in data[position:][: 2 * len(victim)]
    )
    data[start : start + 24] = b"\xff" * 12 + bytes(12)
    (tmp_path / name).write_bytes(data)
    samples = live_frames(tmp_path / name, 25, patience=0.01, follow=True)
    whole, dropped, count = open_video(videos / name).sweep(np.arange(500) / 25), 0, 0
    for count, sample in enumerate(samples, 1):
        dropped += sample.dropped
        assert sample.time == (count + dropped - 1) / 25
        assert np.array_equal(sample.frame, next(islice(whole, sample.dropped, None))), sample.time
    assert count + dropped == 500
    assert 0 < dropped <= 110
    assert f"{name} is damaged before" in caplog.text


def test_lost_packets_do_not_stop_the_clock(videos, clock):
    times, frames, _ = zip(
        *live_frames(videos / "corrupt_middle.ts", 1, patience=0.01, follow=True), strict=True
    )
    assert shown_times(frames) == list(times)
    assert set(range(20)) > set(times) >= {*range(8), *range(14, 20)}


def test_a_jump_in_a_followed_file_is_noted(videos, clock, caplog):
    list(live_frames(videos / "clock_restarts.ts", 0.1, patience=0.01, follow=True))
    assert "jumps back by 0:10 at 0:10" in caplog.text


def test_a_followed_file_that_stops_unfinished_is_noted(videos, clock, caplog):
    caplog.set_level("INFO", "surgant")
    list(live_frames(videos / "h264.mkv", 0.1, patience=0.01, follow=True))
    assert "has not grown for 0.01 s" in caplog.text and "cut off" not in caplog.text
    list(live_frames(videos / "truncated.mkv", 0.1, patience=0.01, follow=True))
    assert "truncated.mkv may be cut off" in caplog.text


def test_a_followed_playlist_opens_nothing(videos, tmp_path):
    (tmp_path / "a.ts").write_bytes((videos / "h264.ts").read_bytes())
    (tmp_path / "list.ts").write_text("ffconcat version 1.0\nfile a.ts\n")
    with pytest.raises(InputError, match=r"list\.ts"):
        next(live_frames(tmp_path / "list.ts", 1, patience=0.01, follow=True))


def test_an_unfinished_mp4_is_refused_at_once(videos, tmp_path):
    (tmp_path / "a.mp4").write_bytes((videos / "truncated_no_moov.mp4").read_bytes() + bytes(2 << 20))
    with pytest.raises(InputError, match="until it is finished"):
        next(live_frames(tmp_path / "a.mp4", 1, follow=True))


def test_a_simulated_capture_device(monkeypatch, clock):
    monkeypatch.setattr(feeds, "CAMERA_FORMAT", "lavfi")
    samples = list(islice(live_frames("camera:testsrc=s=64x48", 2), 3))
    assert [(sample.time, sample.frame.shape) for sample in samples] == [
        (t, (48, 64, 3)) for t in (0, 0.5, 1)
    ]
