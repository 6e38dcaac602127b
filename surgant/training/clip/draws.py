"""Which frames and sentences make up each batch. All chance follows from the seed and the epoch."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset, Sampler
from transformers import TrainerCallback, TrainerState

from surgant.data.timeline import UNLABELLED
from surgant.inference.clip_labels import TextBank
from surgant.training.clip.views import View
from surgant.training.sampling import evenly_drawn


class Draw(NamedTuple):
    """One frame with one sentence. Labels and sentences are numbered across the tracks of the text bank."""

    view: int
    sample: int
    label: int
    sentence: int
    seed: int


class EpochSampler(Sampler, TrainerCallback):
    """Yields an epoch's batches. Each has one track, so no step is contrasted with its own phase."""

    def __init__(
        self, views: Sequence[View], bank: TextBank, balance: str, batch_size: int, seed: int
    ) -> None:
        self.balance, self._batch_size, self._seed = balance, batch_size, seed
        self._sentence_counts = np.array(bank.sentence_counts)
        firsts = accumulate(bank.track_sizes.values(), initial=0)
        frames = (_labelled_frames(views, *pair) for pair in zip(bank.track_sizes, firsts, strict=False))
        self._tracks = [track for track in frames if len(track)]
        self.epoch = 0
        self._length = len(self._draws())

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Draw]:
        return (Draw(*row.tolist()) for row in self._draws())

    def on_epoch_begin(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        self.epoch = int(state.epoch or 0)

    def _draws(self) -> NDArray[np.int64]:
        random, batches = np.random.default_rng([self._seed, self.epoch]), []
        for frames in self._tracks:
            chosen = random.permutation(balanced(frames[:, 0], frames[:, 2], self.balance, random))
            shape = math.ceil(len(chosen) / self._batch_size), self._batch_size
            batches.append(frames[np.resize(chosen, shape)])
        frames = random.permutation(np.concatenate(batches))  # (batches, batch size, 3)
        # A label has one sentence in a batch, so a step encodes no more sentences than it has labels.
        counts = self._sentence_counts
        choices = counts.cumsum() - counts + random.integers(counts, size=(len(frames), len(counts)))
        sentences = np.take_along_axis(choices, frames[..., 2], axis=1)
        return np.dstack([frames, sentences, random.integers(2**62, size=sentences.shape)]).reshape(-1, 5)


def balanced(views: NDArray, labels: NDArray, balance: str, random: np.random.Generator) -> NDArray[np.int64]:
    """Return the frames of one epoch, as indices. A label without frames plays no part."""
    if balance == "none":
        return np.arange(len(labels))
    if balance == "soft":  # every video counts alike, and within it a label by the root of its length
        _, stretch, lengths = np.unique([views, labels], axis=1, return_inverse=True, return_counts=True)
        weights = lengths[stretch] ** -0.5
        weights /= np.bincount(views, weights)[views]
        return evenly_drawn(weights, len(labels), random)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    size = {"up": max, "down": min}[balance](map(len, groups))
    return np.concatenate([np.resize(random.permutation(group), size) for group in groups])


class CachedFrames(Dataset):
    """Turns a draw into `CachedCLIP`'s inputs. Leaving out patches saves time and varies the frame."""

    def __init__(self, views: Sequence[View], draws: EpochSampler, patch_share: float = 1.0) -> None:
        self._views, self.draws, self._patch_share = views, draws, patch_share

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, draw: Draw) -> dict[str, Tensor | int]:
        states = self._views[draw.view].states[draw.sample]
        if self._patch_share < 1:
            patches = 1 + np.random.default_rng(draw.seed).permutation(len(states) - 1)
            states = states[
                torch.from_numpy(np.r_[0, patches[: math.ceil(self._patch_share * len(patches))]])
            ]
        return {"frame_states": states, "sentence_ids": draw.sentence, "labels": draw.label}


def _labelled_frames(views: Sequence[View], track: str, first_label: int) -> NDArray[np.int64]:
    rows = []
    for number, view in enumerate(views):
        samples = np.flatnonzero(view.labels[track] != UNLABELLED)
        rows.append(np.c_[np.full(len(samples), number), samples, first_label + view.labels[track][samples]])
    return np.concatenate(rows)
