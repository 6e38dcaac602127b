"""Samples of a video as it arrives."""

import math
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from processing_surgant.frames import FrameSampling
from surgant import InputError
from surgant.video.feed_reader import LONGEST_GROUP
from surgant.video.feed_samples import Sample, feed_samples
from surgant.video.feeds import Feed, find_feed
from surgant.video.sources import VideoSource, open_video

WAITING_SAMPLES = 16  # how many may wait for the consumer before reading pauses


Samples = Generator[Sample, None, None]


def live_frames(
    source: VideoSource,
    fps: float,
    *,
    patience: float = 10.0,
    follow: bool = False,
    ca_file: str | Path | None = None,
) -> Samples:
    """Yield the frame at each i / fps of a video, a growing file, a capture device or a stream URL.

    A finished video gives every sample. The others drop samples when the consumer takes longer than 1 / fps
    for each, and where pictures are damaged or missing. A file ends after `patience` seconds without growth;
    `follow` takes it as growing without checking. A stream or a device that breaks off is opened again, and
    raises InputError unless it is back within `patience`. `ca_file` names the authorities that TLS trusts.
    """
    sampling = FrameSampling(fps=fps)
    if not 0 < patience < math.inf:
        raise InputError(f"The patience must be a number of seconds above 0, not {patience:g}.")
    feed = find_feed(source, patience, follow, ca_file) if isinstance(source, str | Path) else None
    if feed is not None:
        with closing(_ReadAhead(feed, fps)) as arriving:
            yield from _keeping_up(arriving, fps)
        return
    video = open_video(source)
    times = sampling.sample_times(video.duration)
    with closing(video.sweep(times)) as frames:
        yield from (Sample(float(at), frame, 0) for at, frame in zip(times, frames, strict=True))


def _keeping_up(arriving: "_ReadAhead", fps: float) -> Samples:
    """Drop only for time that the consumer took, so that a burst or a backlog is not mistaken for lag."""
    behind = 0.0  # in samples
    while (sample := arriving.take()) is not None:
        dropped, missing = 0, sample.dropped
        while behind - dropped >= 1 and arriving.has_sample():
            sample, dropped = arriving.take() or sample, dropped + 1
            missing += sample.dropped
        start = time.monotonic()
        yield sample._replace(dropped=dropped + missing)
        behind = max(0.0, (behind - dropped) % 1 + (time.monotonic() - start) * fps - 1)


class _ReadAhead:
    """Decodes in a thread, since a device or a socket loses what is not read in time."""

    def __init__(self, feed: Feed, fps: float) -> None:
        self._samples: deque[Sample] = deque()
        self._room = threading.Semaphore(WAITING_SAMPLES)
        self._ready = threading.Semaphore(0)  # released for each sample, and once at the end
        self._stop = threading.Event()
        self._error: Exception | None = None
        self._name = feed.name
        # Longer than a silence, a new connection and its first key frame take together.
        longest = min(1 / fps + 4 * feed.patience + LONGEST_GROUP, threading.TIMEOUT_MAX)
        self._longest_wait = None if isinstance(feed.target, Path) else longest
        self._thread = threading.Thread(target=self._read, args=(feed, fps), name="surgant-feed", daemon=True)
        self._thread.start()

    def has_sample(self) -> bool:
        return bool(self._samples)

    def take(self) -> Sample | None:
        """Wait for the next sample. None is the end."""
        # PyAV never returns from a read while data arrives for a stream that was not there at first.
        if not self._ready.acquire(timeout=self._longest_wait):
            raise InputError(
                f"{self._name} has sent data but no picture for {self._longest_wait:.0f} s. "
                "If its settings were changed, start again."
            )
        if self._samples:
            self._room.release()
            return self._samples.popleft()
        if self._error:
            raise self._error
        return None

    def close(self) -> None:
        self._stop.set()
        self._room.release()
        self._thread.join(1)  # on a silent socket it ends later, by its timeout

    def _read(self, feed: Feed, fps: float) -> None:
        try:
            with closing(feed_samples(feed, fps, self._stop)) as samples:
                for sample in samples:
                    self._room.acquire()
                    if self._stop.is_set():
                        break
                    self._samples.append(sample)
                    self._ready.release()
        except Exception as error:  # raised again in the consumer
            self._error = error
        finally:
            self._ready.release()
