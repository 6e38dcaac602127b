"""Makes a recogniser of any pretrained image encoder."""

import json
import math
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.utils import cached_file
from transformers.utils.constants import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from configuration_surgant import RecogniserConfig
from modeling_surgant.clip_loading import CLIP_MODEL_TYPES, load_clip
from modeling_surgant.modeling_recogniser import Recogniser, encoder_tokens
from processing_surgant.frames import FrameSampling
from surgant import InputError
from surgant.inference.loading import loading, reachable

USUAL_SIZE = 224


def load_encoder(name: str, image_size: int | None = None) -> tuple[Recogniser, FrameSampling]:
    """Return a recogniser without tracks, and the preprocessing that its encoder was pretrained with."""
    with loading(name):
        source = reachable(name)
        tower = load_vision_tower(source)
        sampling = pretrained_sampling(source, tower.config, image_size)
    return recogniser_of(tower, sampling.size, name), sampling


def load_vision_tower(name: str) -> PreTrainedModel:
    """Load an image backbone, or the image side of an image-text model."""
    if AutoConfig.from_pretrained(name, trust_remote_code=False).model_type in CLIP_MODEL_TYPES:
        return load_clip(name).vision_model
    model = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
    return getattr(model, "vision_model", model)


def recogniser_of(tower: PreTrainedModel, image_size: int, name: str) -> Recogniser:
    """Wrap a backbone, after showing it one picture to learn the shape of its output."""
    try:
        with torch.no_grad():
            outputs, _ = encoder_tokens(tower.eval(), torch.zeros(1, 3, image_size, image_size), 0)
    except (TypeError, ValueError, RuntimeError, AttributeError, IndexError) as error:
        raise InputError(
            f"{name} cannot encode a picture of {image_size} pixels a side. Give an image backbone as "
            f"--encoder, or another --image-size. ({str(error).splitlines()[0][:200]})"
        ) from error
    shape = outputs.last_hidden_state.shape
    if len(shape) == 3:  # the patches make a square, and other tokens come before them
        size, prefix = shape[2], shape[1] - math.isqrt(shape[1]) ** 2
    else:  # a square feature map, with its channels first or last
        size, prefix = shape[1] if shape[2] == shape[3] else shape[3], 0
    config = RecogniserConfig(
        vision_config=tower.config,
        image_size=image_size,
        token_size=size,
        prefix_tokens=prefix,
        pooling="class_and_mean" if prefix else "mean",
        attn_implementation={"vision_config": tower.config._attn_implementation},
    )
    return Recogniser(config, tower).eval()


def pretrained_sampling(name: str | Path, vision_config: Any, size: int | None = None) -> FrameSampling:
    """Return the size and the colour statistics that an encoder was pretrained with."""
    path = cached_file(name, "preprocessor_config.json", _raise_exceptions_for_missing_entries=False)
    saved = json.loads(Path(path).read_bytes()) if path else {}
    is_clip = "clip" in vision_config.model_type
    mean, std = (OPENAI_CLIP_MEAN, OPENAI_CLIP_STD) if is_clip else (FrameSampling.mean, FrameSampling.std)
    usual = getattr(vision_config, "image_size", USUAL_SIZE)
    if vision_config.model_type.startswith("dinov2"):  # it takes any size, and its config says 518
        usual = min(usual, USUAL_SIZE)
    return FrameSampling(
        size=size or usual, mean=saved.get("image_mean", mean), std=saved.get("image_std", std)
    )
