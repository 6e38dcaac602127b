"""A tiny random backbone of every supported kind, saved as the Hub would hold it."""

import json
from typing import NamedTuple

import pytest
import torch
import transformers
from safetensors.torch import save_file

SIZE = 32
VIT = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
VIT |= {"image_size": SIZE, "patch_size": 8}
TEXT = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
TEXT |= {"vocab_size": 8, "bos_token_id": 0, "eos_token_id": 1}
STAGES = {"hidden_sizes": [8, 16], "depths": [2, 1]}
SWIN = {"embed_dim": 8, "depths": [2, 1], "num_heads": [1, 2], "window_size": 2}
TIMM_VIT = {"img_size": SIZE, "patch_size": 8, "embed_dim": 16, "depth": 3, "num_heads": 2}


class Kind(NamedTuple):
    """Each has tokens 16 wide."""

    architecture: str
    settings: dict
    prefix: int  # tokens before the patches
    patches: int
    drops_patches: bool
    has_class_token: bool = False
    blocks: int = 3


TRANSFORMERS = {
    "vit": Kind("vit", VIT, 1, 16, True, True),
    "dinov2": Kind("dinov2", VIT, 1, 16, True, True),
    # With the class token and the patches, so many registers make a square.
    "registers": Kind("dinov2_with_registers", VIT | {"num_register_tokens": 8}, 9, 16, True, True),
    "mae": Kind("vit_mae", VIT, 1, 16, False, True),
    "siglip": Kind("siglip", {"vision_config": VIT, "text_config": TEXT}, 0, 16, True),
    "clip": Kind(
        "clip", {"vision_config": VIT, "text_config": TEXT, "projection_dim": 12}, 1, 16, True, True
    ),
    "resnet": Kind("resnet", STAGES | {"embedding_size": 8, "image_size": SIZE}, 0, 16, False),
    "convnext": Kind("convnext", STAGES | {"num_stages": 2, "image_size": SIZE}, 0, 16, False),
    "swin": Kind("swin", SWIN | {"image_size": SIZE}, 0, 16, False),
}
TIMM = {
    "timm-vit": Kind("vit_tiny_patch16_224", TIMM_VIT, 1, 16, True, True),
    "timm-registers": Kind("vit_medium_patch16_reg4_gap_256", TIMM_VIT, 4, 16, True),
    "timm-convnext": Kind(
        "convnext_atto", {"depths": [1, 1, 1, 1], "dims": [8, 8, 8, 16]}, 0, 1, False, blocks=4
    ),
    "timm-resnet": Kind(
        "resnet18", {"layers": [1, 1, 1, 1], "channels": [8, 8, 8, 16]}, 0, 1, False, blocks=4
    ),
    "timm-swin": Kind("swin_tiny_patch4_window7_224", SWIN | {"img_size": SIZE}, 0, 16, False),
}
KINDS = TRANSFORMERS | TIMM


def cases(*names):
    """Parameters for the named kinds, or for all, of which timm's are marked."""
    return [pytest.param(name, marks=[pytest.mark.timm] * (name in TIMM)) for name in names or KINDS]


def write(name, folder):
    kind = KINDS[name]
    torch.manual_seed(0)
    if name in TRANSFORMERS:
        config = transformers.AutoConfig.for_model(kind.architecture, **kind.settings)
        _varied(transformers.AutoModel.from_config(config)).save_pretrained(folder)
        return
    import timm

    model = _varied(timm.create_model(kind.architecture, **kind.settings))
    save_file(model.state_dict(), folder / "model.safetensors", {"format": "pt"})
    settings = dict(model.pretrained_cfg, input_size=[3, SIZE, SIZE], file=str(folder))
    config = {"architecture": kind.architecture, "model_args": kind.settings, "pretrained_cfg": settings}
    (folder / "config.json").write_text(json.dumps(config | {"num_classes": 1000}))


def pictures(count=3, size=SIZE):
    return torch.randn(count, 3, size, size, generator=torch.Generator().manual_seed(0))


def _varied(model):
    """So that a weight which is initialised afresh cannot equal the saved one."""
    with torch.no_grad():
        for weight in model.state_dict().values():
            if weight.is_floating_point():
                weight += 0.05 * torch.rand_like(weight)
    return model
