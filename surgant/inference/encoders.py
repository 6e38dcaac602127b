"""Makes a recogniser of any image encoder: a published one, a weights file, or one of our own runs'."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from torch import nn
from transformers import MODEL_MAPPING, PreTrainedModel, TimmWrapperConfig
from transformers.utils import cached_file, constants

from configuration_surgant import RecogniserConfig
from modeling_surgant.checksums import is_whole
from modeling_surgant.clip_loading import load_clip
from modeling_surgant.modeling_recogniser import Recogniser, encoder_tokens
from processing_surgant.frames import FrameSampling
from surgant import InputError
from surgant.inference.loading import loading, model_folder, reachable
from surgant.inference.model_files import is_run, load_parts
from surgant.inference.record import RECORD_FILE, TrainingRecord
from surgant.inference.vision_towers import (
    TIMM,
    config_at_size,
    filled_tower,
    for_features,
    is_clip,
    load_vision_tower,
    needing_timm,
    tower_at_size,
    tower_config,
)
from surgant.inference.weight_files import SUFFIXES, backbone_tensors, unreadable

USUAL_SIZE = 224
_HALVES = constants.IMAGENET_STANDARD_MEAN, constants.IMAGENET_STANDARD_STD
# Their image processors' defaults. Other backbones have ImageNet's statistics.
_USUAL_COLOURS = {
    "clip_vision_model": (constants.OPENAI_CLIP_MEAN, constants.OPENAI_CLIP_STD),
    "siglip_vision_model": _HALVES,
    "vit": _HALVES,
}


@dataclass(frozen=True)
class _Pretrained:
    tower: PreTrainedModel
    sampling: FrameSampling
    projection: nn.Linear | None = None  # CLIP's, to its embedding
    tuned_blocks: int = 0


def load_encoder(
    name: str, image_size: int | None = None, pooling: str | None = None, architecture: str | None = None
) -> tuple[Recogniser, FrameSampling]:
    """Return a recogniser without tracks, and the preprocessing that its encoder was pretrained with.

    `name` is a model's name on the Hub, its folder, a run of ours, or a weights file of `architecture`.
    """
    with needing_timm(architecture or name):
        if architecture or Path(name).is_file() or (name.endswith(SUFFIXES) and not Path(name).is_dir()):
            found = _from_file(Path(name), architecture, image_size)
        else:
            try:
                with loading(name):
                    found = _from_model(reachable(name))
            except UnpicklingError as error:  # torch's own message suggests running it
                raise unreadable(name) from error
    sampling = replace(found.sampling, size=image_size or found.sampling.size)
    found = replace(found, tower=tower_at_size(found.tower, sampling.size), sampling=sampling)
    return _recogniser(found, pooling, name), sampling


def pretrained_sampling(name: str | Path, vision_config: Any) -> FrameSampling:
    """Return the size and the colour statistics that an encoder was pretrained with."""
    if vision_config.model_type == TIMM:
        saved = vision_config.pretrained_cfg
        size = _usual_size(vision_config.architecture, saved["input_size"][-1])
        return FrameSampling(size=size, mean=saved["mean"], std=saved["std"])
    saved = _json(name, "processor_config.json").get("image_processor") or _json(
        name, "preprocessor_config.json"
    )
    kind = vision_config.model_type
    mean, std = _USUAL_COLOURS.get(kind, (FrameSampling.mean, FrameSampling.std))
    mean, std = saved.get("image_mean") or mean, saved.get("image_std") or std
    if saved.get("do_normalize") is False:
        mean, std = (0.0,) * 3, (1.0,) * 3
    size = (
        _side(saved.get("crop_size") if saved.get("do_center_crop", True) else None)
        or _side(saved.get("size"))
        or _usual_size(kind, _side(getattr(vision_config, "image_size", None)) or USUAL_SIZE)
    )
    return FrameSampling(size=size, mean=mean, std=std)


def _from_model(name: str) -> _Pretrained:
    record = cached_file(name, RECORD_FILE, _raise_exceptions_for_missing_entries=False)
    # What a CLIP stage trained. Only a recogniser's config counts its own.
    blocks = TrainingRecord.load(Path(record).parent).settings.get("trained_blocks", 0) if record else 0
    if is_run(name):
        model, processor = load_parts(model_folder(name))
        own = getattr(model, "recogniser", model)
        sampling = replace(processor.sampling, fps=FrameSampling.fps, crop=None)
        return _Pretrained(
            own.vision_tower, sampling, own.visual_projection, max(blocks, own.config.tuned_blocks)
        )
    if is_clip(name):
        clip = load_clip(name)
        sampling = pretrained_sampling(name, clip.config.vision_config)
        return _Pretrained(clip.vision_model, sampling, clip.visual_projection, blocks)
    tower = load_vision_tower(name)
    return _Pretrained(tower, pretrained_sampling(name, tower.config))


def _from_file(path: Path, architecture: str | None, size: int | None) -> _Pretrained:
    if not path.is_file():
        raise InputError(
            f"{path} is not a file. Check the path; only a weights file takes an --encoder-architecture."
        )
    if not architecture:
        raise InputError(
            f"{path} does not say what its weights are of. Add --encoder-architecture, with a timm "
            "architecture such as vit_base_patch16_224, or a model such as facebook/dinov2-small."
        )
    if "/" in architecture or Path(architecture).is_dir():
        with loading(architecture):
            architecture = reachable(architecture)
            config = tower_config(architecture)
            sampling = pretrained_sampling(architecture, config)
    else:
        config = _timm_config(architecture)
        sampling = pretrained_sampling(architecture, config)
    tensors = backbone_tensors(path, MODEL_MAPPING[type(config)].base_model_prefix)
    if path.suffix == ".safetensors" and not is_whole(path):
        raise unreadable(path)
    with loading(path):
        tower = filled_tower(config_at_size(config, size or sampling.size), tensors, str(path))
    return _Pretrained(tower, sampling)


def _timm_config(architecture: str) -> Any:
    import timm

    name = architecture.partition(".")[0]  # a tag after it chooses the size and the colour statistics
    is_known = architecture in (*timm.list_models(), *timm.list_pretrained())
    if not (settings := is_known and timm.models.get_pretrained_cfg(architecture)):
        raise InputError(
            f"timm has no architecture {architecture}. Give --encoder-architecture one of "
            "timm.list_models(), a model's folder, or its name on the Hub."
        )
    return for_features(TimmWrapperConfig(architecture=name, pretrained_cfg=settings.to_dict()))


def _recogniser(found: _Pretrained, pooling: str | None, name: str) -> Recogniser:
    tower, size = found.tower.eval(), found.sampling.size
    token_size, prefix = _token_layout(tower, size, name)
    has_class_token = prefix and getattr(getattr(tower, "timm_model", None), "has_class_token", True)
    possible = ["class_and_mean", "class"] if has_class_token else []
    possible += ["mean", "embedding"] if found.projection else ["mean"]
    if pooling and pooling not in possible:
        raise InputError(f"{name} has nothing for --pooling {pooling}. Choose from: {', '.join(possible)}.")
    config = RecogniserConfig(
        vision_config=tower.config,
        image_size=size,
        token_size=token_size,
        prefix_tokens=prefix,
        pooling=pooling or possible[0],
        tuned_blocks=found.tuned_blocks,
        attn_implementation={"vision_config": tower.config._attn_implementation},
    )
    recogniser = Recogniser(config, tower)
    if found.projection and pooling == "embedding":
        config.embedding_size, recogniser.visual_projection = found.projection.out_features, found.projection
    return recogniser.eval()


def _token_layout(tower: PreTrainedModel, size: int, name: str) -> tuple[int, int]:
    """Show the backbone a picture. Return its tokens' width, and how many come before the patches."""
    try:
        with torch.no_grad():
            shape = encoder_tokens(tower, torch.zeros(1, 3, size, size), 0)[0].last_hidden_state.shape
    except (TypeError, ValueError, RuntimeError, AttributeError, IndexError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"{name} cannot encode a picture of {size} pixels a side. Give an image backbone as "
            f"--encoder, or another --image-size. ({cause})"
        ) from error
    if len(shape) == 4:  # a square feature map, with its channels first or last
        return shape[1] if shape[2] == shape[3] else shape[3], 0
    _, count, width = shape
    if tower.config.model_type == TIMM:
        return width, getattr(tower.timm_model, "num_prefix_tokens", count - math.isqrt(count) ** 2)
    # The patches make a square: the picture's grid, unless the backbone merges them on the way.
    grid = size // (_side(getattr(tower.config, "patch_size", None)) or 1)
    return width, count - min(grid, math.isqrt(count)) ** 2


def _json(name: str | Path, file: str) -> dict[str, Any]:
    path = cached_file(name, file, _raise_exceptions_for_missing_entries=False)
    return json.loads(Path(path).read_bytes()) if path else {}


def _side(size: Any) -> int | None:
    """Read a size in any of transformers' forms."""
    if isinstance(size, dict):
        return size.get("height") or size.get("shortest_edge")
    return size[0] if isinstance(size, list | tuple) else size


def _usual_size(kind: str, stated: int) -> int:
    """DINOv2 takes any size, and is used at 224 although its config says 518."""
    return min(stated, USUAL_SIZE) if "dinov2" in kind else stated
