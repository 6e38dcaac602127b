"""The parts of a recording as one video on one clock."""

import hashlib
from collections.abc import Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from surgant.video.base import Pictures, Video, resized


class JoinedVideo(Video):
    """Each part starts when the one before it ends, and is shown at the size of the first."""

    def __init__(self, parts: Sequence[Video]) -> None:
        self._videos = parts
        *starts, end = np.cumsum([0.0, *(part.duration for part in parts)])
        times = np.concatenate([start + part.frame_times for start, part in zip(starts, parts, strict=True)])
        paths = [path for part in parts for path in part.parts]
        super().__init__(f"{parts[0].name} (in {len(parts)} parts)", times, end, parts[0].size, paths)
        self.part_starts = tuple(map(float, starts))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(" ".join(part.fingerprint for part in self._videos).encode()).hexdigest()

    def numbered_frames(self, numbers: NDArray[np.intp]) -> Pictures:
        for part in self._videos:
            count = len(part.frame_times)
            with closing(part.numbered_frames(numbers[numbers < count])) as pictures:
                yield from (resized(picture, self.size) for picture in pictures)
            numbers = numbers[numbers >= count] - count
