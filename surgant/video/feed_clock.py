"""Seconds since a feed's first picture, across jumps of its own clock and new connections."""

import logging
import math
import time

import av

from surgant.video.container import is_broadcast, stores_order_only
from surgant.video.feeds import PROBE_SECONDS
from surgant.video.file import describe_jump
from surgant.video.index import LONGEST_LOSS, LONGEST_PAUSE

logger = logging.getLogger(__name__)

JITTER = 1.0  # seconds; a frame that is stamped so little too early is passed over, and marks no jump


def counts_from_zero(stream: av.VideoStream) -> bool:
    """Say whether the format's time stamps start afresh with each connection."""
    return stream.container.format.name in ("rtsp", "mpjpeg")


class FeedClock:
    """Follows the source's time stamps. Where those of a live source start afresh, the wall clock counts."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.last = -math.inf  # when the latest frame starts
        self.end = 0.0  # and when the next is expected
        self._offset = 0.0  # from the source's clock to this one
        self._origin = 0.0  # when the source's clock was last seen to start
        self._wall_zero = math.inf  # time 0 on the wall clock, going by the least delayed frame

    def connect(self, stream: av.VideoStream, asked: float, *, is_live: bool) -> None:
        """Start on a stream that has just opened, and was asked for at `asked` on the wall clock."""
        self._tick, self._step = float(stream.time_base or 1), 1 / float(stream.guessed_rate or 25)
        self._by_order, self._is_live = stores_order_only(stream), is_live
        self._closes_pauses = is_broadcast(stream) and not is_live  # as `open_video` will
        self._is_session = counts_from_zero(stream)
        self._first_stamp = None if stream.start_time is None else stream.start_time * self._tick
        # Of the frame before. RTSP's first frame has none, and comes just before the first that does.
        self._stamp = (self._first_stamp or 0) - 2 * self._step
        # Opening reads ahead, so the first packet arrived before now.
        self._opened: float | None = max(asked, time.monotonic() - PROBE_SECONDS)

    def place(self, frame: av.VideoFrame, *, after_damage: bool) -> float | None:
        """Return when a frame starts, or None if that moment has been shown already."""
        ticks = frame.dts if self._by_order else frame.pts
        stamp = self._stamp + self._step if ticks is None else ticks * self._tick
        if (restart := self._restart(stamp, after_damage)) is not None:
            self._offset, self._origin = restart - stamp, restart
        start, self._stamp, self._opened = stamp + self._offset, stamp, None
        if start <= self.last:
            return None
        self.last, self.end = start, start + self._step
        self._wall_zero = min(self._wall_zero, time.monotonic() - start)
        return start

    def _restart(self, stamp: float, after_damage: bool) -> float | None:
        """Return when a frame starts if its stamp does not follow from those before it."""
        if self.last < 0:
            return 0.0
        start = stamp + self._offset
        if self._opened is not None:
            if not self._is_live:  # a recording, sent again from its start
                return None
            lead = 0 if self._first_stamp is None else stamp - self._first_stamp
            by_wall = max(self.end, self._opened - self._wall_zero + min(max(0, lead), LONGEST_LOSS))
            # A server may begin with the last key frame that it sent, and so a little in the past.
            earliest = max(self._origin + self._step, self.last - LONGEST_PAUSE)
            runs_on = not self._is_session and earliest < start <= by_wall + LONGEST_PAUSE
            return None if runs_on else by_wall
        longest = LONGEST_PAUSE if self._closes_pauses and not after_damage else LONGEST_LOSS
        if -JITTER < stamp - self._stamp <= max(longest, 2 * self._step):
            return None
        restart = max(self.end, time.monotonic() - self._wall_zero) if self._is_live else self.end
        outcome = "The time goes on by the wall clock" if self._is_live else "The jump is closed up"
        logger.warning(
            "%s: its clock jumps %s. %s.", self._name, describe_jump(self.end, start - self.end), outcome
        )
        return restart
