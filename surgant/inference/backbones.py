"""Builds a fresh SurgAnt model and its processor from pretrained backbones."""

from dataclasses import replace
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoTokenizer,
    GenerationConfig,
)

from configuration_surgant import SurgAntConfig
from modeling_surgant.clip_loading import CLIP_MODEL_TYPES, load_clip
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.procedure import Procedure
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant import InputError
from surgant.inference.loading import loading, pretrained_sampling, reachable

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
        source = reachable(encoder)
        vision_tower = load_vision_tower(source)
        sampling = replace(pretrained_sampling(source, vision_tower.config), fps=fps, crop=crop)
    with loading(language_model):
        source = reachable(language_model)
        language = load_language_model(source)
        tokenizer = AutoTokenizer.from_pretrained(source, padding_side="left", trust_remote_code=False)
    if unfit := _unfitness(language, tokenizer):
        raise InputError(f"{language_model} {unfit}. Choose another --language-model.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    tokenizer.model_max_length = getattr(
        language.config, "max_position_embeddings", tokenizer.model_max_length
    )
    special = {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}
    language.config.update(special)
    model = SurgAntModel.from_backbones(vision_tower, language, **settings)
    limit = min(MAX_ANSWER_TOKENS, tokenizer.model_max_length // 2)
    model.generation_config = GenerationConfig(max_new_tokens=limit, use_cache=True, **special)
    return model, SurgAntProcessor(tokenizer, sampling, procedure)


def _unfitness(language: Any, tokenizer: Any) -> str | None:
    vocabulary, width = language.get_input_embeddings().weight.shape
    if not tokenizer("phase", add_special_tokens=False).input_ids or len(tokenizer) > vocabulary:
        return "has no tokenizer that fits its weights"
    if tokenizer.eos_token_id is None:
        return "has no end token, so its answers could not end"
    if width != language.config.hidden_size or width % SurgAntConfig.fusion_heads:
        return f"needs embeddings as wide as its layers, and a multiple of {SurgAntConfig.fusion_heads} wide"
    return None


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
