"""Which frames a model sees, and how each becomes pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .errors import InputError

_ROUNDING = 1e-6  # of a sample, so that 0.3 s at 10 fps is sample 3


@dataclass(frozen=True)
class FrameSampling:
    """Sample i is the frame at i / fps seconds. The whole picture is resized: instruments enter at the edge.

    Pillow does the resizing on every machine, so the pixels do not depend on what else is installed.
    """

    fps: float = 1.0
    size: int = 224
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    std: tuple[float, ...] = (0.229, 0.224, 0.225)
    crop: tuple[int, ...] | None = None  # left, top, width, height, in pixels of the upright picture

    def __post_init__(self) -> None:
        if not 0 < self.fps <= 240:
            raise InputError(f"The sampling rate must be above 0 and at most 240 a second, not {self.fps}.")
        if self.crop is not None and (len(self.crop) != 4 or min(self.crop) < 0 or min(self.crop[2:]) < 1):
            raise InputError(f"A crop is LEFT TOP WIDTH HEIGHT in pixels, not {self.crop}.")
        # JSON gives lists and whole numbers, and equal settings must give equal cache keys.
        object.__setattr__(self, "fps", float(self.fps))
        for name in ("mean", "std", "crop"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(value))

    def sample_at(self, time: Any) -> Any:
        """Return the number of the last sample that is not after a time, or after each of an array."""
        return np.floor(np.multiply(time, self.fps) + _ROUNDING).astype(np.int64)

    def sample_times(self, duration: float) -> NDArray[np.float64]:
        """Return the time of every sample of a video."""
        return np.arange(max(1, math.ceil(duration * self.fps - _ROUNDING))) / self.fps

    def resize(self, frame: Any) -> NDArray[np.uint8]:
        """Crop and resize a PIL image, or an (H, W, 3) uint8 RGB array, to (size, size, 3)."""
        if not isinstance(frame, Image.Image):
            frame = np.asarray(frame)
            if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3 or not frame.size:
                raise InputError(
                    f"A frame must be a PIL image or uint8 RGB of shape (H, W, 3), "
                    f"not {frame.dtype} {frame.shape}."
                )
            frame = Image.fromarray(frame)
        if self.crop is not None:
            left, top, width, height = self.crop
            if left + width > frame.width or top + height > frame.height:
                raise InputError(
                    f"The crop {self.crop} (left, top, width, height) does not fit a picture of "
                    f"{frame.width}x{frame.height}. Use video of the size that the crop was chosen for."
                )
            frame = frame.crop((left, top, left + width, top + height))
        picture = frame if frame.mode == "RGB" else frame.convert("RGB")
        return np.asarray(picture.resize((self.size, self.size), Image.Resampling.BICUBIC))

    def normalise(self, resized: NDArray[np.uint8]) -> NDArray[np.floating]:
        """Turn resized frames (..., size, size, 3) into an encoder's input (..., 3, size, size)."""
        mean, std = (np.array(values, np.float32)[:, None, None] for values in (self.mean, self.std))
        return (np.moveaxis(resized, -1, -3).astype(np.float32, order="C") / 255 - mean) / std


def clip_samples(last: Any, num_frames: int) -> NDArray[np.int64]:
    """Return the samples of the clip that ends at each `last`. Before the start, the first frame repeats."""
    return np.maximum(np.asarray(last)[..., None] + np.arange(1 - num_frames, 1), 0)
