"""Joins a recogniser with a pretrained language model, to make a fresh SurgAnt model."""

from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from configuration_surgant import SurgAntConfig
from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.modeling_surgant import SurgAntModel
from surgant import InputError
from surgant.inference.loading import loading, reachable

MAX_ANSWER_TOKENS = 128


def load_with_tokenizer(name: str) -> tuple[Any, Any]:
    """Return a language model and its tokenizer, or say why it cannot serve."""
    with loading(name):
        source = reachable(name)
        language = load_language_model(source)
        tokenizer = AutoTokenizer.from_pretrained(source, padding_side="left", trust_remote_code=False)
    if unfit := _unfitness(language, tokenizer):
        raise InputError(f"{name} {unfit}. Choose another --language-model.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    tokenizer.model_max_length = getattr(
        language.config, "max_position_embeddings", tokenizer.model_max_length
    )
    return language, tokenizer


def join(recogniser: Recogniser, language: Any, tokenizer: Any, **settings: Any) -> SurgAntModel:
    """Return a model whose fusion block and LoRA are untrained. `settings` are `SurgAntConfig`'s."""
    special = {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}
    language.config.update(special)
    model = SurgAntModel.from_backbones(recogniser, language, **settings)
    limit = min(MAX_ANSWER_TOKENS, tokenizer.model_max_length // 2)
    model.generation_config = GenerationConfig(max_new_tokens=limit, use_cache=True, **special)
    return model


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
