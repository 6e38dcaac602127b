"""Fills the cache: decodes the missing frames in one thread while the encoder works in another."""

import hashlib
import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from tqdm.auto import tqdm

from surgant import InputError
from surgant.data.case import Case
from surgant.features.encoder import FrameEncoder
from surgant.features.store import CachedFeatures
from surgant.storage import cache_folder, locked, writing_to
from surgant.video import Video, open_video

logger = logging.getLogger(__name__)
CHUNK_SAMPLES = 256  # the most that a killed run loses
CPU_BATCH, GPU_BATCH = 8, 128


def video_features(
    video: Any, encoder: FrameEncoder, samples: ArrayLike | None = None, cache: Path | None = None
) -> CachedFeatures:
    """Return a video's features, after encoding whichever of `samples` (default: all) the cache lacks.

    `video` is anything that `open_video` takes. `cache` is a folder to use in place of the shared one.
    """
    video = open_video(video)
    count = len(encoder.sampling.sample_times(video.duration))
    wanted = np.arange(count) if samples is None else np.unique(np.asarray(samples, np.int64))
    key = hashlib.sha256(f"{video.fingerprint} {encoder.key}".encode()).hexdigest()[:32]
    folder = (cache or cache_folder()) / "features" / key
    features = CachedFeatures(folder, count)
    if len(features.missing(wanted)):
        with locked(folder):
            if damaged := features.refresh():  # another run may have done the work while this one waited
                logger.warning(
                    "Some cached features of %s fail their check, and are encoded again.", video.name
                )
            with writing_to(folder):
                for path in damaged:
                    path.unlink(missing_ok=True)
            _encode_into(features, video, encoder, features.missing(wanted))
    return features


def corpus_features(
    cases: Iterable[Case] | Mapping[str, Case],
    encoder: FrameEncoder,
    samples: Callable[[Case], ArrayLike] | None = None,
    cache: Path | None = None,
) -> dict[str, CachedFeatures]:
    """Return the features of every case that has video. A damaged video does not stop the others' encoding.

    Each process of a distributed run starts with its own share, and then finds the rest in the cache.
    """
    filmed = [case for case in (cases.values() if isinstance(cases, Mapping) else cases) if case.parts]
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    features, problems = {}, []
    for number in sorted(range(len(filmed)), key=lambda number: (number - rank) % processes):
        case = filmed[number]
        try:
            with open_video(case.parts) as video:
                features[case.name] = video_features(
                    video, encoder, samples(case) if samples else None, cache
                )
        except InputError as error:
            problems.append(f"{case.name}: {error}")
    if problems:
        kept = ["The features of the other cases are cached."] if features else []
        raise InputError("\n".join([*problems, *kept]))
    return {case.name: features[case.name] for case in filmed}


def batch_size(encoder: FrameEncoder) -> int:
    """Return how many frames to encode at once."""
    return CPU_BATCH if encoder.device.type == "cpu" else GPU_BATCH


def _encode_into(features: CachedFeatures, video: Video, encoder: FrameEncoder, samples: NDArray) -> None:
    done, pending = 0, list[Tensor]()

    def store() -> None:
        nonlocal done
        chunk = torch.cat(pending)
        pending.clear()
        features.add(samples[done : done + len(chunk)], chunk)
        done += len(chunk)

    progress = tqdm(desc=f"Encoding {video.name}", total=len(samples), unit="frame", delay=1, mininterval=1)
    with progress, closing(_resized_batches(video, encoder, samples)) as batches:
        try:
            for encoded in _encode_distinct(batches, encoder):
                pending.append(encoded)
                progress.update(len(encoded))
                if sum(map(len, pending)) >= CHUNK_SAMPLES:
                    store()
        finally:
            if pending:
                store()


def _resized_batches(
    video: Video, encoder: FrameEncoder, samples: NDArray
) -> Generator[list[NDArray[np.uint8]], None, None]:
    """Yield lists of resized frames, always decoding one list ahead."""
    size = batch_size(encoder)
    frames = map(encoder.sampling.resize, video.sweep(samples / encoder.sampling.fps))
    with ThreadPoolExecutor(1) as decoder:
        ahead = decoder.submit(list, islice(frames, size))
        while batch := ahead.result():
            ahead = decoder.submit(list, islice(frames, size))
            yield batch


def _encode_distinct(batches: Iterable[list[NDArray[np.uint8]]], encoder: FrameEncoder) -> Iterator[Tensor]:
    """Encode each batch. A frame that equals the one before it, as in a pause or a gap, reuses its result."""
    last_frame, last_result = np.empty(0, np.uint8), list[Tensor]()
    for batch in batches:
        is_new = [not np.array_equal(*pair) for pair in zip(batch, [last_frame, *batch], strict=False)]
        new = [frame for frame, changed in zip(batch, is_new, strict=True) if changed]
        results = torch.cat([*last_result, *([encoder(np.stack(new))] if new else [])])
        encoded = results[np.cumsum(is_new) - 1 + len(last_result)]
        last_frame, last_result = batch[-1], [encoded[-1:]]
        yield encoded
