"""Reads a feed to its end, and connects again when it breaks off."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av

from surgant import InputError
from surgant.times import format_time
from surgant.video.base import Picture
from surgant.video.container import input_of
from surgant.video.endings import is_cut_off
from surgant.video.feed_clock import FeedClock, counts_from_zero
from surgant.video.feed_frames import sound_frames
from surgant.video.feeds import POLL_SECONDS, Feed
from surgant.video.pictures import Display

logger = logging.getLogger(__name__)

RETRY_SECONDS = 0.25
LONGEST_GROUP = 30.0  # seconds of packets that may come before the first key frame
END_SLACK = 1.0  # seconds by which a recording's pictures may fall short of its stated length


class Shown(NamedTuple):
    """What is shown from `start` on. Without a picture, that is unknown."""

    start: float
    picture: Callable[[], Picture] | None


class FeedReader:
    """Only a file, a device or a recording can come to its end. A live stream that closes has broken off."""

    def __init__(self, feed: Feed, stop: threading.Event) -> None:
        self._feed, self._stop, self._clock = feed, stop, FeedClock(feed.name)
        self._is_file = isinstance(feed.target, Path)
        self._size: tuple[int, int] | None = None  # of the first picture
        self._opening: tuple[bytes, int | None] | None = None  # the last connection's first packet
        self._deadline: float | None = None  # set while it has broken off
        self._cause: str | None = None  # of the present connection's end, if that was no plain close
        self._heard = 0.0  # when the source last gave a sign of life
        self._has_picture = self._has_noted_damage = False

    def read(self) -> Generator[Shown, None, None]:
        """Yield the pictures on one clock. Raise InputError if the feed breaks off for good."""
        name, patience = self._feed.name, self._feed.patience
        while True:
            try:
                cause = yield from self._connection()
            except InputError as error:
                if self._size is None:
                    raise
                cause = str(error)
            if cause is None or self._stop.is_set():
                return
            broke_off = f"{name} broke off at {format_time(self._clock.end)}"
            if self._is_file:
                raise InputError(f"{broke_off}: {cause} Check the recording.")
            if self._deadline is None:
                logger.warning("%s: %s Connecting again for up to %g s.", broke_off, cause, patience)
                self._deadline = time.monotonic() + patience
            elif time.monotonic() >= self._deadline:
                raise InputError(
                    f"{broke_off}, and was not back within {patience:g} s. "
                    f"To wait longer, raise --patience. At the last attempt, {cause}"
                )
            if self._stop.wait(min(RETRY_SECONDS, patience / 4)):
                return

    def _connection(self) -> Generator[Shown, None, str | None]:
        """Yield one connection's pictures. Return why it broke off, or None if the source is finished."""
        asked = time.monotonic()
        with self._feed.open(self._stop) as stream:
            self._cause, self._has_picture, self._heard = None, False, time.monotonic()
            # FFmpeg takes a fragmented MP4's length from its first fragments.
            length = None if "mp4" in stream.container.format.name else input_of(stream).duration
            is_recording = self._is_file or bool(length or input_of(stream).size)
            packets = self._packets(stream)
            first = next(packets, None)
            # A server need not say that it sends a recording. That then shows when it comes again.
            has_own_clock = self._feed.format is None and not counts_from_zero(stream)
            is_replay = self._opens_as_before(first) and (is_recording or has_own_clock)
            is_live = not (is_replay or (is_recording and self._size is None))
            self._clock.connect(stream, asked, is_live=is_live)
            yield from self._pictures(stream, chain([] if first is None else [first], packets))
            if self._size is None:
                raise InputError(
                    f"{self._feed.name} gave no picture that can be decoded. Check that it is sending video."
                )
            yield Shown(self._clock.end, None)
            if self._stop.is_set():
                return None
            if isinstance(path := self._feed.target, Path) and is_cut_off(path, stream):
                logger.warning("%s may be cut off: it stopped growing unfinished.", path)
            elif self._is_file:
                logger.info("%s has not grown for %g s, so it counts as finished.", path, self._feed.patience)
            if length and not (self._is_file or input_of(stream).size):
                is_finished = abs(self._clock.end - length / av.time_base) <= END_SLACK
            else:
                is_finished = is_recording or self._feed.format is not None
        return self._cause or (None if is_finished else "it closed the connection.")

    def _opens_as_before(self, first: av.Packet | None) -> bool:
        """Say whether a connection starts with the picture and the time stamp that the last one did."""
        if first is None:
            return False
        earlier, self._opening = self._opening, (bytes(first), first.pts)
        return self._opening == earlier

    def _pictures(self, stream: av.VideoStream, packets: Iterator[av.Packet]) -> Iterator[Shown]:
        display, after_damage = None, False
        for frame in sound_frames(stream, packets):
            if frame is None:
                after_damage = self._has_picture  # a stream may be joined between key frames
                yield Shown(self._clock.end, None)
                continue
            start = self._clock.place(frame, after_damage=after_damage)
            if start is not None:
                self._note(start, after_damage)
                display = display or Display(stream, frame, self._size)
                self._size, self._deadline = display.size, None
                yield Shown(start, partial(display, frame))
            elif self._deadline is not None and time.monotonic() > self._deadline:
                self._cause = "it sent only pictures that it had sent before."
                return
            self._has_picture, self._heard, after_damage = True, time.monotonic(), False

    def _note(self, start: float, after_damage: bool) -> None:
        if self._deadline is not None:
            logger.warning("%s is back at %s.", self._feed.name, format_time(start))
        elif after_damage and not self._has_noted_damage:
            self._has_noted_damage = True
            logger.warning(
                "%s is damaged before %s. Samples are dropped from any damage to the next key frame.",
                *(self._feed.name, format_time(start)),
            )

    def _packets(self, stream: av.VideoStream) -> Iterator[av.Packet]:
        """Yield the picture packets until the source closes, fails, or sends only what is of no use."""
        silent = f"it was silent for {self._feed.patience:g} s."
        key_frame_due = time.monotonic() + LONGEST_GROUP
        try:
            for packet in _polled(stream):
                if packet is not None and packet.size and packet.stream_index == stream.index:
                    if not self._has_picture:
                        self._heard = min(time.monotonic(), key_frame_due)
                    yield packet
                if self._stop.is_set():
                    return
                if not self._is_file and time.monotonic() - self._heard > self._feed.patience:
                    self._cause = silent
                    return
        except av.FFmpegError as error:
            self._cause = silent if isinstance(error, av.ExitError) else f"{error.strerror}."


def _polled(stream: av.VideoStream) -> Iterator[av.Packet | None]:
    """Yield all the source's packets, and None while a device has no frame yet."""
    while True:
        try:
            yield from input_of(stream).demux()
            return
        except BlockingIOError:
            time.sleep(POLL_SECONDS)
            yield None
