"""What both kinds of checkpoint can do with a video, and the one way to load either."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling_surgant.workflow import Workflow
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Split
from surgant.data.splits import load_split
from surgant.features import CachedFeatures, FrameEncoder, video_features
from surgant.inference.loading import best_device, checkpoint_folder, checkpoint_kind, loading
from surgant.inference.record import SPLIT_FILE, TrainingRecord
from surgant.video import open_video

if TYPE_CHECKING:
    from surgant.inference.answerer import Answerer

logger = logging.getLogger(__name__)
PIPELINE_TASK = "surgical-anticipation"
# By track, (samples, labels): log-probabilities, or logits where labels overlap. NaN means "cannot tell".
Scores = dict[str, NDArray[np.floating]]


class Checkpoint(ABC):
    """A trained model with its procedure, its preprocessing and, if it has one, its workflow model."""

    model: Any
    tokenizer: Any
    procedure: Procedure
    encoder: FrameEncoder
    workflow: Workflow | None
    folder: Path | None = None  # None for a model that was not loaded from one

    @abstractmethod
    def scores(self, features: Tensor, causal: bool) -> Scores:
        """Score the labels at consecutive samples. If `causal`, no row depends on a later one."""

    @abstractmethod
    def score_stream(self) -> Callable[[Tensor], Scores]:
        """Return a function that gives the causal scores (1, labels) of one more sample, at constant cost."""

    @property
    def answerer(self) -> "Answerer | None":
        """The language model's way of answering, if there is one."""
        return None

    @property
    def sampling(self) -> FrameSampling:
        """The rate and the preprocessing that the model was trained with."""
        return self.encoder.sampling

    @cached_property
    def record(self) -> TrainingRecord:
        """What the checkpoint remembers of its training."""
        return TrainingRecord.load(self.folder) if self.folder else TrainingRecord()

    @cached_property
    def trained_on(self) -> set[str]:
        """The fingerprints of its training and validation cases."""
        if not self.record.trained_on:
            logger.warning("This model has no record of its training, so it may have seen these cases.")
        return set(self.record.trained_on)

    @property
    def split(self) -> Split | None:
        """The run's split. A published checkpoint has none."""
        return (
            load_split(self.folder / SPLIT_FILE)
            if self.folder and (self.folder / SPLIT_FILE).exists()
            else None
        )

    def require_workflow(self) -> Workflow:
        """Return the workflow model, or say why there is none."""
        if self.workflow is None:
            raise InputError(
                f"{self.folder or 'This model'} has no workflow model, so no timelines or forecasts. "
                "Train on cases with labelled segments, without --preset paper."
            )
        return self.workflow

    def read(self, video: Any) -> "Reading":
        """Encode a whole video, through the cache."""
        video = open_video(video)
        return Reading(self, video.duration, video_features(video, self.encoder))


@dataclass(frozen=True)
class Reading:
    """What a checkpoint sees in one whole video. Scores are computed when first used."""

    checkpoint: Checkpoint
    duration: float
    features: CachedFeatures

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """The time of each sample."""
        return self.checkpoint.sampling.sample_times(self.duration)

    @cached_property
    def online(self) -> Scores:
        """Scores that never look ahead."""
        return self.checkpoint.scores(self.features[:], causal=True)

    @property
    def frame(self) -> Scores:
        """Scores of each picture alone."""
        return self.online

    @cached_property
    def offline(self) -> Scores:
        """Scores that may."""
        return self.checkpoint.scores(self.features[:], causal=False)


def load_checkpoint(model: str | Path | Checkpoint, device: str | torch.device | None = None) -> Checkpoint:
    """Load a folder or a Hub repository of either kind. No code that came with it is run."""
    if isinstance(model, Checkpoint):
        return model
    folder = checkpoint_folder(model)
    with loading(folder):
        # Each kind's imports take a while, so only the one that is needed is made.
        kind = import_module(f"surgant.inference.{checkpoint_kind(folder)}_checkpoint")
        return kind.load(folder, torch.device(device) if device else best_device())
