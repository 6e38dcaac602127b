"""Builds a fresh SurgAnt model and its processor from pretrained backbones."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoTokenizer,
    GenerationConfig,
    image_utils,
)
from transformers.utils import cached_file

from modeling_surgant.clip_loading import CLIP_MODEL_TYPES, load_clip
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant import InputError
from surgant.inference.loading import loading

MAX_ANSWER_TOKENS = 128


def build(
    encoder: str,
    language_model: str,
    procedure: Procedure,
    fps: float,
    crop: Any = None,
    **settings: Any,
) -> tuple[SurgAntModel, SurgAntProcessor]:
    """Return an untrained model and its processor. `settings` are `SurgAntConfig`'s."""
    with loading(encoder):
        vision_tower = load_vision_tower(encoder)
        sampling = FrameSampling(fps=fps, crop=crop, **_preprocessing(encoder, vision_tower.config))
    with loading(language_model):
        language = load_language_model(language_model)
        tokenizer = AutoTokenizer.from_pretrained(
            language_model, padding_side="left", trust_remote_code=False
        )
    if tokenizer.eos_token_id is None:
        raise InputError(f"{language_model} has no end token, so its answers could not end. Choose another.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    special = {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}
    language.config.update(special)
    model = SurgAntModel.from_backbones(vision_tower, language, **settings)
    model.generation_config = GenerationConfig(max_new_tokens=MAX_ANSWER_TOKENS, use_cache=True, **special)
    return model, SurgAntProcessor(tokenizer, sampling, procedure)


def load_language_model(name: str) -> Any:
    """Load in float32, like the fusion block. Mixed precision is Trainer's business."""
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)


def load_vision_tower(name: str) -> Any:
    """Load a per-frame ViT, or take CLIP's."""
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.model_type in CLIP_MODEL_TYPES:
        return load_clip(name).vision_model
    if not all(hasattr(config, size) for size in ("patch_size", "hidden_size")) or hasattr(
        config, "num_frames"
    ):
        raise InputError(f"{name} is not a per-frame ViT. Give DINOv2, ViT, CLIP or X-CLIP as --encoder.")
    return AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)


def _preprocessing(name: str, config: Any) -> dict[str, Any]:
    path = cached_file(name, "preprocessor_config.json", _raise_exceptions_for_missing_entries=False)
    saved = json.loads(Path(path).read_bytes()) if path else {}
    return {
        # DINOv2 takes any size, and is used at 224 although its config says 518.
        "size": min(config.image_size, 224) if config.model_type.startswith("dinov2") else config.image_size,
        "mean": saved.get("image_mean", image_utils.IMAGENET_DEFAULT_MEAN),
        "std": saved.get("image_std", image_utils.IMAGENET_DEFAULT_STD),
    }
