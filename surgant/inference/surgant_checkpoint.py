"""The SurgAnt-ViVQA kind of checkpoint."""

import shutil
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoProcessor, GenerationConfig

from configuration_surgant import SurgAntConfig
from modeling_surgant.modeling_surgant import SurgAntModel
from modeling_surgant.workflow import Workflow
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant import InputError
from surgant.features import FrameEncoder
from surgant.inference.answerer import Answerer
from surgant.inference.backbones import load_language_model, load_vision_tower
from surgant.inference.checkpoint import PIPELINE_TASK, Checkpoint, Scores
from surgant.inference.loading import model_folder
from surgant.inference.record import TrainingRecord
from surgant.storage import writing_to

TRAINED_FILE = "trained.safetensors"

# With these, transformers loads a checkpoint by the installed classes and does not ask to run its code.
AutoConfig.register(SurgAntConfig.model_type, SurgAntConfig, exist_ok=True)
AutoModel.register(SurgAntConfig, SurgAntModel, exist_ok=True)
AutoProcessor.register(SurgAntConfig, SurgAntProcessor, exist_ok=True)


def frame_encoder(model: SurgAntModel, processor: SurgAntProcessor) -> FrameEncoder:
    """Return the frozen part of a model's video side."""
    return FrameEncoder(
        model.get_frame_features, processor.sampling, model.vision_tower, "class token and mean patch"
    )


class SurgAntCheckpoint(Checkpoint):
    """A SurgAnt model and its processor."""

    def __init__(self, model: SurgAntModel, processor: SurgAntProcessor, folder: Path | None = None) -> None:
        self.model, self.processor, self.folder = model.eval(), processor, folder
        self.procedure, self.tokenizer = processor.procedure, processor.tokenizer
        self.encoder = frame_encoder(model, processor)
        self.workflow = model.config.workflow and Workflow.from_dict(model.config.workflow)

    @cached_property
    def answerer(self) -> Answerer | None:
        return Answerer(self.model, self.processor) if self.model.config.answers_questions else None

    @torch.no_grad()
    def scores(self, features: Tensor, causal: bool) -> Scores:
        head = self.model.recognition_head
        return {} if head is None else _arrays(head(features.to(self.model.device).float()))

    def score_stream(self) -> Callable[[Tensor], Scores]:
        score = self.model.recognition_head.stream()
        return lambda features: _arrays(score(features.to(self.model.device).float()))


def load(folder: Path, device: torch.device) -> SurgAntCheckpoint:
    """Load a folder that `save_checkpoint` wrote."""
    for name in ("processor_config.json", "generation_config.json"):  # transformers would take defaults
        if not (folder / name).is_file():
            raise InputError(f"{folder} lacks {name}. Copy it again, or save its processor there too.")
    processor = SurgAntProcessor.from_pretrained(folder)
    return SurgAntCheckpoint(load_model(folder).merge_lora().to(device), processor, folder)


def load_model(folder: Path) -> SurgAntModel:
    """Load the model, from its whole weights or from its backbones and its trained tensors."""
    if (folder / TRAINED_FILE).exists():
        sources = TrainingRecord.load(folder).backbones
        encoder, language = (str(model_folder(**sources[role])) for role in ("encoder", "language_model"))  # type: ignore[arg-type]
        backbones = load_vision_tower(encoder), load_language_model(language)
        model = SurgAntModel(SurgAntConfig.from_pretrained(folder), *backbones)
        model.generation_config = GenerationConfig.from_pretrained(folder)
        absent = model.load_state_dict(load_file(folder / TRAINED_FILE), strict=False).missing_keys
        missing = trained_tensors(model).keys() & absent
    else:
        model, report = SurgAntModel.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
        missing = report["missing_keys"]
    if missing:
        raise InputError(f"{folder} lacks {len(missing)} weights, such as {min(missing)}. Copy it again.")
    return model.eval()


def trained_tensors(model: SurgAntModel) -> dict[str, Tensor]:
    """Return every tensor that the backbones did not come with."""
    tensors = model.state_dict().items()
    return {
        n: t for n, t in tensors if ".lora_" in n or not n.startswith(("vision_tower.", "language_model."))
    }


def save_checkpoint(model: SurgAntModel, processor: SurgAntProcessor, folder: Path) -> None:
    """Write the weights, their code, the processor with its procedure, and the pipeline."""
    implementation = {"impl": "pipeline_surgant.AnticipationPipeline", "pt": ["AutoModel"]}
    model.config.custom_pipelines = {PIPELINE_TASK: implementation}
    if hasattr(model.config, "use_cache"):  # Trainer's, for training only
        del model.config.use_cache
    with writing_to(folder), as_file(files(__package__) / "pipeline_surgant.py") as pipeline:
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
        shutil.copyfile(pipeline, folder / pipeline.name)


def _arrays(scores: Mapping[str, Any]) -> Scores:
    return {track: values.cpu().numpy() for track, values in scores.items()}
