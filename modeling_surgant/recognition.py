"""The recognition head: from each frame's features to scores for the labels of every track."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .familiarity import Familiarity


class RecognitionHead(nn.Module):
    """A linear read-out of frozen features. It is fitted in closed form, so it has no parameters."""

    weight: Tensor
    bias: Tensor

    def __init__(
        self, feature_size: int, tracks: Sequence[Sequence[Any]], familiarity: Sequence[int]
    ) -> None:
        """`tracks` lists each track's name, its number of labels, and whether it is exclusive."""
        super().__init__()
        self.tracks = tracks
        labels = sum(count for _, count, _ in tracks)
        self.register_buffer("weight", torch.zeros(feature_size, labels))
        self.register_buffer("bias", torch.zeros(labels))
        self.familiarity = Familiarity(feature_size, *familiarity)

    def forward(self, features: Tensor, causal: bool = True) -> dict[str, Tensor]:
        """Score consecutive samples (N, feature_size). If `causal`, no row depends on a later one."""
        logits = features.float() @ self.weight.float() + self.bias
        logits = logits.masked_fill(~self.familiarity(features)[:, None], torch.nan)
        parts = logits.split([count for _, count, _ in self.tracks], dim=1)
        return {
            name: part.log_softmax(1) if exclusive else part
            for (name, _, exclusive), part in zip(self.tracks, parts, strict=True)
        }

    def stream(self) -> Callable[[Tensor], dict[str, Tensor]]:
        """Return a function that gives the causal scores (1, labels) of one more sample (feature_size,)."""
        return lambda features: self(features[None])
