"""The recognition head: from each frame's features to scores for the labels of every track."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .familiarity import Familiarity

CHUNK = 256  # samples scored at once


class Look:
    """A recording's own look so far: a fading mean of its rows, which starts at zero.

    `memory` is how many samples it takes to fade by a factor e, and `prior` how many the zero is worth.
    """

    def __init__(self, memory: float, prior: float) -> None:
        self._memory, self._prior = memory, prior
        self._total: Tensor | float = 0.0
        self._count: Tensor | float = 0.0

    def __call__(self, rows: Tensor) -> Tensor:
        """Take the next rows (N, D), and return the mean up to and including each."""
        return torch.cat([self._take(chunk) for chunk in rows.split(CHUNK)]) if len(rows) else rows

    def _take(self, rows: Tensor) -> Tensor:
        ages = torch.arange(1, len(rows) + 1).to(rows)[:, None] / self._memory
        weights, kept = (ages.T - ages).exp().tril(), (-ages).exp()
        totals = weights @ rows + kept * self._total
        counts = weights.sum(1, keepdim=True) + kept * self._count
        self._total, self._count = totals[-1], counts[-1]
        return totals / (counts + self._prior)


class RecognitionHead(nn.Module):
    """A linear read-out of each frame and of the recording's look so far, which light and anatomy set.

    It is fitted in closed form, so it has buffers and no parameters. The scores of an exclusive track are
    log-probabilities, and the others logits. An unfamiliar frame gets NaN, and leaves the look as it was.
    """

    centre: Tensor
    frame_weight: Tensor
    look_weight: Tensor
    bias: Tensor

    def __init__(
        self,
        feature_size: int,
        tracks: Sequence[Sequence[Any]],
        look: Sequence[float],
        familiarity: Sequence[int],
    ) -> None:
        """`tracks` lists (name, number of labels, exclusive). The others are those classes' arguments."""
        super().__init__()
        self.tracks, self.look = tracks, look
        labels = sum(count for _, count, _ in tracks)
        self.register_buffer("centre", torch.zeros(feature_size))
        self.register_buffer("frame_weight", torch.zeros(feature_size, labels))
        self.register_buffer("look_weight", torch.zeros(feature_size, labels))
        self.register_buffer("bias", torch.zeros(labels))
        self.familiarity = Familiarity(feature_size, *familiarity)

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        """Score consecutive samples (N, feature_size). No row depends on a later one."""
        look = Look(*self.look)
        return self._by_track(torch.cat([self._logits(chunk, look) for chunk in features.split(CHUNK)]))

    def stream(self) -> Callable[[Tensor], dict[str, Tensor]]:
        """Return a function that gives the scores (1, labels) of one more sample (feature_size,)."""
        look = Look(*self.look)
        return lambda features: self._by_track(self._logits(features[None], look))

    def _logits(self, features: Tensor, look: Look) -> Tensor:
        familiar = self.familiarity(features)
        frames = features[familiar].float() - self.centre
        logits = frames.new_full((len(features), len(self.bias)), torch.nan)
        # The look is linear, so it is cheaper to follow after the projection.
        logits[familiar] = (
            frames @ self.frame_weight.float() + look(frames @ self.look_weight.float()) + self.bias
        )
        return logits

    def _by_track(self, logits: Tensor) -> dict[str, Tensor]:
        parts = logits.split([count for _, count, _ in self.tracks], dim=1)
        return {
            name: part.log_softmax(1) if exclusive else part
            for (name, _, exclusive), part in zip(self.tracks, parts, strict=True)
        }
