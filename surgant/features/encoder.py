"""A frozen function of one frame, with a key that changes whenever its results would."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from processing_surgant.frames import FrameSampling
from surgant.kernels import with_fast_kernels


class FrameEncoder:
    """`encode` maps pixels (N, 3, size, size) to a tensor per frame, using only `weights`, in eval mode.

    `output` names what it computes, so that two uses of the same weights do not share a cache.
    `bf16` is for a CPU: CUDA always works in half precision.
    """

    def __init__(
        self,
        encode: Callable[[Tensor], Tensor],
        sampling: FrameSampling,
        weights: nn.Module | Iterable[nn.Module],
        output: str,
        bf16: bool = False,
    ) -> None:
        self.sampling = sampling
        self._encode = encode
        self._weights = with_fast_kernels(
            nn.ModuleList([weights] if isinstance(weights, nn.Module) else weights)
        )
        self._output, self._bf16 = output, bf16

    @classmethod
    def of(cls, recogniser: Any, sampling: FrameSampling, *, bf16: bool = False) -> Self:
        """Encode with a recogniser's weights as they are now. After any training, make a new one."""
        config = recogniser.config
        parts = recogniser.vision_tower, recogniser.visual_projection, recogniser.label_head
        output = f"{config.pooling} after {config.prefix_tokens} tokens{' in bf16' * bf16}"
        return cls(recogniser.get_frame_features, sampling, filter(None, parts), output, bf16)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self._weights.parameters()).device

    @cached_property
    def key(self) -> str:
        """A hash of the weights, the rate and the preprocessing."""
        digest = hashlib.sha256(repr((self._output, self.sampling)).encode())
        for _, tensor in sorted(self._weights.state_dict().items()):
            digest.update(tensor.cpu().contiguous().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    @torch.no_grad()
    def __call__(self, resized: NDArray[np.uint8]) -> Tensor:
        """Encode frames from `sampling.resize`, (N, size, size, 3), to the cache's half precision."""
        pixels = torch.from_numpy(self.sampling.normalise(resized)).to(self.device)
        self._weights.eval()
        on_cuda = self.device.type == "cuda"
        with torch.autocast("cuda", torch.float16) if on_cuda else torch.autocast("cpu", enabled=self._bf16):
            return self._encode(pixels).to("cpu", torch.float16)
