"""Everything that has been seen up to one moment, and nothing after it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from processing_surgant.frames import clip_samples
from surgant import InputError
from surgant.features import FrameEncoder, video_features
from surgant.features.extraction import batch_size
from surgant.times import MAX_CASE_SECONDS, format_time, parse_time
from surgant.video import open_video


@dataclass(frozen=True)
class History:
    """The features of consecutive samples, indexed from 0, of which the last is the latest."""

    features: Any
    times: NDArray[np.float64]
    from_start: bool  # False for a clip from an unknown moment of the operation


def history(encoder: FrameEncoder, video: Any, at: float | str | None, last: int | None = None) -> History:
    """Encode a video up to `at` (default: its end). With `last`, only that many samples are sure to be there.

    Frames in memory are consecutive samples at the checkpoint's rate. `at` then says when the last was
    taken; without it they are a bare clip.
    """
    at = parse_time(at) if isinstance(at, str) else at
    if at is not None and not 0 <= at <= MAX_CASE_SECONDS:
        raise InputError(f"The time must be between 0:00 and {format_time(MAX_CASE_SECONDS)}, not {at} s.")
    video = list(video) if isinstance(video, Iterator) else video
    return _of_frames(encoder, video, at) if _is_frames(video) else _of_video(encoder, video, at, last)


def _is_frames(video: Any) -> bool:
    if isinstance(video, list | tuple):
        return not any(isinstance(part, str | Path) for part in video)
    return isinstance(video, np.ndarray | torch.Tensor | Image.Image)


def _of_video(encoder: FrameEncoder, source: Any, at: float | None, last: int | None) -> History:
    video = open_video(source)
    times = encoder.sampling.sample_times(video.duration)
    if at is not None:
        if at > video.duration and not math.isclose(at, video.duration):
            raise InputError(
                f"{video.name} ends at {format_time(video.duration)} ({video.duration:g} s), before "
                f"{format_time(at)}. Ask about an earlier time."
            )
        times = times[: encoder.sampling.sample_at(at) + 1]
    needed = np.arange(len(times)) if last is None else clip_samples(len(times) - 1, last)
    return History(video_features(video, encoder, needed), times, from_start=True)


def _of_frames(encoder: FrameEncoder, frames: Sequence[Any], at: float | None) -> History:
    frames = [frames] if isinstance(frames, Image.Image) or getattr(frames, "ndim", 4) == 3 else frames
    sampling, count = encoder.sampling, len(frames)
    if not count:
        raise InputError("There are no frames. Give at least one.")
    first = 0 if at is None else sampling.sample_at(at) + 1 - count
    if first < 0:
        raise InputError(
            f"{count} frames at the checkpoint's {sampling.fps:g} a second do not fit before "
            f"{format_time(at or 0)}. Sample the video at that rate, or give its path."
        )
    size = batch_size(encoder)
    batches = (frames[start : start + size] for start in range(0, count, size))
    features = torch.cat(
        [encoder(np.stack([sampling.resize(frame) for frame in batch])) for batch in batches]
    )
    return History(features, (first + np.arange(count)) / sampling.fps, from_start=at is not None)
