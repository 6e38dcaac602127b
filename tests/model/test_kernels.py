import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from surgant.kernels import with_fast_kernels


@pytest.mark.parametrize("shape", [(256,), (1, 256), (3, 7, 256)])
def test_fast_kernels_equal_the_plain_ones_forwards_and_backwards(shape):
    torch.manual_seed(0)
    plain = nn.Sequential(
        nn.Linear(256, 300), Conv1D(260, 300), nn.Linear(260, 256, bias=False), NewGELUActivation()
    )
    plain[2].requires_grad_(False)
    fast, inputs = with_fast_kernels(copy.deepcopy(plain)), torch.randn(shape, requires_grad=True)

    def results(model):
        outputs = model(inputs)
        trainable = [inputs, *(weight for weight in model.parameters() if weight.requires_grad)]
        return outputs, torch.autograd.grad(outputs.square().sum() + outputs.sum(), trainable)

    assert_close(results(fast), results(plain), atol=1e-4, rtol=1e-4)
    assert fast.state_dict().keys() == plain.state_dict().keys()


def test_fast_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = with_fast_kernels(nn.Dropout(0.1)), torch.ones(333, 1001)
    dropped = dropout(ones)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert [part.mean().item() for part in dropped.flatten()[:-1].view(-1, 4).T] == pytest.approx(
        [1] * 4, abs=0.005
    )
    assert torch.equal(dropout.eval()(ones), ones)
