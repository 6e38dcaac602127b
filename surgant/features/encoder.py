"""A frozen function of one frame, with a key that changes whenever its results would."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from processing_surgant.frames import FrameSampling
from surgant.kernels import with_fast_kernels


class FrameEncoder:
    """`encode` maps pixels (N, 3, size, size) to a tensor per frame, using only `weights`, in eval mode.

    `output` names what it computes, so that two uses of the same weights do not share a cache.
    """

    def __init__(
        self,
        encode: Callable[[Tensor], Tensor],
        sampling: FrameSampling,
        weights: nn.Module | Iterable[nn.Module],
        output: str,
    ) -> None:
        self.sampling = sampling
        self._encode = encode
        self._weights = with_fast_kernels(
            nn.ModuleList([weights] if isinstance(weights, nn.Module) else weights)
        )
        self._output = output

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
        with torch.autocast("cuda", torch.float16, enabled=self.device.type == "cuda"):
            return self._encode(pixels).to("cpu", torch.float16)
