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
from surgant.video.index import load_index
from surgant.video.parts import reading

logger = logging.getLogger(__name__)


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
        elif index.unread_bytes:
            logger.warning(
                "%s may be damaged: its pictures end at %s, but more data follows. Copy it again.",
                *(path, format_time(index.duration)),
            )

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
