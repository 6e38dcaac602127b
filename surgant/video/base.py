"""What every kind of video has in common: which frame a time means, and the limits."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from surgant import InputError
from surgant.times import MAX_CASE_SECONDS, format_time
from surgant.video.fingerprints import fingerprint

Picture = NDArray[np.uint8]  # (height, width, 3), upright RGB
Pictures = Generator[Picture, None, None]

MAX_SIDE = 8192
ROUNDING = 1e-6  # seconds; i / fps may fall a hair short of the frame that it means


class Video(ABC):
    """Pictures on a clock. Time 0 is the first picture, and the frame at t is the last one not after t.

    Each sweep opens the files for itself, so threads and forked workers can share a video.
    """

    def __init__(
        self,
        name: str,
        frame_times: NDArray[np.float64],
        duration: float,
        size: tuple[int, int],
        parts: Sequence[Path] = (),
    ) -> None:
        check_duration(name, duration)
        check_size(name, size)
        self.name = name
        self.frame_times = frame_times
        self.duration = float(duration)
        self.size = size  # (width, height), as shown
        self.parts = tuple(parts)  # files or folders of frames; a decord reader has none
        self.part_starts = (0.0,) * len(parts)

    @property
    def fingerprint(self) -> str:
        """A hash of the content."""
        return fingerprint(self.parts)

    @abstractmethod
    def numbered_frames(self, numbers: NDArray[np.intp]) -> Pictures:
        """Yield the frames of these numbers, which are distinct and ascending."""

    @property
    def frame_rate(self) -> float:
        """Frames a second, leaving pauses aside."""
        return 1 / usual_step(np.append(self.frame_times, self.duration))

    def frame_numbers(self, times: ArrayLike) -> NDArray[np.intp]:
        """Return the number of the frame that is shown at each time."""
        seconds = np.asarray(times, np.float64).reshape(-1)
        outside = seconds[~((seconds >= -ROUNDING) & (seconds <= self.duration + ROUNDING))]
        if outside.size:
            cause = "is past the end" if outside[0] > 0 else "is not a time in it"
            raise InputError(
                f"{self.name}: {outside[0]:g} s {cause}. "
                f"Give a time from 0 to {self.duration:g} s ({format_time(self.duration)})."
            )
        return np.searchsorted(self.frame_times, seconds + ROUNDING, side="right") - 1

    def frames_at(self, times: ArrayLike) -> NDArray[np.uint8]:
        """Return the frames at these times, in any order, as (N, height, width, 3)."""
        numbers = self.frame_numbers(times)
        order = np.argsort(numbers)
        frames = np.empty((len(numbers), self.size[1], self.size[0], 3), np.uint8)
        for row, picture in zip(order, self._with_repeats(numbers[order]), strict=True):
            frames[row] = picture
        return frames

    def sweep(self, times: ArrayLike) -> Pictures:
        """Yield the frames at these ascending times one by one, decoding no more than they need."""
        numbers = self.frame_numbers(times)
        if (np.diff(numbers) < 0).any():
            raise InputError(f"{self.name}: a sweep needs ascending times. Sort them, or use frames_at.")
        return self._with_repeats(numbers)

    def _with_repeats(self, numbers: NDArray[np.intp]) -> Pictures:
        distinct, counts = np.unique(numbers, return_counts=True)
        with closing(self.numbered_frames(distinct)) as pictures:
            for count, picture in zip(counts, pictures, strict=True):
                yield from (picture.copy() for _ in range(count - 1))
                yield picture

    def close(self) -> None:  # noqa: B027
        """Let a video be used like a file. Only a sweep holds anything open, until it ends or is closed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def usual_step(times: NDArray[np.float64]) -> float:
    """Return the mean time between frames outside pauses; a median would keep a container's rounding."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    return float(steps[steps < 1.5 * np.quantile(steps, 0.5, method="lower")].mean())


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """Return the whole picture at (width, height)."""
    if picture.shape[1::-1] == size:
        return picture
    return np.array(Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR))


def check_duration(name: str, seconds: float) -> None:
    if seconds > MAX_CASE_SECONDS + ROUNDING:
        raise InputError(
            f"{name} is longer than the limit of {MAX_CASE_SECONDS / 3600:g} hours. Cut it down."
        )


def check_size(name: str, size: tuple[int, int]) -> None:
    if max(size) > MAX_SIDE:
        raise InputError(
            f"{name} has pictures of {size[0]} x {size[1]} pixels, over the limit of {MAX_SIDE:,} a side. "
            "Scale it down."
        )
