"""Which of a picture's patches a ViT is tuned on.

Leaving out patches saves time, but at random it also leaves out the small tip that tells one instrument
from another. So the encoder first looks at the picture at half size, and the patches that it attends to are
likelier to be kept.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from modeling_surgant.modeling_recogniser import Recogniser, encoder_tokens
from surgant.inference.encoder_blocks import encoder_blocks

ATTENTION_POWER = 3.0  # a patch is drawn in proportion to this power of the attention that it gets
ATTENDING_BLOCKS = 4  # the last ones


def chosen_patches(recogniser: Recogniser, pixels: Tensor, noise: Tensor, count: int) -> Tensor:
    """Draw `count` patches of each picture without replacement. `noise` (N, patches) is standard Gumbel."""
    if hasattr(recogniser.vision_tower, "timm_model"):  # it does not tell its attention
        return noise.topk(count).indices
    attention = _attention(recogniser, pixels, math.isqrt(noise.shape[1]))
    return (noise + ATTENTION_POWER * attention.log()).topk(count).indices


@contextmanager
def only_patches(recogniser: Recogniser, kept: Tensor) -> Iterator[None]:
    """Let the blocks see only these patches (N, kept) of the next pictures."""
    prefix = recogniser.config.prefix_tokens

    def keep(block: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        tokens, *others = inputs
        patches = tokens[:, prefix:].take_along_dim(kept[..., None], 1)
        return torch.cat([tokens[:, :prefix], patches], 1), *others

    with encoder_blocks(recogniser.vision_tower)[0].register_forward_pre_hook(keep):
        yield


@contextmanager
def plain_attention(tower: Any) -> Iterator[None]:
    """Fused attention does not tell its weights, and on a CPU its backward pass is much slower."""
    before = tower.config._attn_implementation
    changes = before == "sdpa" and not hasattr(tower, "timm_model")
    if changes:
        tower.set_attn_implementation("eager")
    try:
        yield
    finally:
        if changes:
            tower.set_attn_implementation(before)


@torch.no_grad()
def _attention(recogniser: Recogniser, pixels: Tensor, side: int) -> Tensor:
    """Return what the class token, or without one the mean token, pays to each patch, as (N, side * side)."""
    tower, config, half = recogniser.vision_tower, recogniser.config, -(-side // 2)
    small = interpolate(pixels, half * tower.config.patch_size, mode="area")
    outputs, _ = encoder_tokens(tower, small, config.token_size, output_attentions=True)
    torch.clear_autocast_cache()  # weights that were cast here would get no gradient
    queries = slice(1 if config.prefix_tokens else None)
    paid = torch.stack([each[:, :, queries] for each in outputs.attentions[-ATTENDING_BLOCKS:]])
    grid = paid.float().mean((0, 2, 3))[:, config.prefix_tokens :].view(-1, 1, half, half)
    return interpolate(grid, side, mode="bilinear").flatten(1)
