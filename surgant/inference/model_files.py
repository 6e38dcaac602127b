"""Writes a model and its processor into a folder, and reads them back."""

import shutil
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import (
    AutoConfig,
    AutoModel,
    AutoProcessor,
    GenerationConfig,
    PreTrainedConfig,
    PreTrainedModel,
)
from transformers.utils import cached_file

from configuration_surgant import RecogniserConfig, SurgAntConfig
from modeling_surgant.checksums import verify
from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.modeling_surgant import FORMAT_1_NAMES, SurgAntModel
from processing_surgant.processing_recogniser import RecogniserProcessor
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant import InputError
from surgant.inference import format_1
from surgant.inference.language_models import load_language_model
from surgant.inference.loading import model_folder, model_type
from surgant.inference.record import TrainingRecord
from surgant.inference.vision_towers import load_vision_tower, needing_timm, tower_at_size
from surgant.storage import writing_to

PIPELINE_TASK = "surgical-anticipation"
RECOGNISER_FOLDER = "recogniser"  # of a staged CLIP run, whose root is a stock CLIP
TRAINED_FILE = "trained.safetensors"

# With these, transformers loads a checkpoint by the installed classes and does not ask to run its code.
for _config, _model, _processor in (
    (RecogniserConfig, Recogniser, RecogniserProcessor),
    (SurgAntConfig, SurgAntModel, SurgAntProcessor),
):
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    AutoModel.register(_config, _model, exist_ok=True)
    AutoProcessor.register(_config, _processor, exist_ok=True)


def save_parts(model: Any, processor: RecogniserProcessor, folder: Path) -> None:
    """Write the weights, their code, the processor with its procedure, and the pipeline."""
    implementation = {"impl": "pipeline_surgant.AnticipationPipeline", "pt": ["AutoModel"]}
    model.config.custom_pipelines = {PIPELINE_TASK: implementation}
    if hasattr(model.config, "use_cache"):  # Trainer's, for training only
        del model.config.use_cache
    with writing_to(folder), as_file(files(__package__) / "pipeline_surgant.py") as pipeline:
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
        shutil.copyfile(pipeline, folder / pipeline.name)


def is_run(name: str | Path) -> bool:
    """Say whether a model, in a folder or on the Hub, is one that `load_parts` reads."""
    kind = PreTrainedConfig.get_config_dict(name)[0].get("model_type")
    return kind in (RecogniserConfig.model_type, SurgAntConfig.model_type) or any(
        cached_file(name, file, _raise_exceptions_for_missing_entries=False)
        for file in (f"{RECOGNISER_FOLDER}/config.json", format_1.RECOGNITION_FILE)
    )


def load_parts(folder: Path) -> tuple[Any, RecogniserProcessor]:
    """Return a run's model, with its language model if it has one, and the processor that goes with it."""
    if (folder / format_1.RECOGNITION_FILE).exists():
        return format_1.load_staged_clip(folder)
    if model_type(folder) == "clip":
        folder /= RECOGNISER_FOLDER
    kind = SurgAntProcessor if model_type(folder) == SurgAntConfig.model_type else RecogniserProcessor
    needed = ["processor_config.json", *["generation_config.json"] * (kind is SurgAntProcessor)]
    for name in needed:  # transformers would take defaults
        if not (folder / name).is_file():
            raise InputError(f"{folder} lacks {name}. Copy it again, or save its processor there too.")
    return format_1.without_untrained_language_model(load_model(folder), kind.from_pretrained(folder))


def load_model(folder: Path) -> Any:
    """Load the model, from its whole weights or from its backbones and its trained tensors."""
    kind = SurgAntModel if model_type(folder) == SurgAntConfig.model_type else Recogniser
    with needing_timm(folder):
        if (folder / TRAINED_FILE).exists():
            verify(folder / TRAINED_FILE)
            model = _from_backbones(kind.config_class.from_pretrained(folder), folder)
            tensors = format_1.renamed(load_file(folder / TRAINED_FILE), FORMAT_1_NAMES)
            absent = model.load_state_dict(tensors, strict=False).missing_keys
            missing = trained_tensors(model).keys() & absent
        else:
            model, report = kind.from_pretrained(
                folder, dtype=torch.float32, ignore_mismatched_sizes=True, output_loading_info=True
            )
            missing = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if missing:
        raise InputError(f"{folder} lacks {len(missing)} weights, such as {min(missing)}. Copy it again.")
    return model.eval()


def trained_tensors(model: Any) -> dict[str, Tensor]:
    """Return every tensor that the backbones did not come with. Of a tuned encoder, that is all."""
    is_tuned = getattr(model, "recogniser", model).config.tuned_blocks
    kept = ("language_model.", *(() if is_tuned else ("vision_tower.", "recogniser.vision_tower.")))
    return {
        name: each
        for name, each in model.state_dict().items()
        if ".lora_" in name or not name.startswith(kept)
    }


def published_tower(config: RecogniserConfig, record: TrainingRecord) -> PreTrainedModel:
    """Fetch the encoder that a run started from, at the revision that it used."""
    source: Any = record.backbones["encoder"]
    folder = model_folder(**source)
    if is_run(folder):
        model, _ = load_parts(folder)
        tower = getattr(model, "recogniser", model).vision_tower
    else:
        tower = load_vision_tower(str(folder))
    return tower_at_size(tower, config.image_size)


def _from_backbones(config: Any, folder: Path) -> Any:
    record, own = TrainingRecord.load(folder), getattr(config, "recogniser_config", config)
    recogniser = Recogniser(own, None if own.tuned_blocks else published_tower(own, record))
    if own is config:
        return recogniser
    source: Any = record.backbones["language_model"]
    model = SurgAntModel(config, recogniser, load_language_model(str(model_folder(**source))))
    model.generation_config = GenerationConfig.from_pretrained(folder)
    return model
