"""Sources that are read once, as they arrive: a growing file, a capture device, a stream."""

import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import av

from surgant import InputError
from surgant.video.container import CONTAINERS, FILE_ONLY, open_file, picture_stream
from surgant.video.index import load_index
from surgant.video.parts import reading

CAMERA_PREFIX = "camera:"
CAMERA_FORMAT = {"darwin": "avfoundation", "win32": "dshow"}.get(sys.platform, "v4l2")
SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "rtp", "tcp", "http", "https")
NETWORK_ONLY = {
    "protocol_whitelist": ",".join([*SCHEMES, "tls"]),
    "format_whitelist": f"{CONTAINERS},rtsp,rtp,sdp,mpjpeg,live_flv",
    "tls_verify": "1",
}
QUICK_START = {"analyzeduration": "1000000"}  # microseconds
POLL_SECONDS = 0.05
HEADER_BYTES = 1 << 20


@dataclass(frozen=True)
class Feed:
    """A source, which has ended once it has been silent for `patience` seconds."""

    name: str  # for messages, so without passwords
    target: Path | str
    options: dict[str, str]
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
        options: dict[str, Any] = {"container_options": self.options | QUICK_START, "timeout": timeout}
        try:
            container = av.open(target, "r", self.format, **options)
        except av.FFmpegError as error:
            cause = "no answer" if isinstance(error, av.ExitError) else error.strerror
            # Not chained, because FFmpeg's own message repeats the password.
            raise InputError(f"{self.name} cannot be opened: {cause}. Check the source.") from None
        with container:
            yield picture_stream(container, self.name)


def find_feed(source: str | Path, patience: float, follow: bool) -> Feed | None:
    """Return the feed that `source` names, or None if it is for `open_video`."""
    path, text = Path(source), str(source)
    with reading(path):
        if text.startswith(tuple(f"{scheme}://" for scheme in SCHEMES)):
            return Feed(_without_secrets(text), text, NETWORK_ONLY, patience)
        if path.is_file():
            if not follow and not _is_growing(path, patience):
                return None
            _refuse_unfinished_mp4(path)
            return Feed(text, path, FILE_ONLY, patience)
        if path.is_char_device() or text.startswith(CAMERA_PREFIX):
            return Feed(text, text.removeprefix(CAMERA_PREFIX), {}, patience, CAMERA_FORMAT)
    return None


def _without_secrets(url: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[/?]', rest.rpartition('@')[2])[0]}"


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
