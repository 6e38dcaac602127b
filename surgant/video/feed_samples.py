"""Picks the frame of each sample of a feed."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from surgant.video.base import ROUNDING, Picture, check_duration
from surgant.video.feed_reader import FeedReader, Shown
from surgant.video.feeds import Feed


class Sample(NamedTuple):
    time: float  # i / fps, counted from the first picture
    frame: Picture
    dropped: int  # how many samples were left out just before this one


def feed_samples(feed: Feed, fps: float, stop: threading.Event) -> Generator[Sample, None, None]:
    """Yield each sample as soon as it is known which frame is the last one not after it."""
    count = dropped = 0
    shown = Shown(0.0, None)

    def until(end: float) -> Iterator[Sample]:
        nonlocal count, dropped
        while count / fps < end:
            check_duration(feed.name, count / fps)
            if shown.picture:
                yield Sample(count / fps, shown.picture(), dropped)
            count, dropped = count + 1, 0 if shown.picture else dropped + 1

    with closing(FeedReader(feed, stop).read()) as arriving:
        for following in arriving:
            yield from until(following.start - ROUNDING)
            shown = following
            if shown.picture:
                yield from until(shown.start + ROUNDING)
