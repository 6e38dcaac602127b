"""The flags that both training scripts add to `TrainingArguments`."""

import argparse
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from huggingface_hub.utils import validate_repo_id
from transformers import HfArgumentParser, PreTrainedModel, TrainingArguments

from surgant import InputError
from surgant.evaluation.processes import LONGEST_WAIT
from surgant.inference.loading import best_device
from surgant.training.cpu import keep_freed_memory, use_all_cores
from surgant.training.launcher import chosen_precision

logger = logging.getLogger(__name__)
VALIDATIONS = 5  # in a run, unless the flags say how often


def flag(default: Any, help: str, **argparse_options: Any) -> Any:
    """Declare a dataclass field that is also a command-line flag."""
    metadata = {"help": help, **argparse_options}
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass
class CaseArguments(TrainingArguments):
    """`TrainingArguments` with the split, the sampling, and defaults that suit the device."""

    output_dir: str = flag(None, "the folder that becomes the checkpoint", required=True)
    train_cases: str | None = flag(None, "names, numbers or ranges, such as 1-4,7")
    validation_cases: str | None = flag(None, "the cases that choose the best weights, or `none`")
    test_cases: str | None = flag(None, "the cases to leave out, or `none`")
    cross_validate: str | None = flag(
        None, "`case`, a number of folds or a column such as `surgeon`: train a model for each"
    )
    fps: float | None = flag(None, "frames sampled a second; the checkpoint remembers it")
    crop: list[int] | None = flag(
        None, "in pixels; the checkpoint remembers it", metavar="LEFT TOP WIDTH HEIGHT"
    )
    label_fps: float | None = flag(None, "the rate at which label files count frames, where they do not say")
    frames_fps: float | None = flag(None, "the rate at which the numbers in folders of frames count")
    preset: str = flag(
        "default", "`paper` follows the paper; other flags still apply", choices=("default", "paper")
    )
    score_test_cases: bool = flag(True, "end by scoring the test cases, for the model card")

    tuned_blocks: int | None = flag(
        None, "how many of the encoder's last blocks train; by default all, if that helps on held-out cases"
    )
    tuning_steps: int | None = flag(
        None, "of the encoder's tuning; the default suits the device and the data"
    )
    tuning_batch_size: int | None = flag(None, "pictures over all processes; the default suits the device")
    tuning_learning_rate: float = flag(3e-5, "the peak rate of the encoder's blocks")
    sequence: bool = flag(True, "train the temporal model, which is kept where it helps on held-out cases")

    load_best_model_at_end: bool = flag(False, "on wherever states are saved at each validation")
    metric_for_best_model: str | None = flag(
        None, "validation gives the loss only", choices=("loss", "eval_loss")
    )
    train_sampling_strategy: str = flag(
        "random", "the order of the examples", choices=("random", "sequential")
    )
    bf16: bool | None = flag(
        None, "mixed precision; on by default where the device has it", nargs="?", const=True
    )
    fp16: bool = flag(False, "mixed precision, for a GPU without bf16")
    eval_strategy: str = flag("steps", "when to validate", choices=("no", "steps", "epoch"))
    save_strategy: str | None = flag(None, "when to save resumable states, which are then kept")
    save_steps: float | None = flag(None, "how often to save them; the default is at each validation")
    hub_private_repo: bool | None = flag(True, "--push-to-hub is private unless this is false")
    logging_steps: float = flag(0.05, "how often to log: a number of steps, or a share of the run")
    remove_unused_columns: bool = flag(False, "must stay off: the collator builds the model's inputs")
    ddp_find_unused_parameters: bool | None = flag(False, "whether some trainable weights go unused")
    ddp_timeout: int = flag(int(LONGEST_WAIT.total_seconds()), "seconds that a process waits for the others")

    def __post_init__(self) -> None:
        self._refuse_unworkable()
        self.use_cpu: bool = self.use_cpu or best_device().type == "cpu"
        self._settle_precision()
        self.keeps_states = any(
            v is not None for v in (self.save_strategy, self.save_steps, self.save_total_limit)
        )
        if not self.keeps_states:
            self.save_total_limit: int | None = 2  # the best and the last
        self._align_validation_and_saving()
        # Trainer would upload the whole folder, case names included; the finished run is published instead.
        self.publishes = self.push_to_hub
        self.push_to_hub: bool = False
        if self.use_cpu and int(os.environ.get("WORLD_SIZE", 1)) > 1:  # transformers would drop the timeout
            PartialState(cpu=True, backend=self.ddp_backend, timeout=self.ddp_timeout_delta)
        super().__post_init__()
        if self.mixed_precision == "bf16" and not self.bf16:  # the launcher's, against --bf16 false
            self.mixed_precision: str = "no"
        # DataParallel would contrast only each GPU's share, and share hooks among replicas.
        if self.n_gpu > 1:
            logger.warning(
                "Training on one of %d GPUs. To use all, start with `accelerate launch`.", self.n_gpu
            )
            self._n_gpu = 1
        if self.use_cpu:
            use_all_cores()
            keep_freed_memory()

    @property
    def publishing_options(self) -> dict[str, Any]:
        """Where and how --push-to-hub publishes."""
        return {
            "repo_id": self.hub_model_id,
            "public": self.hub_private_repo is False,
            "token": self.hub_token,
            "revision": self.hub_revision,
        }

    def uses_cpu_bf16(self, model: PreTrainedModel) -> bool:
        """Say whether this CPU has bf16 instructions, and the model is large enough to gain from them."""
        capable = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
        return self.use_cpu and self.allows_bf16 and bool(capable) and model.num_parameters() > 10**6

    def _settle_precision(self) -> None:
        """The script's flags come first, then the launcher's choice, and then what suits the device."""
        if self.bf16 is None and not self.fp16 and (chosen := chosen_precision()):
            self.bf16, self.fp16 = chosen == "bf16", chosen == "fp16"
        self.allows_bf16 = self.bf16 is not False and not self.fp16
        if self.bf16 is None:
            on_cuda = not self.use_cpu and torch.cuda.is_available()
            self.bf16 = not self.fp16 and on_cuda and torch.cuda.is_bf16_supported(False)

    def _refuse_unworkable(self) -> None:
        if (self.tuned_blocks or 0) < 0:
            raise ValueError("--tuned-blocks must be 0 or more.")
        for name in ("tuning_steps", "tuning_batch_size", "tuning_learning_rate"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(
                    f"--{name.replace('_', '-')} must be above 0. For no tuning, give --tuned-blocks 0."
                )
        if self.per_device_train_batch_size is not None and self.per_device_train_batch_size < 1:
            raise ValueError("a batch must hold at least one example.")
        if self.seed < 0:
            raise ValueError("--seed must be 0 or more.")
        if str(self.resume_from_checkpoint).casefold() == "true":  # from the last state, as happens anyway
            self.resume_from_checkpoint: str | None = None
        if self.cross_validate and (self.push_to_hub or self.resume_from_checkpoint):
            raise ValueError("--push-to-hub and --resume-from-checkpoint are for one model, not for folds.")
        if self.push_to_hub:
            self.hub_model_id: str = self.hub_model_id or Path(self.output_dir).resolve().name
            validate_repo_id(self.hub_model_id)

    def _align_validation_and_saving(self) -> None:
        if self.save_strategy == "epoch" and self.eval_strategy == "steps" and self.eval_steps is None:
            self.eval_strategy = "epoch"
        self.save_strategy = self.save_strategy or ("epoch" if self.eval_strategy == "epoch" else "steps")
        self.eval_steps: float = self.eval_steps or self.save_steps or 1 / VALIDATIONS
        self.save_steps = self.save_steps or self.eval_steps
        self.load_best_model_at_end |= self.eval_strategy != "no" and self.save_strategy in (
            self.eval_strategy,
            "best",
        )


Arguments = TypeVar("Arguments", bound=CaseArguments)


def parse_arguments(
    kind: type[Arguments], argv: Sequence[str], command: str, paper: Mapping[str, Any]
) -> Arguments:
    """Parse a training command's flags. `paper` holds the defaults under `--preset paper`."""
    parser = HfArgumentParser(kind, prog=f"surgant {command}", usage="%(prog)s [options]", allow_abbrev=False)
    parser.formatter_class = argparse.HelpFormatter
    _own_flags_first(parser, kind)
    if parser.parse_args(argv).preset == "paper":
        parser.set_defaults(**paper)
    with refusing_flags():
        return kind(**vars(parser.parse_args(argv)))


def _own_flags_first(parser: argparse.ArgumentParser, kind: type) -> None:
    """Order the help, in which `TrainingArguments` has a hundred flags, and reword what `--no-` flags do."""
    own = {each.name for each in fields(kind)} - {each.name for each in fields(TrainingArguments)}
    for group in parser._action_groups:
        group._group_actions.sort(key=lambda action: (not action.required, action.dest not in own))
        for action in group._group_actions:
            if action.dest in own and action.const is False:
                action.help = f"do not {action.help}"


@contextmanager
def refusing_flags() -> Iterator[None]:
    """Turn a refusal of the arguments or of `Trainer`, such as of a logger that is absent, into a message."""
    try:
        yield
    except (ValueError, RuntimeError) as error:
        raise InputError(f"These flags cannot be used: {error}") from error
