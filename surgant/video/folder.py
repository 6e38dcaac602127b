"""A folder of numbered pictures as a video."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from surgant import InputError
from surgant.times import CAMERA_RATES, MAX_CASE_SECONDS
from surgant.video.base import MAX_SIDE, Picture, Pictures, Video, check_size, resized
from surgant.video.parts import frame_files, video_files

if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # Path itself can be subclassed only from Python 3.12 on


class TimedFrames(_SystemPath):
    """The path of a folder of frames that carries their rate to wherever the folder is opened."""

    rate: float | None = None
    first: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return timed_frames, (Path(self), self.rate, self.first)


def timed_frames(folder: Path, rate: float | None, first: int | None = None) -> Path:
    """Return a folder whose pictures' numbers count `rate` a second, with number `first` at time 0.

    >>> open_video(timed_frames(Path("frames/video01"), 25)).duration
    """
    if rate is None:
        return folder
    timed = TimedFrames(folder)
    timed.rate, timed.first = rate, first
    return timed


def is_frame_folder(path: Path) -> bool:
    """Tell a folder of frames from a video file and from a folder of parts."""
    return path.is_dir() and not video_files(path)


def has_unknown_rate(parts: Sequence[Path]) -> bool:
    """Tell whether a video is a folder of frames whose rate nothing has stated."""
    return len(parts) == 1 and not isinstance(parts[0], TimedFrames) and is_frame_folder(parts[0])


class FrameClock(NamedTuple):
    """When the pictures of a folder are shown: number n at (n - first) / rate seconds."""

    rate: float
    first: int
    duration: float

    @classmethod
    def of(cls, numbers: Sequence[int], rate: float | None = None, first: int | None = None) -> "FrameClock":
        """Without a rate there is a picture a second, be they numbered 0, 1, 2 or 0, 25, 50."""
        steps = np.diff(np.array(numbers, float))
        step = steps.min() if steps.size else 1
        if rate is None:
            rate = step if step in CAMERA_RATES and steps.size > 1 and not (steps % step).any() else 1
        if first is None:
            first = int(numbers[0] == 1)
        return cls(float(rate), first, float((numbers[-1] - first + min(step, max(rate, 1))) / rate))


class FrameFolder(Video):
    """A gap in the numbers holds the last picture, and the first picture is shown from 0."""

    def __init__(self, folder: Path) -> None:
        files = frame_files(folder)
        self._files = list(files.values())
        stated = (folder.rate, folder.first) if isinstance(folder, TimedFrames) else ()
        self._clock = rate, first, duration = FrameClock.of(list(files), *stated)
        if duration > MAX_CASE_SECONDS:
            raise InputError(
                f"{folder} is past the limit of {MAX_CASE_SECONDS // 3600} hours, at {rate:g} frames a "
                "second. Give its real rate with --frames-fps."
            )
        times = (np.array([first, *list(files)[1:]], np.float64) - first) / rate
        height, width, _ = _read(self._files[0]).shape
        super().__init__(str(folder), times, duration, (width, height), [folder])

    @property
    def frame_rate(self) -> float:
        return self._clock.rate

    @property
    def fingerprint(self) -> str:
        """A hash of the pictures and their clock, as features that were cached by time depend on both."""
        content, (rate, first, _) = super().fingerprint, self._clock
        if (rate, first) == (1, 0):
            return content
        return hashlib.sha256(f"{content} {rate} {first}".encode()).hexdigest()

    def numbered_frames(self, numbers: NDArray[np.intp]) -> Pictures:
        for number in numbers:
            yield resized(_read(self._files[number]), self.size)


def _read(path: Path) -> Picture:
    with _decoding(path), Image.open(path, formats=("PNG", "JPEG", "BMP")) as image:
        check_size(str(path), image.size)
        upright = ImageOps.exif_transpose(image)
        if upright.mode == "I;16":  # converting would clip it to white
            upright = upright.point(lambda level: level / 257)
        return np.array(upright.convert("RGB"))


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} is over the limit of {MAX_SIDE:,} pixels a side. Scale it down.") from error
    except (OSError, SyntaxError) as error:  # Pillow raises the latter for a broken PNG
        raise InputError(f"{path} is damaged or not a picture ({error}). Replace or remove it.") from error
