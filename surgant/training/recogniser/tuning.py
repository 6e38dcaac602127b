"""Tunes the encoder's last blocks, with its label head, on augmented pictures."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from modeling_surgant.modeling_recogniser import Recogniser
from processing_surgant.frames import FrameSampling
from surgant.inference.encoder_blocks import droppable_patches, encoder_blocks
from surgant.training.arguments import CaseArguments
from surgant.training.recogniser.parts import Schedule, train_part
from surgant.training.recogniser.patches import chosen_patches, only_patches, plain_attention
from surgant.training.recogniser.pictures import Draw, Pictures, PictureStore, augment
from surgant.training.recogniser.targets import label_loss

HEAD_RATE_FACTOR = 100.0
SMOOTHING = 0.1
CPU_PATCH_SHARE, GPU_PATCH_SHARE = 0.3, 0.5
LEAST_PATCHES = 48
# With few cases, phase labels teach one patient's anatomy, so they gain their full weight only at so many.
CASES_FOR_FULL_PHASE_WEIGHT = 16


def uses_cpu_bf16(recogniser: Recogniser, arguments: CaseArguments) -> bool:
    """Say whether this CPU has bf16 instructions, and the encoder is large enough to gain from them."""
    capable = hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    is_large = recogniser.vision_tower.num_parameters() > 10**6
    return arguments.use_cpu and arguments.allows_bf16 and capable and is_large


class TuningModel(nn.Module):
    """The loss of a batch of stored pictures. The encoder stays in eval mode: batch statistics are kept."""

    def __init__(
        self,
        recogniser: Recogniser,
        blocks: int,
        sampling: FrameSampling,
        cases: int,
        arguments: CaseArguments,
    ) -> None:
        super().__init__()
        assert recogniser.label_head is not None
        self.recogniser, self._head = recogniser.requires_grad_(False), [*recogniser.label_head.parameters()]
        self._all_blocks, self._tuned = encoder_blocks(recogniser.vision_tower), blocks
        for weights, _ in self.rate_factors():
            for weight in weights:
                weight.requires_grad_(True)
        self._sampling, self._bf16 = sampling, uses_cpu_bf16(recogniser, arguments)
        self._patch_share = CPU_PATCH_SHARE if arguments.use_cpu else GPU_PATCH_SHARE
        self._tracks: Any = recogniser.config.tracks
        has_instruments = not all(track["exclusive"] for track in self._tracks)
        self._phase_weight = min(1, cases / CASES_FOR_FULL_PHASE_WEIGHT) ** 2 if has_instruments else 1

    @property
    def patches(self) -> int:
        """How many patches a picture has, if some can be left out. Otherwise 0."""
        return droppable_patches(self.recogniser.vision_tower, self._sampling.size)

    def rate_factors(self) -> Iterator[tuple[list[nn.Parameter], float]]:
        """Yield the trained weights, with their factors on the learning rate. Curves show the first one."""
        yield [weight for block in self._all_blocks[-self._tuned :] for weight in block.parameters()], 1.0
        yield self._head, HEAD_RATE_FACTOR

    def forward(
        self, pictures: Tensor, targets: Tensor, variations: Tensor, patch_noise: Tensor
    ) -> dict[str, Tensor]:
        device = pictures.device.type
        self.recogniser.eval()
        with torch.autocast(device, enabled=False):
            mean, std = (
                targets.new_tensor(each)[:, None, None] for each in (self._sampling.mean, self._sampling.std)
            )
            pixels = augment(pictures, variations).sub_(mean).div_(std)
        with ExitStack() as stack:
            if self._bf16:
                stack.enter_context(torch.autocast(device, torch.bfloat16))
            if self.patches:
                count = min(self.patches, max(LEAST_PATCHES, round(self._patch_share * self.patches)))
                kept = chosen_patches(self.recogniser, pixels, patch_noise, count)
                stack.enter_context(only_patches(self.recogniser, kept))
            logits = self.recogniser.encode(pixels)[:, self.recogniser.config.pooled_size :]
        return {"loss": label_loss(logits, targets, self._tracks, SMOOTHING, self._phase_weight).mean()}


def tune(
    recogniser: Recogniser,
    blocks: int,
    sampling: FrameSampling,
    store: PictureStore,
    draws: Sequence[Draw],
    plan: Schedule,
    arguments: CaseArguments,
) -> None:
    """Train the last `blocks` blocks and the label head, in place."""
    model = TuningModel(recogniser, blocks, sampling, len({draw.case.name for draw in draws}), arguments)
    with plain_attention(recogniser.vision_tower):
        train_part(model, Pictures(store, draws, model.patches, arguments.seed), plan, arguments)
    recogniser.requires_grad_(False)
