"""Decodes a feed from start to end, and picks the frame of each sample."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av

from surgant import InputError
from surgant.video.base import ROUNDING, Picture, check_duration
from surgant.video.container import is_broadcast, packets, stores_order_only
from surgant.video.feeds import POLL_SECONDS, Feed
from surgant.video.index import LONGEST_LOSS, LONGEST_PAUSE
from surgant.video.pictures import Display

logger = logging.getLogger(__name__)


class Sample(NamedTuple):
    time: float  # i / fps, counted from the first picture
    frame: Picture
    dropped: int  # how many samples were left out just before this one


def feed_samples(feed: Feed, stream: av.VideoStream, fps: float) -> Iterator[Sample]:
    """Yield each sample as soon as it is known which frame is the last one not after it."""
    count, display, shown = 0, None, None

    def until(end: float) -> Iterator[Sample]:
        nonlocal count
        while display and shown and count / fps < end:
            check_duration(feed.name, count / fps)
            yield Sample(count / fps, display(shown), 0)
            count += 1

    end = 0.0
    for start, end, frame in _timed_frames(feed, stream):  # noqa: B007
        yield from until(start - ROUNDING)
        display, shown = display or Display(stream, frame), frame
        yield from until(start + ROUNDING)
    if shown is None:
        raise InputError(f"{feed.name} gave no picture that can be decoded. Check that it is sending video.")
    yield from until(end - ROUNDING)


def _timed_frames(feed: Feed, stream: av.VideoStream) -> Iterator[tuple[float, float, av.VideoFrame]]:
    """Yield (start, expected end, frame) on a clock that starts at 0 and runs on when the source's jumps."""
    tick, step = float(stream.time_base or 1), 1 / float(stream.guessed_rate or 25)
    by_order = stores_order_only(stream)
    # A file keeps the clock that `open_video` will give it; on a network a long gap is an outage.
    longest = LONGEST_PAUSE if isinstance(feed.target, Path) and is_broadcast(stream) else LONGEST_LOSS
    offset, previous = None, -step
    for frame in _frames(feed, stream):
        stamp = frame.dts if by_order else frame.pts
        start = previous + step
        if stamp is not None:
            if offset is None or not -1 < stamp * tick + offset - previous <= max(longest, 2 * step):
                offset = start - stamp * tick
            start = stamp * tick + offset
        if start > previous:
            yield start, start + step, frame
            previous = start


def _frames(feed: Feed, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """Decode as a player does, carrying on past damage, until the source ends or breaks off."""
    decoder = stream.codec_context
    decoder.thread_type = "AUTO"
    while True:
        try:
            for packet in packets(stream):
                with suppress(av.InvalidDataError):
                    yield from decoder.decode(packet)
        except BlockingIOError:  # a device that has no frame yet
            time.sleep(POLL_SECONDS)
            continue
        except av.FFmpegError as error:
            cause = f"silent for {feed.patience:g} s" if isinstance(error, av.ExitError) else error.strerror
            logger.warning("%s broke off: %s.", feed.name, cause)
        break
    with suppress(av.InvalidDataError):
        yield from decoder.decode(None)
