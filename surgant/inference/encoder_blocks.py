"""What tuning needs to know of a backbone's insides: its blocks, and whether they can do without patches."""

import re
from typing import Any

from torch import nn

_BLOCK = re.compile(r"(^|\.)(blocks|layers|layer\d?)\.\d+$")
# Their tokens carry their own positions. Windows, convolutions and relative positions need the whole grid.
_PLAIN_VITS = ("vit", "deit", "dinov2", "dinov2_with_registers", "clip_vision_model", "siglip_vision_model")


def encoder_blocks(tower: nn.Module) -> list[nn.Module]:
    """Return a backbone's repeated blocks, in order. Swin's and some others' stand in stages."""
    named = {name: module for name, module in tower.named_modules() if _BLOCK.search(name)}
    names = [name for name in named if f"{name}.blocks.0" not in named]
    outermost = [named[name] for name in names if not any(name.startswith(f"{outer}.") for outer in names)]
    return [block for each in outermost for block in (each if type(each) is nn.Sequential else [each])]


def droppable_patches(tower: Any, image_size: int) -> int:
    """Return how many patches a picture has, if the blocks can do without some. Otherwise 0."""
    if tower.config.model_type in _PLAIN_VITS:
        return (image_size // tower.config.patch_size) ** 2
    model: Any = getattr(tower, "timm_model", None)
    return model.patch_embed.num_patches if type(model).__name__ == "VisionTransformer" else 0
