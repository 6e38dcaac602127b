"""Whether a frame looks like the surgery that a model was trained on. If not, the model cannot tell."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

ROUNDING = 1e-5  # so that a prototype passes even where all frames are alike


class OutOfDomain(nn.Module):
    """Compares a frame with prototypes of the training frames, and with negatives, which show no surgery.

    A frame passes if its nearest prototype is within `threshold`, and nearer than every negative.
    """

    prototypes: Tensor
    negatives: Tensor
    threshold: Tensor

    def __init__(self, size: int, prototypes: int, negatives: int) -> None:
        super().__init__()
        self.register_buffer("prototypes", torch.zeros(prototypes, size))
        self.register_buffer("negatives", torch.zeros(negatives, size))
        self.register_buffer("threshold", torch.zeros(()))

    def forward(self, pooled: Tensor) -> Tensor:
        """Return which of the frames (N, size) are out of domain, each judged alone. NaN is."""
        limit = distance(pooled, self.negatives).minimum(self.threshold)
        return ~(distance(pooled, self.prototypes) <= limit + ROUNDING)


def distance(rows: Tensor, others: Tensor) -> Tensor:
    """Return each row's cosine distance to the nearest of `others`."""
    return 1 - (normalize(rows.float()) @ normalize(others.float()).T).amax(1)
