"""Sources that are read once, as they arrive: a growing file, a capture device, a stream."""

import errno
import re
import ssl
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import av
import certifi
from av.container import InputContainer

from surgant import InputError
from surgant.video.container import CONTAINERS, FILE_ONLY, open_file, picture_stream
from surgant.video.index import load_index
from surgant.video.parts import reading

CAMERA_PREFIX = "camera:"
CAMERA_FORMAT = {"darwin": "avfoundation", "win32": "dshow"}.get(sys.platform, "v4l2")
# AVFoundation takes only a rate that the camera lists, and FFmpeg's default of 29.97 seldom is one.
MAC_CAMERA_RATES = ("30", "60", "25", "50", "30000/1001", "60000/1001", "24", "20", "15", "10", "5")
TLS_SCHEMES = ("rtsps", "rtmps", "https")
SCHEMES = ("rtsp", "rtmp", "udp", "rtp", "tcp", "http", *TLS_SCHEMES)
NETWORK_ONLY = {
    "protocol_whitelist": ",".join([*SCHEMES, "tls", "srt"]),
    "format_whitelist": f"{CONTAINERS},rtsp,rtp,sdp,mpjpeg,live_flv",
    "tls_verify": "1",
    "rtsp_flags": "prefer_tcp",  # UDP only if TCP is refused, since a firewall drops UDP without a word
}
PROBE_SECONDS = 1
QUICK_START = {"analyzeduration": str(PROBE_SECONDS * 1_000_000)}
UNKNOWN_PROTOCOL = (
    f"that protocol is not available. Use {', '.join(SCHEMES)}, or have another program relay the stream: "
    "`ffmpeg -i URL -c copy -f mpegts udp://127.0.0.1:5000`, and watch the second address."
)
POLL_SECONDS = 0.05
HEADER_BYTES = 1 << 20


@dataclass(frozen=True)
class Feed:
    """A source, which may be silent for `patience` seconds."""

    name: str  # for messages, so without passwords
    target: Path | str
    options: Sequence[dict[str, str]]  # tried in turn
    patience: float
    format: str | None = None

    @contextmanager
    def open(self, stop: threading.Event) -> Iterator[av.VideoStream]:
        if isinstance(self.target, Path):
            with (
                reading(self.target),
                self.target.open("rb", buffering=0) as file,
                self._open(_Tail(file, self.patience, stop), timeout=None) as stream,
            ):
                yield stream
        else:
            with self._open(self.target, timeout=self.patience) as stream:
                yield stream

    @contextmanager
    def _open(self, target: Any, timeout: float | None) -> Iterator[av.VideoStream]:
        with self._container(target, timeout) as container:
            yield picture_stream(container, self.name)

    def _container(self, target: Any, timeout: float | None) -> InputContainer:
        # Which options apply is not known beforehand: an http address may redirect to https.
        warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)
        for options in self.options:
            settings: dict[str, Any] = {"container_options": options | QUICK_START, "timeout": timeout}
            try:
                return av.open(target, "r", self.format, **settings)
            except av.FFmpegError as error:
                refusal = self._refusal(error)
        # Not chained, because FFmpeg's own message repeats the password.
        raise InputError(f"{self.name} cannot be opened: {refusal}")

    def _refusal(self, error: av.FFmpegError) -> str:
        if isinstance(error, av.ProtocolNotFoundError):
            return UNKNOWN_PROTOCOL
        if isinstance(error, av.ExitError):
            return "no answer. Check the source."
        if error.errno == errno.EIO and self.name.startswith(TLS_SCHEMES):  # all that FFmpeg says of it
            return (
                "the secure connection failed. Check that the server's certificate is valid for this host "
                "name. If it is from your own authority, or self-signed, name that one with --ca-file."
            )
        return f"{error.strerror}. Check the source."


def find_feed(source: str | Path, patience: float, follow: bool, ca_file: str | Path | None) -> Feed | None:
    """Return the feed that `source` names, or None if it is for `open_video`."""
    path, text = Path(source), str(source)
    if url := re.fullmatch(r"([a-zA-Z][a-zA-Z0-9+.-]+)://(.*)", text):
        return _stream(url[1].lower(), url[2], patience, ca_file)
    with reading(path):
        if path.is_file():
            if not follow and not _is_growing(path, patience):
                return None
            _refuse_unfinished_mp4(path)
            return Feed(text, path, [FILE_ONLY], patience)
        if path.is_char_device() or text.startswith(CAMERA_PREFIX):
            rates = [{"framerate": rate} for rate in MAC_CAMERA_RATES if CAMERA_FORMAT == "avfoundation"]
            return Feed(text, text.removeprefix(CAMERA_PREFIX), rates or [{}], patience, CAMERA_FORMAT)
    return None


def _stream(scheme: str, rest: str, patience: float, ca_file: str | Path | None) -> Feed:
    name = f"{scheme}://{re.split('[/?]', rest.rpartition('@')[2])[0]}"
    if scheme not in (*SCHEMES, "srt"):  # PyAV's wheels lack SRT, but other builds of FFmpeg have it
        raise InputError(f"{name} cannot be opened: {UNKNOWN_PROTOCOL}")
    if ca_file is not None:
        try:
            ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise InputError(f"{ca_file} is missing or holds no certificate. Give a PEM file.") from error
    # The FFmpeg in PyAV's wheels looks for the authorities where the machine that built it kept them.
    authorities = ca_file or ssl.get_default_verify_paths().cafile or certifi.where()
    return Feed(name, f"{scheme}://{rest}", [NETWORK_ONLY | {"ca_file": str(authorities)}], patience)


def _is_growing(path: Path, patience: float) -> bool:
    """Watch a file that was written lately, unless its header shows that it is complete."""
    status = path.stat()
    wait = min(patience, status.st_mtime + patience - time.time())
    deadline = time.monotonic() + wait
    with suppress(InputError):
        if wait <= 0 or load_index(path).complete:
            return False
    while path.stat().st_size == status.st_size:
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def _refuse_unfinished_mp4(path: Path) -> None:
    if path.suffix.lower() in (".mp4", ".m4v", ".mov") and path.stat().st_size > HEADER_BYTES:
        try:
            with open_file(path):
                pass
        except InputError as error:
            raise InputError(
                f"{path} cannot be read until it is finished. Record to .ts, .mkv or fragmented .mp4."
            ) from error


class _Tail:
    """A file whose end is waited at. It has no `seek`, so FFmpeg reads it as a stream."""

    def __init__(self, file: BinaryIO, patience: float, stop: threading.Event) -> None:
        self._file, self._patience, self._stop = file, patience, stop

    def read(self, size: int) -> bytes:
        deadline = time.monotonic() + self._patience
        while not (data := self._file.read(size)):
            if time.monotonic() > deadline or self._stop.wait(POLL_SECONDS):
                self._patience = 0  # FFmpeg asks again after the end
                break
        return data
