"""A trained model, and the one way to load it."""

import logging
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_groups import Metadata
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from processing_surgant.processing_recogniser import RecogniserProcessor
from surgant import InputError
from surgant.data.case import Split
from surgant.data.splits import load_split
from surgant.features import FrameEncoder
from surgant.inference.answerer import Answerer
from surgant.inference.loading import best_device, checkpoint_folder, loading
from surgant.inference.model_files import load_parts
from surgant.inference.record import SPLIT_FILE, TrainingRecord
from surgant.inference.running_case import RunningCase
from surgant.inference.understanding import Interpreter

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Checkpoint:
    """A procedure, a recogniser, a workflow model and, if one was trained, a language model."""

    model: Any  # a Recogniser, or the SurgAntModel that holds one
    processor: RecogniserProcessor
    folder: Path | None = None  # None for a model that was not loaded from one

    @property
    def recogniser(self) -> Recogniser:
        """The part that sees."""
        return getattr(self.model, "recogniser", self.model)

    @property
    def procedure(self) -> Procedure:
        """The tracks and their labels."""
        return self.processor.procedure

    @property
    def sampling(self) -> FrameSampling:
        """The rate and the preprocessing that the model was trained with."""
        return self.processor.sampling

    @cached_property
    def encoder(self) -> FrameEncoder:
        """Turns pictures into the features that the cache holds."""
        return FrameEncoder.of(self.recogniser, self.sampling)

    @cached_property
    def workflow(self) -> Workflow | None:
        """The workflow model, if there is one."""
        return self.recogniser.workflow

    @property
    def has_language_model(self) -> bool:
        """Whether it can answer in its own words."""
        return self.model is not self.recogniser

    @cached_property
    def answerer(self) -> Answerer | None:
        """The language model's way of answering, if there is one."""
        return Answerer(self.model, self.processor) if self.has_language_model else None

    @cached_property
    def interpreter(self) -> Interpreter:
        """Understands questions about the procedure."""
        return Interpreter(self.procedure)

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

    def given(self, metadata: Metadata | None, *, warn: bool = True) -> "Checkpoint":
        """Return this checkpoint for one case, of which something is known, such as `{"surgeon": "A"}`."""
        if not metadata or self.workflow is None:
            return self
        found, workflow = copy(self), self.workflow.given(metadata)
        found.workflow, found.encoder, found.answerer = workflow, self.encoder, self.answerer
        if warn and (unused := [f"{k}={v}" for k, v in metadata.items() if k not in workflow.used_metadata]):
            logger.warning(
                "The model learnt nothing from %s, so it judges that from the operation itself.",
                ", ".join(unused),
            )
        return found

    def read(self, video: Any) -> RunningCase:
        """Take in a whole video, through the cache."""
        return RunningCase.of(self, video)


def load_checkpoint(model: str | Path | Checkpoint, device: str | torch.device | None = None) -> Checkpoint:
    """Load a run's folder or a Hub repository. No code that came with it is run."""
    if isinstance(model, Checkpoint):
        return model
    folder = checkpoint_folder(model)
    with loading(folder):
        checkpoint = Checkpoint(*load_parts(folder), folder)
        _ = checkpoint.workflow  # one that cannot be read is refused now
    if checkpoint.has_language_model:
        checkpoint.model.merge_lora()
    checkpoint.model.to(torch.device(device) if device else best_device())
    return checkpoint
