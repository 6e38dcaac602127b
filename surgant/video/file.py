"""A video file, decoded by PyAV: the right frame or an error, never a wrong one."""

import logging
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from surgant import InputError
from surgant.times import format_time
from surgant.video.base import Pictures, Video
from surgant.video.container import open_file
from surgant.video.decoding import Damage, Decoder
from surgant.video.index import Index, load_index
from surgant.video.parts import reading

logger = logging.getLogger(__name__)

JUMPS_NAMED = 3


class VideoFile(Video):
    """Times come from the packets themselves; no header is trusted for the rate or the length."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._path, self._threads = path, threads
        with reading(path):
            self._index = index = load_index(path)
        super().__init__(str(path), index.frame_times, index.duration, (index.width, index.height), [path])
        if index.stated_duration > index.duration + max(5, 2 / self.frame_rate):
            logger.warning(
                "%s may be cut off: its pictures end at %s, but its header says %s.",
                *(path, format_time(index.duration), format_time(index.stated_duration)),
            )
        elif index.cut_off:
            logger.warning(
                "%s may be cut off: its pictures end at %s, and the file is unfinished. Copy it again.",
                *(path, format_time(index.duration)),
            )
        elif index.unread_bytes:
            logger.warning(
                "%s may be damaged: its pictures end at %s, but more data follows. Copy it again.",
                *(path, format_time(index.duration)),
            )
        if len(index.jumps):
            _note_jumps(path, index)

    def numbered_frames(self, numbers: NDArray[np.intp]) -> Pictures:
        done = 0
        # The quick way stops at any irregularity. Decoding every frame then tells a quirk from damage.
        for quick in (True, False):
            if done == len(numbers):
                return
            with open_file(self._path) as stream:
                decoder = Decoder(stream, self._index, self._threads, quick)
                try:
                    for picture in decoder.pictures(numbers[done:]):
                        done += 1
                        yield picture
                except (Damage, av.FFmpegError) as error:
                    if not quick and done < len(numbers):
                        raise InputError(
                            f"{self.name} is damaged at {format_time(self.frame_times[numbers[done]])}. "
                            "Copy it again from the recorder, or re-encode it to keep what a player shows."
                        ) from error


def describe_jump(time: float, seconds: float) -> str:
    """Say how far a source's own clock jumps, and when."""
    length, place = format_time(round(abs(seconds))), format_time(round(max(0, time)))
    return f"{'forward' if seconds > 0 else 'back'} by {length} at {place}"


def _note_jumps(path: Path, index: Index) -> None:
    more = len(index.jumps) - JUMPS_NAMED
    logger.warning(
        "%s: its clock jumps %s%s. Each jump is closed up, as a join of two recordings: "
        "check that later labels count time in the same way.",
        path,
        ", ".join(describe_jump(*jump) for jump in index.jumps[:JUMPS_NAMED]),
        f" and {more} more times" if more > 0 else "",
    )
