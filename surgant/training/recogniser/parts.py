"""Runs `Trainer` on one part of a recogniser, in a folder of its own, unless that is done already."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save
from torch import nn
from torch.utils.data import Dataset
from transformers import SchedulerType, Trainer

from modeling_surgant.checksums import is_whole, with_checksum
from surgant.storage import atomic_path
from surgant.training import run
from surgant.training.arguments import CaseArguments, refusing_flags
from surgant.training.states import remove_states, resumed_here, train_or_resume

logger = logging.getLogger(__name__)
WORK_FOLDER = "recogniser-training"
WEIGHTS_FILE = "weights.safetensors"


@dataclass(frozen=True)
class Schedule:
    """How one part trains. `name` is its folder's, and heads its curves."""

    name: str
    steps: int
    batch_size: int  # over all processes
    learning_rate: float


class PartTrainer(Trainer):
    """Takes each weight's rate from the model's `rate_factors`, and names its curves after the part."""

    def create_optimizer(self, *args: Any) -> Any:
        if self.optimizer is None:
            kind, settings = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            groups = [
                {"params": weights, "lr": factor * self.args.learning_rate}
                for weights, factor in self.model.rate_factors()
            ]
            self.optimizer: Any = kind(groups, **settings | {"weight_decay": 0})
        return self.optimizer

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        part = Path(self.args.output_dir).name
        super().log({f"{part}/{name}": value for name, value in logs.items()}, *args, **kwargs)


def schedule(
    name: str, steps: int, batch_size: int, learning_rate: float, arguments: CaseArguments
) -> Schedule:
    """Return a schedule that the processes can share. A lower --max-steps shortens it."""
    steps = min(steps, arguments.max_steps) if arguments.max_steps > 0 else steps
    return Schedule(
        name, max(1, steps), -(-batch_size // arguments.world_size) * arguments.world_size, learning_rate
    )


def work_folder(arguments: CaseArguments) -> Path:
    """Return the place, within the run's folder, of all that the recogniser's training needs for a while."""
    return Path(arguments.output_dir, WORK_FOLDER)


def discard_damaged_parts(arguments: CaseArguments) -> None:
    """Have any finished part whose weights are damaged trained again. Call in every process."""
    for path in work_folder(arguments).glob(f"*/{WEIGHTS_FILE}") if arguments.should_save else ():
        if not is_whole(path):
            logger.warning("%s is cut off or damaged, so that part is trained again.", path)
            path.unlink()
    run.wait_for_everyone(arguments)


def delete_features(arguments: CaseArguments) -> None:
    """Delete what derives from single frames. Call it while a killed run could still be resumed."""
    if arguments.should_save:
        shutil.rmtree(work_folder(arguments) / "features", ignore_errors=True)


def clean_up(arguments: CaseArguments) -> None:
    """Empty the work folder of a finished run, but for curves and for states that the flags asked for."""
    if arguments.should_save and (work := work_folder(arguments)).exists():
        for path in work.glob(f"*/{WEIGHTS_FILE}"):
            path.unlink()
        for folder in [*work.iterdir(), work]:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def weights_path(plan: Schedule, arguments: CaseArguments) -> Path:
    """Return where a finished part's weights are."""
    return work_folder(arguments) / plan.name / WEIGHTS_FILE


def train_part(
    model: nn.Module, examples: Dataset, plan: Schedule, arguments: CaseArguments, **options: Any
) -> None:
    """Train `model` on the examples, in their order. `options` are `Trainer`'s."""
    path = weights_path(plan, arguments)
    is_done = path.exists()
    run.wait_for_everyone(arguments)
    if is_done:
        model.load_state_dict(load_file(path), strict=False)
        return
    own = _own_arguments(plan, arguments)
    logger.info("Training %s: %d steps of %d.", plan.name, plan.steps, plan.batch_size)
    with refusing_flags():
        trainer = PartTrainer(model, own, train_dataset=examples, **options)
    train_or_resume(trainer, rate_flag="--tuning-learning-rate")
    trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval().zero_grad()
    if arguments.should_save:
        trained = {
            name: each.detach().contiguous() for name, each in model.named_parameters() if each.requires_grad
        }
        with atomic_path(path) as scratch:
            scratch.write_bytes(with_checksum(save(trained)))
    run.wait_for_everyone(arguments)
    remove_states(own)


def _own_arguments(plan: Schedule, arguments: CaseArguments) -> CaseArguments:
    own = run.within(run.without_validation(arguments), f"{WORK_FOLDER}/{plan.name}")
    own.max_steps, own.num_train_epochs, own.gradient_accumulation_steps = plan.steps, 1, 1
    own.per_device_train_batch_size = plan.batch_size // arguments.world_size
    own.learning_rate, own.lr_scheduler_type, own.warmup_steps = plan.learning_rate, SchedulerType.LINEAR, 0.1
    own.lr_scheduler_kwargs, own.label_smoothing_factor, own.neftune_noise_alpha = {}, 0.0, None
    own.train_sampling_strategy, own.gradient_checkpointing, own.include_num_input_tokens_seen = (
        "sequential",
        False,
        "no",
    )
    own.resume_from_checkpoint = resumed_here(own)
    return own
