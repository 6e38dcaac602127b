"""Whether a frame looks like the surgery that a model was trained on. If not, the model cannot tell."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

ROUNDING = 1e-5  # so that a typical frame is familiar even where all frames are alike


class Familiarity(nn.Module):
    """Compares a frame's features with typical training frames, and with pictures that show no surgery.

    A frame is familiar if its nearest typical frame is within `reach`, and nearer than any of the strangers.
    """

    typical: Tensor
    strangers: Tensor
    reach: Tensor

    def __init__(self, feature_size: int, typical: int, strangers: int) -> None:
        super().__init__()
        self.register_buffer("typical", torch.zeros(typical, feature_size))
        self.register_buffer("strangers", torch.zeros(strangers, feature_size))
        self.register_buffer("reach", torch.zeros(()))

    @property
    def sizes(self) -> list[int]:
        """The constructor's arguments after `feature_size`, for a config."""
        return [len(self.typical), len(self.strangers)]

    def forward(self, features: Tensor) -> Tensor:
        """Return which of the frames (N, feature_size) are familiar, each judged alone."""
        limit = distance(features, self.strangers).minimum(self.reach)
        return distance(features, self.typical) <= limit + ROUNDING


def distance(features: Tensor, others: Tensor) -> Tensor:
    """Return each row's cosine distance to the nearest of `others`."""
    return 1 - (normalize(features.float()) @ normalize(others.float()).T).amax(1)
