"""Loads an image backbone with every one of its weights, from a published model or from bare tensors."""

import copy
import inspect
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import torch
from torch import Tensor
from transformers import MODEL_MAPPING, AutoConfig, AutoModel, PreTrainedModel
from transformers.utils import logging

from modeling_surgant.clip_loading import CLIP_MODEL_TYPES, load_clip
from modeling_surgant.modeling_recogniser import without_heads
from surgant import InputError

TIMM = "timm_wrapper"
_TIMM_SETTINGS = ("input_size", "fixed_input_size", "mean", "std")  # the others may name a local file
# Only pretraining uses these, or the backbone computes them.
_IDLE = re.compile(r"(mask_token|num_batches_tracked|position_ids|relative_position_index|attn_mask)$")


@contextmanager
def needing_timm(name: object) -> Iterator[None]:
    """Name the extra, where timm is absent or too old for an architecture."""
    try:
        yield
    except ImportError as error:
        if "timm" not in str(error):
            raise
        raise InputError(
            f'{name} needs a recent timm. In SurgAnt\'s folder, run: pip install --upgrade ".[timm]"'
        ) from error


def tower_config(name: str) -> Any:
    """Return the config of an image backbone, or of an image-text model's image side. No weights are read."""
    whole = AutoConfig.from_pretrained(name, trust_remote_code=False)
    config = getattr(whole, "vision_config", whole)
    kind = MODEL_MAPPING.get(type(config), None)
    takes_pictures = getattr(kind, "main_input_name", None) == "pixel_values"
    if not takes_pictures or getattr(config, "is_encoder_decoder", False):
        raise InputError(
            f"{name} is a `{whole.model_type}` model, which is no image backbone. "
            "Give one such as facebook/dinov2-small."
        )
    return for_features(config)


def for_features(config: Any) -> Any:
    """Turn off, in place, what a backbone does besides encoding the whole picture."""
    if config.model_type == "siglip_vision_model":
        config.vision_use_head = False
    elif config.model_type == "vit_mae":
        config.mask_ratio = 0.0
    elif config.model_type == TIMM:
        config.do_pooling, config.num_labels = False, 0
        config.pretrained_cfg = {k: v for k, v in config.pretrained_cfg.items() if k in _TIMM_SETTINGS}
        vars(config).pop("label_names", None)
    return config


def is_clip(name: str) -> bool:
    """Say whether a model is a whole CLIP or X-CLIP."""
    return AutoConfig.from_pretrained(name, trust_remote_code=False).model_type in CLIP_MODEL_TYPES


def load_vision_tower(name: str) -> PreTrainedModel:
    """Load an image backbone, or the image side of an image-text model, from a folder or the Hub."""
    if is_clip(name):
        return load_clip(name).vision_model
    tower, missing, _ = _pretrained(tower_config(name), name)
    if missing:
        raise InputError(
            f"{name} lacks {_some(missing)}, or holds them in other shapes. Copy or download it again."
        )
    return tower


def filled_tower(config: Any, tensors: Mapping[str, Tensor], source: str) -> PreTrainedModel:
    """Build a backbone from `tensors`. They may hold heads and decoders too, but no more of the backbone."""
    tower, missing, extra = (
        _timm_tower(config, tensors) if config.model_type == TIMM else _pretrained(config, None, tensors)
    )
    remedy = "Name the --encoder-architecture that it was trained with."
    if missing:
        raise InputError(
            f"{source} does not fill the backbone: it lacks {_some(missing)}, or holds them in other shapes. "
            f"It holds {_some(tensors)}. {remedy}"
        )
    if extra:
        raise InputError(f"{source} is of a larger backbone: {_some(extra)} would be left out. {remedy}")
    return tower


def config_at_size(config: Any, size: int) -> Any:
    """timm's transformers are built for one size. For any other backbone, return the same config."""
    settings = getattr(config, "pretrained_cfg", {})
    if not settings.get("fixed_input_size") or list(settings["input_size"][1:]) == [size, size]:
        return config
    config = copy.deepcopy(config)
    config.model_args = (config.model_args or {}) | {"img_size": size}
    config.pretrained_cfg["input_size"] = [3, size, size]
    return config


def tower_at_size(tower: PreTrainedModel, size: int) -> PreTrainedModel:
    """Return a backbone for pictures of this size, with its position embeddings resampled if need be."""
    if (config := config_at_size(tower.config, size)) is tower.config:
        return tower
    resized, missing, _ = _timm_tower(config, tower.timm_model.state_dict())
    if missing:
        raise InputError(f"{config.architecture} cannot be resized to {size} pixels. Leave out --image-size.")
    return resized


def _pretrained(
    config: Any, name: str | None, tensors: Mapping[str, Tensor] | None = None
) -> tuple[PreTrainedModel, set[str], set[str]]:
    """Return a backbone, the weights that it did not get, and those of its parts that it has no place for."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # heads and text towers are left out on purpose
    try:
        tower, report = MODEL_MAPPING[type(config)].from_pretrained(
            name,
            config=config,
            state_dict=tensors,
            dtype=torch.float32,
            weights_only=True,
            ignore_mismatched_sizes=True,  # they are refused with the missing ones
            output_loading_info=True,
        )
    finally:
        logging.set_verbosity(verbosity)
    unfilled = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    own = without_heads(tower).state_dict()
    return tower, *_misfits(own, unfilled, report["unexpected_keys"])


def _timm_tower(config: Any, tensors: Mapping[str, Tensor]) -> tuple[PreTrainedModel, set[str], set[str]]:
    """As `_pretrained`. timm's filter knows the names that an architecture's authors used, and resamples."""
    tower = AutoModel.from_config(config, dtype=torch.float32)
    model, readings = tower.timm_model, [dict(tensors)]
    if convert := getattr(inspect.getmodule(model), "checkpoint_filter_fn", None):
        with suppress(
            LookupError, AttributeError, RuntimeError, ValueError, AssertionError
        ):  # of other models
            readings.append(convert(dict(tensors), model))
    own = without_heads(tower).timm_model.state_dict()

    def fitting(reading: dict[str, Tensor]) -> dict[str, Tensor]:
        return {key: each for key, each in reading.items() if key in own and each.shape == own[key].shape}

    best = max(readings, key=lambda reading: len(fitting(reading)))
    report = model.load_state_dict(fitting(best), strict=False)
    return tower, *_misfits(own, report.missing_keys, best.keys() - own.keys())


def _misfits(
    own: Collection[str], unfilled: Collection[str], unused: Collection[str]
) -> tuple[set[str], set[str]]:
    parts = {key.split(".")[0] for key in own} | {"reg_token", "register_tokens"}
    return (
        {key for key in unfilled if key in own and not _IDLE.search(key)},
        {key for key in unused if key.split(".")[0] in parts and not _IDLE.search(key)},
    )


def _some(names: Collection[str]) -> str:
    return f"{len(names)} weights ({', '.join(sorted(names)[:3])}{', ...' * (len(names) > 3)})"
