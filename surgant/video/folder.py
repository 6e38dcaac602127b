"""A folder of numbered pictures as a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from surgant import InputError
from surgant.video.base import MAX_SIDE, Picture, Pictures, Video, check_size, resized
from surgant.video.parts import frame_files


class FrameFolder(Video):
    """Frame number n is shown at n seconds. A gap holds the last picture, and the first is shown from 0."""

    def __init__(self, folder: Path) -> None:
        files = frame_files(folder)
        self._files = list(files.values())
        times = np.array([0, *list(files)[1:]], np.float64)
        height, width, _ = _read(self._files[0]).shape
        super().__init__(str(folder), times, max(files) + 1, (width, height), [folder])

    @property
    def frame_rate(self) -> float:
        return 1.0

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
