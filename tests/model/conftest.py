import numpy as np
import pytest
import torch

from surgant.procedures import builtin
from tests import tiny
from tests.tiny import build


@pytest.fixture(params=[(e, m) for e in tiny.ENCODERS for m in tiny.LANGUAGE_MODELS], ids="-".join)
def built(request, backbone):
    """A model with every trainable weight perturbed, and its processor, for each pair of backbones."""
    torch.manual_seed(0)
    model, processor = build(*map(backbone, request.param), builtin("cholec80"), fps=1)
    return tiny.perturb(model), processor


@pytest.fixture
def clips():
    return np.random.default_rng(0).integers(0, 256, (3, 5, 40, 56, 3), np.uint8)
