"""`Trainer`, set up for SurgAnt's fast path."""

from collections import defaultdict
from contextlib import nullcontext
from typing import Any

import torch
from torch import nn
from torch.utils.data import Dataset
from transformers import Trainer

from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant.kernels import with_fast_kernels
from surgant.training.answers.arguments import AnswerArguments
from surgant.training.answers.examples import ClipCollator

STATE_RATE_FACTOR = 0.1  # at the full rate, the projection and the GRU learn to read the state more slowly


class AnswerTrainer(Trainer):
    """Trains the projection, the fusion block and LoRA on cached features, and validates by the loss."""

    def __init__(
        self,
        model: SurgAntModel,
        processor: SurgAntProcessor,
        arguments: AnswerArguments,
        train: Dataset,
        validation: Dataset | None = None,
        **options: Any,
    ) -> None:
        if not arguments.language_model_dropout:
            for name, layer in model.language_model.named_modules():
                if isinstance(layer, nn.Dropout) and "lora_dropout" not in name:
                    layer.p = 0.0
        arguments.prediction_loss_only = True
        self._cpu_bf16 = arguments.uses_cpu_bf16(model.language_model)
        super().__init__(
            with_fast_kernels(model),
            arguments,
            ClipCollator(processor, row_per_clip=model.reads_token_trees),
            train,
            validation,
            processing_class=processor,
            **options,
        )

    def autocast_smart_context_manager(self, *args: Any, **kwargs: Any) -> Any:
        return torch.autocast("cpu", torch.bfloat16) if self._cpu_bf16 else nullcontext()

    def create_optimizer(self, *args: Any) -> Any:
        """Give the LoRA layers, and those that read the case's state, rates of their own."""
        if self.optimizer is None:
            groups = super().create_optimizer(*args).param_groups
            factors = {id(weight): self._rate_factor(name) for name, weight in self.model.named_parameters()}
            for group in list(groups):
                by_factor = defaultdict(list)
                for weight in group["params"]:
                    by_factor[factors[id(weight)]].append(weight)
                group["params"] = by_factor.pop(1, [])
                groups += [group | {"params": each, "lr": group["lr"] * by} for by, each in by_factor.items()]
        return self.optimizer

    def _rate_factor(self, name: str) -> float:
        if ".lora_" in name:
            return self.args.lora_rate_factor
        reads_state = self.model.config.state_size and name.startswith(("projection.", "fusion.gru."))
        return STATE_RATE_FACTOR if reads_state else 1

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Save a state under the model's own names. Resuming would skip a backbone's published ones."""
        weights, folder = (
            self.accelerator.get_state_dict(self.model_wrapped),
            output_dir or self.args.output_dir,
        )
        if self.args.should_save:
            self.model.save_pretrained(folder, state_dict=weights, save_original_format=False)
            self.processing_class.save_pretrained(folder)

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        """Stay quiet about the output layer, which is tied to the embeddings and so is saved only once."""
        load_result.missing_keys[:] = set(load_result.missing_keys) - set(self.model.all_tied_weights_keys)
        super()._issue_warnings_after_load(load_result)
