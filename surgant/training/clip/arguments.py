"""The flags of `train_clip_stages.py`, and what each stage makes of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from surgant.inference.loading import reachable
from surgant.training.arguments import CaseArguments, flag

DEFAULT_CLIP = "openai/clip-vit-base-patch32"
TRAINED_BLOCKS = 3
LEAST_STEPS = 200  # of a stage whose length is not given, however few its frames
PAPER: dict[str, Any] = {
    "learning_rate": 5e-5,
    "lr_scheduler_type": "constant",
    "warmup_steps": 0,
    "max_grad_norm": 0,
}


class Recipe(NamedTuple):
    """The settings that can differ from stage to stage."""

    balance: str
    epochs: float
    batch_size: int  # over all processes


_DEFAULT = Recipe("soft", 2, 32)
_PAPER_GESTURES = Recipe("up", 50, 64)
_PAPER_PHASES = Recipe("down", 15, 32)


@dataclass
class ClipArguments(CaseArguments):
    """The flags that name cases, and --crop, are about the last stage. All others hold for every stage."""

    stages: list[str] = flag(
        None, "a folder of cases for each stage, in order", required=True, metavar="DATA"
    )
    data: list[str] = flag([], "more folders for the last stage, such as labels without video")
    clip: str = flag(DEFAULT_CLIP, "the CLIP or X-CLIP model to start from")
    trained_blocks: int | None = flag(
        None, f"how many of each tower's last blocks train (default: {TRAINED_BLOCKS})"
    )
    balance: str | None = flag(None, "how training frames are drawn", choices=("soft", "up", "down", "none"))
    patch_share: float = flag(1.0, "the share of a frame's patches that the trained blocks see in training")
    compare: bool = flag(False, "score the paper's baselines and controls on the test cases too")

    num_train_epochs: float | None = flag(
        None, f"of each stage (default: 2, and {LEAST_STEPS} steps or more)"
    )
    per_device_train_batch_size: int | None = flag(None, "the default shares 32 frames among the processes")
    learning_rate: float = flag(2e-4, "the peak rate")
    warmup_steps: float = flag(0.1, "a number of steps, or a share of the stage")
    # One or two validation cases say little about which step is best, so the last weights are kept.
    eval_strategy: str = flag("no", "validate, and keep the best weights", choices=("no", "steps", "epoch"))

    def __post_init__(self) -> None:
        if not 0 < self.patch_share <= 1:
            raise ValueError(f"--patch-share must be above 0 and at most 1, not {self.patch_share}.")
        if self.num_train_epochs is not None and not 0 < self.num_train_epochs < math.inf:
            raise ValueError(f"--num-train-epochs must be above 0, not {self.num_train_epochs}.")
        self.prediction_loss_only = True
        super().__post_init__()

    @cached_property
    def base_model(self) -> str:
        """Where --clip is loaded from."""
        return reachable(self.clip)

    @property
    def follows_paper(self) -> bool:
        """Whether `--preset paper` was given."""
        return self.preset == "paper"

    def recipe(self, of_gestures: bool) -> Recipe:
        """Return a stage's settings: the flags, then the preset's."""
        preset = (_PAPER_GESTURES if of_gestures else _PAPER_PHASES) if self.follows_paper else _DEFAULT
        per_device = self.per_device_train_batch_size or math.ceil(preset.batch_size / self.world_size)
        epochs = self.num_train_epochs or preset.epochs
        return Recipe(self.balance or preset.balance, epochs, per_device * self.world_size)
