"""Streams from servers that each test starts on loopback, and simulated cameras."""

import errno
import socket
import threading
import time
from itertools import islice
from types import SimpleNamespace

import av
import certifi
import pytest

from surgant import InputError
from surgant.video import feed_clock, feed_reader, feeds, live
from surgant.video.live import live_frames
from tests.make_videos import x264
from tests.video.clips import clip, shown_times
from tests.video.servers import HTTP_OK, after, certificate, rtsp, serving, then_silent

PLAIN = x264("keyint=25:bframes=0")


@pytest.fixture(autouse=True)
def direct_and_unhurried(monkeypatch):
    """No proxy comes between, and the consumer is never late."""
    monkeypatch.delenv("http_proxy", raising=False)
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: 0.0))


@pytest.fixture(scope="module")
def piece(tmp_path_factory):
    """Return 3 s of MPEG-TS that show the times from `start` on, and are stamped from `stamp` on."""
    folder = tmp_path_factory.mktemp("pieces")

    def make(start=0, stamp=100, muxing=""):
        name, options = f"{start}-{stamp}{muxing}.ts", f"{PLAIN} -output_ts_offset {stamp} {muxing}"
        return (
            folder / name
            if (folder / name).exists()
            else clip(folder, name, 3, first_ms=1000 * start, options=options)
        )

    return make


def sized(data, sent=None):
    return b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data) + data[:sent]


def watched(url, patience=0.3, **options):
    """Return each sample's (time, time shown, dropped), and the error that ended them, if any."""
    seen = []
    try:
        for sample in live_frames(url, 1, patience=patience, **options):
            seen.append((sample.time, *shown_times([sample.frame]), sample.dropped))
    except InputError as error:
        return seen, str(error)
    return seen, None


def unbroken(count):
    return [(time, time, 0) for time in range(count)]


@pytest.mark.parametrize(("scheme", "header"), [("tcp", b""), ("http", HTTP_OK), ("HTTP", HTTP_OK)])
def test_a_stream_that_stays_away_gives_its_samples_and_then_fails(piece, recwarn, scheme, header):
    with serving(header + piece().read_bytes()) as address:
        seen, error = watched(f"{scheme}://{address}")
    assert seen == unbroken(3)
    assert f"{address} broke off at 0:03, and was not back within 0.3 s" in error
    assert not [warning for warning in recwarn if issubclass(warning.category, UserWarning)]


@pytest.mark.parametrize("ending", [bytes, then_silent])
def test_a_stream_that_returns_keeps_its_own_clock(piece, caplog, ending):
    sessions = ending(piece().read_bytes()), b"", piece(5, 105).read_bytes()
    with serving(*sessions) as address:
        seen, error = watched(f"tcp://{address}", 0.6)
    assert seen == [*unbroken(3), (5, 5, 2), (6, 6, 0), (7, 7, 0)]
    assert ("silent for 0.6 s" if ending is then_silent else "closed the connection") in caplog.text
    assert "is back at 0:05" in caplog.text
    assert "broke off at 0:08" in error


def test_pictures_that_are_sent_again_are_passed_over(piece):
    with serving(piece().read_bytes(), piece(1, 101).read_bytes()) as address:
        assert watched(f"tcp://{address}")[0] == unbroken(4)


@pytest.mark.parametrize("kind", ["restarts", "leaps", "rtsp"])
def test_where_the_clock_starts_afresh_the_outage_is_measured(piece, monkeypatch, kind):
    wall = SimpleNamespace(now=0.0, monotonic=lambda: wall.now)
    monkeypatch.setattr(feed_clock, "time", wall)
    monkeypatch.setattr(feed_reader, "time", wall)
    first, second = piece(), piece(50, 400 if kind == "leaps" else 100)

    def play(path):
        return rtsp(path, "TCP") if kind == "rtsp" else path.read_bytes()

    def outage(client):
        wall.now += 7

    with serving(play(first), outage, play(second), outage, outage) as address:
        seen, error = watched(f"{'rtsp' if kind == 'rtsp' else 'tcp'}://{address}", 10)
    # The first picture after the 7 s is shown at 9.96, when the last before them was at 2.96.
    assert seen[:4] == [*unbroken(3), (10, pytest.approx(50.04, abs=0.05), 7)]
    assert [time for time, *_ in seen[4:]] == [11, 12]
    assert "not back within 10 s" in error


def test_the_outage_is_measured_on_the_real_clock_too(piece):
    with serving(piece().read_bytes(), after(2.5, piece(50).read_bytes())) as address:
        seen = list(islice(live_frames(f"tcp://{address}", 1), 4))
    assert seen[3].time >= 5 and seen[3].dropped == seen[3].time - 3


def test_a_recording_of_stated_size_ends_without_an_error(piece):
    with serving(sized(piece().read_bytes())) as address:
        assert watched(f"http://{address}") == (unbroken(3), None)


@pytest.mark.parametrize(("scheme", "header"), [("tcp", b""), ("http", HTTP_OK)])
def test_a_recording_is_never_played_twice(piece, scheme, header):
    with serving(*[header + piece().read_bytes()] * 20) as address:
        seen, error = watched(f"{scheme}://{address}")
    assert seen == unbroken(3)
    assert "broke off at 0:03" in error  # without a size, its end cannot be told from a break


def test_a_still_picture_on_a_clock_that_runs_on_is_no_recording(piece):
    with serving(piece().read_bytes(), piece(0, 103).read_bytes()) as address:
        assert watched(f"tcp://{address}", 1)[0] == [(time, time % 3, 0) for time in range(6)]


def test_there_is_a_pause_before_every_new_connection(piece):
    pauses = []
    stop = SimpleNamespace(is_set=lambda: False, wait=lambda pause: pauses.append(pause) or len(pauses) == 2)
    with serving(piece().read_bytes(), piece(3, 103).read_bytes()) as address:
        feed = feeds.find_feed(f"tcp://{address}", 10, False, None)
        assert len(list(live.feed_samples(feed, 1, stop))) == 6
    assert pauses == [feed_reader.RETRY_SECONDS] * 2


def test_pictures_under_another_packet_number_end_in_an_error(piece, monkeypatch):
    monkeypatch.setattr(live, "LONGEST_GROUP", 0)
    other, done = piece(3, 103, "-mpegts_start_pid 512").read_bytes(), threading.Event()

    def session(client):
        client.sendall(piece().read_bytes())
        for _ in range(500):
            client.sendall(other)
            if done.wait(0.02):
                break

    with serving(session) as address:
        _, error = watched(f"tcp://{address}", 0.5)
        done.set()
    assert "has sent data but no picture for 3 s" in error


def test_a_download_that_is_cut_off_is_taken_up_or_fails(piece):
    data = piece().read_bytes()
    with serving(sized(data, len(data) * 6 // 10), sized(data)) as address:
        assert watched(f"http://{address}", 5) == (unbroken(3), None)
    with serving(sized(data, len(data) * 6 // 10)) as address:
        assert "broke off at 0:01" in watched(f"http://{address}")[1]


def test_padding_without_pictures_counts_as_silence(videos, caplog):
    data = (videos / "h264.ts").read_bytes()
    null_packet = b"\x47\x1f\xff\x10" + bytes(184)

    def session(client):
        client.sendall(data)
        for _ in range(500):
            client.sendall(null_packet * 20)
            time.sleep(0.01)

    with serving(session) as address:
        assert "broke off" in watched(f"tcp://{address}")[1]
    assert "silent for 0.3 s" in caplog.text


@pytest.mark.parametrize(
    ("transport", "offers"), [("TCP", ("TCP", "UDP")), ("TCP", ("TCP",)), ("UDP", ("UDP",))]
)
def test_rtsp_finds_the_transport_that_works(piece, transport, offers):
    with serving(rtsp(piece(), transport, offers=offers)) as address:
        seen, error = watched(f"rtsp://{address}/endoscope", 0.5)
    assert seen == unbroken(3)
    assert "broke off" in error


def test_an_rtsp_recording_ends_at_its_stated_length(piece):
    with serving(rtsp(piece(), "TCP", length=3)) as address:
        assert watched(f"rtsp://{address}/case") == (unbroken(3), None)
    with serving(rtsp(piece(), "TCP", length=30)) as address:
        assert "broke off" in watched(f"rtsp://{address}/case")[1]


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
@pytest.mark.parametrize("named_by", ["option", "system", "certifi"])
def test_a_trusted_certificate_verifies(piece, tmp_path, monkeypatch, scheme, named_by):
    pem, tls = certificate(tmp_path / "server")
    monkeypatch.setenv("SSL_CERT_FILE", str(pem if named_by == "system" else tmp_path / "none"))
    if named_by == "certifi":
        monkeypatch.setattr(certifi, "where", lambda: str(pem))
    session = sized(piece().read_bytes()) if scheme == "https" else rtsp(piece(), "TCP", length=3)
    with serving(session, tls=tls) as address:
        seen, _ = watched(f"{scheme}://{address}/a", 1, ca_file=pem if named_by == "option" else None)
    assert seen == unbroken(3)


@pytest.mark.parametrize("scheme", ["https", "rtsps", "rtmps"])
@pytest.mark.parametrize("fault", ["authority", "host", None])
def test_only_a_verified_server_is_spoken_to(tmp_path, scheme, fault):
    pem, tls = certificate(tmp_path / "server", "DNS:other.invalid" if fault == "host" else "IP:127.0.0.1")
    trusted = certificate(tmp_path / "other")[0] if fault == "authority" else pem
    heard = []
    with serving(lambda client: heard.append(client.recv(100)), tls=tls) as address:
        _, error = watched(f"{scheme}://nurse:secret@{address}/app/a", 2, ca_file=trusted)
    assert any(heard) == (fault is None)
    assert "secret" not in error
    assert fault is None or "--ca-file" in error


def test_a_wrong_ca_file_is_named(tmp_path):
    (tmp_path / "text.pem").write_text("no certificate")
    with serving() as address:
        for name in ("text.pem", "absent.pem"):
            assert (
                f"{name} is missing or holds no" in watched(f"https://{address}", ca_file=tmp_path / name)[1]
            )


@pytest.mark.parametrize("scheme", ["srt", "ftp"])
def test_a_protocol_that_is_lacking_gets_a_remedy(scheme):
    with socket.socket(type=socket.SOCK_DGRAM) as ours:
        ours.bind(("127.0.0.1", 0))
        _, error = watched(f"{scheme}://127.0.0.1:{ours.getsockname()[1]}?passphrase=secret")
    if "no answer" in error:
        pytest.skip("this build of FFmpeg has SRT")
    assert "relay the stream" in error
    assert "secret" not in error


def test_a_refusal_names_the_server_but_not_the_password():
    with serving(b"HTTP/1.0 404 Not Found\r\n\r\n") as address:
        _, error = watched(f"http://nurse:secret@{address}/feed?key=secret")
    assert f"http://{address} cannot be opened" in error
    assert "secret" not in error


@pytest.mark.parametrize("rate", ["30", "25", "60000/1001"])
def test_a_simulated_mac_camera_is_asked_for_a_rate_that_it_has(monkeypatch, rate):
    plain = av.open

    def camera(name, mode, format, container_options, **settings):
        if (format, container_options.get("framerate")) != ("avfoundation", rate):
            raise av.error.OSError(errno.EIO, "Input/output error")
        return plain("testsrc=s=64x48:d=2", mode, "lavfi", **settings)

    monkeypatch.setattr(feeds, "CAMERA_FORMAT", "avfoundation")
    monkeypatch.setattr(av, "open", camera)
    assert [sample.time for sample in live_frames("camera:0", 1)] == [0, 1]


def test_a_simulated_camera_that_stops_giving_frames_fails(monkeypatch):
    polled, frames = feed_reader._polled, iter(range(50))

    def unplugged(stream):
        for packet in polled(stream):
            yield None if next(frames, None) is None else packet

    monkeypatch.setattr(feeds, "CAMERA_FORMAT", "lavfi")
    monkeypatch.setattr(feed_reader, "_polled", unplugged)
    seen, error = watched("camera:testsrc=s=64x48", 0.1)
    assert len(seen) == 2
    assert "broke off at 0:02" in error
