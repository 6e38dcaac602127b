"""A stage's videos, each with its labels and the cached output of the frozen blocks."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from accelerate.utils import gather_object
from numpy.typing import NDArray
from torch import Tensor
from tqdm.auto import tqdm

from modeling_surgant.clip_cached import CachedCLIP
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case
from surgant.data.timeline import UNLABELLED, Timeline
from surgant.features import CachedFeatures, FrameEncoder, corpus_features
from surgant.storage import cache_folder
from surgant.training.arguments import CaseArguments

logger = logging.getLogger(__name__)
CPU_BATCH, GPU_BATCH = 16, 256


@dataclass(frozen=True)
class View:
    """One camera of one case."""

    case: Case
    times: NDArray[np.float64]
    labels: Mapping[str, NDArray[np.int64]]  # by exclusive track, at each sample
    states: CachedFeatures


def every_camera(cases: Iterable[Case]) -> list[Case]:
    """Return the cases, and each further camera as a case of its own."""
    return [
        replace(case, name=f"{case.name} (camera {number})" if number > 1 else case.name, parts=parts)
        for case in cases
        for number, parts in enumerate([case.parts, *((path,) for path in case.other_cameras)], 1)
    ]


def cached_views(
    cases: Sequence[Case], procedure: Procedure, model: CachedCLIP, sampling: FrameSampling
) -> dict[str, View]:
    """Run the frozen blocks over whichever frames the cache lacks, after saying how much disk that takes."""
    encoder = FrameEncoder(model.frozen_frame_states, sampling, model.frozen_vision_modules(), "clip tokens")
    stored = corpus_features(cases, encoder, samples=lambda case: [])
    frames = sum(len(states.missing(np.arange(len(states)))) for states in stored.values())
    embeddings = model.vision_model.embeddings
    _announce_disk(frames, frames * embeddings.num_positions * embeddings.embed_dim * torch.float16.itemsize)
    features, views = corpus_features(cases, encoder) if frames else stored, {}
    for case in cases:
        times = np.arange(len(features[case.name])) / sampling.fps
        labels = {
            name: case.tracks.get(name, Timeline()).label_ids(times, procedure.tracks[name].names)
            for name in procedure.exclusive_tracks
        }
        views[case.name] = View(case, times, labels, features[case.name])
    return views


@torch.no_grad()
def embed_views(model: CachedCLIP, views: Sequence[View], arguments: CaseArguments) -> list[Tensor]:
    """Return each view's frame embeddings, as a checkpoint caches them. The processes share the work."""
    size, mine = CPU_BATCH if model.device.type == "cpu" else GPU_BATCH, []
    numbers = range(arguments.process_index, len(views), arguments.world_size)
    for number in tqdm(numbers, "Embedding cases", leave=False, disable=None, delay=1):
        states = views[number].states
        batches = (states[start : start + size].to(model.device) for start in range(0, len(states), size))
        mine.append((number, torch.cat([model.embed_frames(batch).half().cpu() for batch in batches])))
    embeddings = dict(gather_object(mine))
    return [embeddings[number] for number in range(len(views))]


def label_frequencies(views: Sequence[View], procedure: Procedure) -> dict[str, list[float]]:
    """Return each label's share of a case, as a mean over cases, in the tracks that have labelled frames."""
    frequencies = {}
    for name in procedure.exclusive_tracks:
        size = len(procedure.tracks[name].labels)
        counts = np.array(
            [
                np.bincount(ids[ids != UNLABELLED], minlength=size)
                for ids in (view.labels[name] for view in views)
            ]
        )
        if len(counts := counts[counts.any(1)]):
            one_frame = 1 / counts.sum()  # so that no label is impossible
            shares = (counts / counts.sum(1, keepdims=True)).mean(0) + one_frame
            frequencies[name] = (shares / shares.sum()).tolist()
    return frequencies


def _announce_disk(frames: int, size: int) -> None:
    if not frames:
        return
    folder = cache_folder().absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    need = f"The frozen blocks' output for {frames:,} frames needs {size / 1e6:,.1f} MB in {folder}"
    if size > free:
        raise InputError(f"{need}, and {free / 1e6:,.1f} MB is free. Lower --fps, or set SURGANT_CACHE.")
    logger.info("%s.", need)
