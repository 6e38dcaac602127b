"""Loads CLIP, or the two towers of an X-CLIP checkpoint, as a stock `CLIPModel`."""

from pathlib import Path
from typing import Any

import torch
from transformers import CLIPConfig, CLIPModel, CLIPTextConfig, CLIPVisionConfig, PretrainedConfig
from transformers.utils import logging

from .checkpoint_files import Source

CLIP_MODEL_TYPES = ("clip", "xclip")


def load_clip(name_or_path: str | Path, model_class: type[CLIPModel] = CLIPModel) -> CLIPModel:
    """Load in float32, as `model_class`. No code that came with the checkpoint is run."""
    saved, _ = PretrainedConfig.get_config_dict(name_or_path)
    if saved.get("model_type") not in CLIP_MODEL_TYPES:
        raise ValueError(f"{name_or_path} holds neither a CLIP nor an X-CLIP model.")
    config = CLIPConfig.from_dict(saved) if saved["model_type"] == "clip" else _towers_config(saved)
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # X-CLIP's video layers are left out on purpose
    try:
        model, report = model_class.from_pretrained(
            name_or_path,
            config=config,
            dtype=torch.float32,
            key_mapping={"pre_layernorm": "pre_layrnorm"},
            use_kernels=False,  # or on CUDA, transformers fetches code from the Hub and runs it
            ignore_mismatched_sizes=True,  # they are refused with the missing ones
            output_loading_info=True,
        )
    finally:
        logging.set_verbosity(verbosity)
    if source := Source.of(name_or_path, {}):
        source.verify_weights()
    if missing := sorted({*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}):
        raise ValueError(f"{name_or_path} lacks {len(missing)} of CLIP's weights, such as {missing[0]}.")
    model._weight_conversions = []  # or saving would restore X-CLIP's names, which a stock load misses
    return model


def _towers_config(xclip: dict[str, Any]) -> CLIPConfig:
    def tower(name: str, config_class: type[PretrainedConfig]) -> dict[str, Any]:
        shared = config_class().to_dict().keys() - {"model_type", "transformers_version"}
        return {key: value for key, value in xclip[name].items() if key in shared}

    return CLIPConfig(
        text_config=tower("text_config", CLIPTextConfig),
        vision_config=tower("vision_config", CLIPVisionConfig),
        projection_dim=xclip["projection_dim"],
    )
