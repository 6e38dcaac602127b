"""Knows a video again by how its pictures change, after it was encoded again, scaled or trimmed.

A signature has 15 bits for each second: whether each of the 15 coarsest cosine patterns of brightness is
stronger than four seconds earlier. Whatever stands still cancels out, and no amount or colour is kept.
"""

import base64
import math
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from surgant import InputError
from surgant.video.base import Video
from surgant.video.memo import remembered
from surgant.video.sources import open_video

PREFIX = "changes-1:"  # signatures are stored, so any other way of making them needs another
LAG = 4  # seconds
# Each second stands for the mean of some frames, so that a cut between two seconds changes few bits.
RATE, AVERAGED = 2, 4
SIDE = 32
ORDERS = 4  # of the patterns, along each side
BITS = ORDERS**2 - 1
LEAST_CHANGE = 0.1  # grey levels; a second with less is left blank
BORDER = 0.25  # of the brightest row or column
EXCERPT_SECONDS = 240
PAST_DAMAGE = 20  # frames that are passed over

# Agreement runs from 0, which is chance, to 1. See benchmarks/copies.py for copies and for other operations.
LEAST_AGREEMENT = 0.6
CHANCE = 4.2  # over n seconds, other operations stay well below CHANCE / sqrt(n)


class Signature:
    """A word for each second: its top bit says whether the picture changed, and the others say how."""

    def __init__(self, words: NDArray[np.uint16]) -> None:
        self._words = words
        self.seconds = int(np.count_nonzero(words))  # in which the picture changes
        self._spectra: dict[int, NDArray] = {}

    @classmethod
    def of(cls, parts: Sequence[Path], *, whole: bool = True) -> Self:
        """Decode a video, or only its middle minutes, unless that was done before. Damage is left blank."""
        try:
            video = open_video(parts)
        except InputError:  # reported by whatever needs its pictures
            return cls(np.zeros(0, np.uint16))
        count = math.ceil(video.duration)
        spare = 0 if whole else max(0, count - EXCERPT_SECONDS) // 2
        files = [
            file for part in video.parts for file in (sorted(part.iterdir()) if part.is_dir() else [part])
        ]
        kind = f"{PREFIX[:-1]}-{spare}-{count}"
        return cls(
            remembered(kind, files, lambda: {"words": _words(video, range(spare, count - spare))})["words"]
        )

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read what `to_text` wrote."""
        try:
            return cls(np.frombuffer(base64.b64decode(text.removeprefix(PREFIX), validate=True), "<u2"))
        except ValueError as error:
            raise InputError("A model's record of its training videos is damaged. Restore it.") from error

    def to_text(self) -> str:
        """Return the form that a checkpoint keeps."""
        return PREFIX + base64.b64encode(self._words.astype("<u2").tobytes()).decode()

    def agreement(self, other: "Signature") -> float:
        """Return how well the shorter one, as a whole, agrees with the other at the best shift in time."""
        if not (seconds := min(self.seconds, other.seconds)):
            return 0.0
        size = 1 << (len(self._words) + len(other._words)).bit_length()
        products = np.einsum("bf,bf->f", self._spectrum(size), other._spectrum(size).conj())
        return float(np.fft.irfft(products).max()) / (BITS * seconds)

    def needed_agreement(self, other: "Signature") -> float:
        """Return the agreement that shows a copy. It is over 1 if either has too few changes to tell."""
        return max(LEAST_AGREEMENT, CHANCE / math.sqrt(max(1, min(self.seconds, other.seconds))))

    def is_copy_of(self, other: "Signature") -> bool:
        """Say whether the two show the same recording, or one a part of the other."""
        return self.agreement(other) >= self.needed_agreement(other)

    def _spectrum(self, size: int) -> NDArray:
        if size not in self._spectra:
            bits = self._words >> np.arange(BITS)[:, None] & 1
            self._spectra[size] = np.fft.rfft(((2 * bits - 1) * (self._words > 0)).astype(np.float32), size)
        return self._spectra[size]


def _words(video: Video, seconds: range) -> NDArray[np.uint16]:
    if len(seconds) <= LAG + AVERAGED / RATE:
        return np.zeros(0, np.uint16)
    times = np.arange(seconds.start, seconds.stop, 1 / RATE).clip(max=video.duration)
    thumbnails, is_read = _thumbnails(video, times)
    mean = thumbnails.mean(0)
    down, across = _cosines(mean.mean(1)), _cosines(mean.mean(0))
    patterns = np.einsum("uy,vx,tyx->tuv", down, across, thumbnails).reshape(len(times), -1)[:, 1:]
    patterns = sliding_window_view(patterns, AVERAGED, axis=0)[::RATE].mean(-1)
    is_whole = sliding_window_view(is_read, AVERAGED)[::RATE].min(-1)
    changes = patterns[LAG:] - patterns[:-LAG]
    counts = is_whole[LAG:] & is_whole[:-LAG] & (np.sqrt((changes**2).mean(1)) > LEAST_CHANGE)
    return (counts * (1 << BITS | (changes > 0) @ (1 << np.arange(BITS)))).astype(np.uint16)


def _thumbnails(video: Video, times: NDArray) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return a small grey picture for each time, and which of them could be read."""
    numbers, places = np.unique(video.frame_numbers(times), return_inverse=True)
    thumbnails, is_read = np.zeros((len(numbers), SIDE, SIDE), np.uint8), np.zeros(len(numbers), bool)
    done = 0
    while done < len(numbers):
        with suppress(InputError), closing(video.numbered_frames(numbers[done:])) as pictures:
            for picture in pictures:
                grey = Image.fromarray(picture).convert("L")
                thumbnails[done] = np.asarray(grey.resize((SIDE, SIDE), Image.Resampling.BOX))
                is_read[done], done = True, done + 1
        done += PAST_DAMAGE
    return thumbnails[places], is_read[places]


def _cosines(brightness: NDArray) -> NDArray:
    """Return the patterns along one side, inside its black border, which a copy may crop or add to."""
    lit = np.flatnonzero(brightness >= BORDER * brightness.max())
    first, count = lit[0], lit[-1] + 1 - lit[0]
    cosines = np.zeros((ORDERS, SIDE))
    cosines[:, first : first + count] = np.cos(
        np.pi * np.outer(np.arange(ORDERS), np.arange(count) + 0.5) / count
    )
    return cosines / np.linalg.norm(cosines, axis=1, keepdims=True) / math.sqrt(count)
