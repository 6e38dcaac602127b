"""Faster forms of common layers on a CPU. The precision, the weights and their names do not change.

PyTorch sends float32 matrix products to MKL, which does not use AVX-512 on AMD processors. Its other
library, oneDNN, does.
"""

import platform
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

Module = TypeVar("Module", bound=nn.Module)
_SMALLEST_WEIGHT = 2**16  # below this, the call costs more than it saves


def with_fast_kernels(model: Module) -> Module:
    """Swap a model's layers for their faster forms, in place."""
    faster: dict[type, type] = {NewGELUActivation: _FusedGelu, nn.Dropout: _Dropout}
    if torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64"):
        faster |= {nn.Linear: _Linear, Conv1D: _Conv1D}
    for layer in model.modules():
        if type(layer) in faster and (
            not hasattr(layer, "weight") or layer.get_parameter("weight").numel() >= _SMALLEST_WEIGHT
        ):
            layer.__class__ = faster[type(layer)]
    return model


def _applies(inputs: Tensor) -> bool:
    plain = inputs.is_cpu and inputs.dtype == torch.float32 and inputs.numel() > 0
    return plain and not torch.is_autocast_enabled("cpu") and not torch.compiler.is_compiling()


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _Affine(torch.autograd.Function):
    """inputs @ weight.T + bias."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs if weight.requires_grad else None, weight)
        return _product(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        for_inputs, for_weight, for_bias = context.needs_input_grad
        rows = gradients[0].reshape(-1, len(weight))
        return (
            _product(gradients[0], weight.t()) if for_inputs else None,
            _product(rows.t(), inputs.reshape(len(rows), -1).t()) if for_weight else None,
            rows.sum(0) if for_bias else None,
        )


class _Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return _Affine.apply(input, self.weight, self.bias) if _applies(input) else super().forward(input)


class _Conv1D(Conv1D):
    def forward(self, x: Tensor) -> Tensor:
        return _Affine.apply(x, self.weight.t(), self.bias) if _applies(x) else super().forward(x)


class _FusedGelu(NewGELUActivation):
    """GPT-2's activation in one operation instead of eight."""

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.gelu(input, approximate="tanh")


class _Dropout(nn.Dropout):
    """Random numbers are slow on a CPU, so each 64-bit draw decides four elements."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu and 0 < self.p < 1):
            return super().forward(input)
        draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[: input.numel()].view(input.shape) >= int(self.p * 2**16) - 2**15
        return input * kept.to(input.dtype).mul_(1 / (1 - self.p))
