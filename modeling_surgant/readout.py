"""From a frame's features to label scores, alone or beside its recording's running mean."""

import torch
from torch import Tensor, nn

from .configuration_recogniser import RecogniserConfig

CHUNK = 256  # samples whose running means are computed at once


class RunningMean:
    """An exponentially fading mean of a recording's rows, which starts at zero.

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


class Readout(nn.Module):
    """Linear in the frame and in the recording's running mean, which stands for its light and anatomy.

    It is fitted in closed form, so it has buffers and no parameters.
    """

    centre: Tensor
    frame_weight: Tensor
    mean_weight: Tensor
    bias: Tensor
    picture_weight: Tensor
    picture_bias: Tensor
    instrument_weight: Tensor

    def __init__(self, config: RecogniserConfig) -> None:
        super().__init__()
        self.has_picture_readout = config.picture_readout
        size, labels = config.feature_size, sum(config.track_sizes)
        shapes = {"centre": [size], "frame_weight": [size, labels], "mean_weight": [size, labels]}
        shapes["bias"] = [labels]
        if config.picture_readout:
            shapes |= {"picture_weight": [size, labels], "picture_bias": [labels]}
            shapes["instrument_weight"] = [labels, labels]
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def forward(self, features: Tensor, running_mean: RunningMean) -> Tensor:
        """Return the logits (N, labels) of a recording's next frames (N, feature_size)."""
        frames = features - self.centre
        # The mean is linear, so it is cheaper to follow after the projection.
        means = running_mean(frames @ self.mean_weight.float())
        return self.with_instruments(frames @ self.frame_weight.float() + means + self.bias)

    def alone(self, features: Tensor) -> Tensor:
        """Return the logits of pictures that are each judged alone."""
        frames = features - self.centre
        if not self.has_picture_readout:
            return frames @ self.frame_weight.float() + self.bias
        return self.with_instruments(frames @ self.picture_weight.float() + self.picture_bias)

    def with_instruments(self, logits: Tensor) -> Tensor:
        """Let the instruments in view weigh on the phase."""
        if not self.has_picture_readout:
            return logits
        return logits + logits.sigmoid() @ self.instrument_weight.float()


def normalised_scores(logits: Tensor, config: RecogniserConfig) -> Tensor:
    """Turn the exclusive tracks' logits into log-probabilities, and leave the others' as they are."""
    parts = zip(config.tracks or (), logits.split(config.track_sizes, -1), strict=True)
    return torch.cat([part.log_softmax(-1) if track["exclusive"] else part for track, part in parts], -1)


def probabilities(scores: Tensor, config: RecogniserConfig) -> Tensor:
    """Return each label's probability, from its normalised score."""
    parts = zip(config.tracks or (), scores.split(config.track_sizes, -1), strict=True)
    return torch.cat([part.exp() if track["exclusive"] else part.sigmoid() for track, part in parts], -1)
