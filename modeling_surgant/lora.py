"""peft's LoRA layers inside a model that is not itself a peft model."""

from collections.abc import Sequence

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

from .configuration_surgant import SurgAntConfig


def default_targets(language_model: nn.Module) -> list[str]:
    """Return the paper's layers for GPT-2 and Qwen3; for a model with neither kind, every linear layer."""
    linear = [name for name, layer in language_model.named_modules() if isinstance(layer, nn.Linear | Conv1D)]
    names = {name.rpartition(".")[2] for name in linear if "." in name}  # the output head is at the top
    for targets in (["c_attn", "c_proj"], ["q_proj", "k_proj", "v_proj"]):
        if names >= set(targets):
            return targets
    return sorted(names)


def add_lora(module: nn.Module, targets: Sequence[str], config: SurgAntConfig) -> None:
    """Wrap the named layers, in place. A fresh adapter changes nothing."""
    lora = LoraConfig(
        r=config.lora_rank,
        lora_alpha=config.lora_alpha,
        lora_dropout=config.lora_dropout,
        target_modules=list(targets),
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in module.modules()),
    )
    inject_adapter_in_model(lora, module)


def merge_lora(module: nn.Module) -> None:
    """Add each update to its layer's weights and remove the adapter, so that it cannot apply twice."""
    for name, layer in list(module.named_modules()):
        if isinstance(layer, LoraLayer):
            layer.merge()
            module.set_submodule(name, layer.get_base_layer())
