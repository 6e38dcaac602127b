"""An open `decord.VideoReader` as a video. The caller imports decord; this package never does."""

import hashlib
import threading
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from surgant.video.base import Picture, Pictures, Video


@runtime_checkable
class VideoReader(Protocol):
    """The part of `decord.VideoReader` that is used."""

    def __len__(self) -> int: ...

    def __getitem__(self, number: int) -> Any: ...

    def get_frame_timestamp(self, numbers: Any) -> Any: ...


class DecordVideo(Video):
    """The reader's own frames, at the reader's own times."""

    def __init__(self, reader: VideoReader) -> None:
        self._reader = reader
        self._lock = threading.Lock()  # a reader has one position
        spans = reader.get_frame_timestamp(range(len(reader)))
        # The times are single precision, so each is moved to the earliest that it can stand for.
        starts = spans[:, 0].astype(np.float64) - np.spacing(spans[:, 0]) - spans[0, 0]
        height, width, _ = self._frame(0).shape
        duration = round(float(spans[-1, 1] - spans[0, 0]), 3)
        super().__init__("the decord reader", starts.clip(min=0), duration, (width, height))

    @cached_property
    def fingerprint(self) -> str:
        """A reader does not tell its file, so this takes a pass over every frame."""
        digest = hashlib.sha256(self.frame_times.tobytes())
        for number in range(len(self.frame_times)):
            digest.update(self._frame(number).data)
        return digest.hexdigest()

    def numbered_frames(self, numbers: NDArray[np.intp]) -> Pictures:
        for number in numbers:
            yield self._frame(int(number))

    def _frame(self, number: int) -> Picture:
        with self._lock:
            frame = self._reader[number]
            return frame.asnumpy() if hasattr(frame, "asnumpy") else frame.cpu().numpy()  # the torch bridge
