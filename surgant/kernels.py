"""Faster float32 matrix products on x86 processors.

PyTorch sends them to MKL, which does not use AVX-512 on AMD processors. Its other library, oneDNN, does.
The precision is the same, and the weights and their names do not change.
"""

import platform
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

Module = TypeVar("Module", bound=nn.Module)
_SMALLEST_WEIGHT = 2**16  # below this, the call costs more than it saves


def with_fast_kernels(model: Module) -> Module:
    """Make a model's large linear layers use oneDNN whenever they run in float32 on an x86 CPU."""
    if torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64"):
        for layer in model.modules():
            faster = {nn.Linear: _Linear, Conv1D: _Conv1D}.get(type(layer))
            if faster and layer.get_parameter("weight").numel() >= _SMALLEST_WEIGHT:
                layer.__class__ = faster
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
