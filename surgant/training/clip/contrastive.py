"""One contrastive stage, on `Trainer`."""

import copy
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from transformers import CLIPImageProcessorPil, CLIPProcessor, Trainer

from modeling_surgant.checksums import is_whole
from modeling_surgant.clip_cached import CachedCLIP
from modeling_surgant.clip_loading import load_clip
from surgant import InputError
from surgant.data.timeline import UNLABELLED
from surgant.inference.loading import loading
from surgant.kernels import with_fast_kernels
from surgant.storage import writing_to
from surgant.training.arguments import refusing_flags
from surgant.training.clip.arguments import LEAST_STEPS, TRAINED_BLOCKS, ClipArguments
from surgant.training.clip.draws import CachedFrames, EpochSampler
from surgant.training.clip.plan import Stage
from surgant.training.clip.views import View, cached_views, every_camera
from surgant.training.provenance import save_provenance
from surgant.training.run import claimed, is_finished, within, without_validation
from surgant.training.states import remove_states, resumed_here, train_or_resume

logger = logging.getLogger(__name__)


class Sides(NamedTuple):
    """A stage's views. Only training uses the further cameras."""

    train: list[View]
    validation: list[View]
    test: list[View]  # empty without --compare


class StageTrainer(Trainer):
    """Takes the order of the frames from the datasets' own draws."""

    def _get_train_sampler(self, train_dataset: Any = None) -> EpochSampler:
        return self.train_dataset.draws

    def _get_eval_sampler(self, eval_dataset: CachedFrames) -> EpochSampler:
        return eval_dataset.draws


def load_for_stage(name: str | Path, arguments: ClipArguments) -> CachedCLIP:
    """Load weights onto this process's device, with all but the last blocks frozen."""
    with loading(name):
        model = load_clip(name, CachedCLIP)
    depths = (tower.num_hidden_layers for tower in (model.config.vision_config, model.config.text_config))
    blocks = min(TRAINED_BLOCKS, *depths) if arguments.trained_blocks is None else arguments.trained_blocks
    try:
        model.train_last_blocks(blocks, temperature=not arguments.follows_paper)
    except ValueError as error:
        raise InputError(f"{name}: {error} Change --trained-blocks.") from error
    return with_fast_kernels(model).to(arguments.device)


def stage_sides(stage: Stage, model: CachedCLIP, arguments: ClipArguments) -> Sides:
    """Fill the cache for a stage. Frozen blocks never change, so every stage, control and fold shares it."""
    split = stage.split
    test = stage.filmed(split.test) if arguments.compare else []
    sides = every_camera(stage.filmed(split.train)), stage.filmed(split.validation), test
    views = cached_views(
        [case for side in sides for case in side], stage.corpus.procedure, model, stage.sampling
    )
    labelled = {
        name for name, view in views.items() if any((ids != UNLABELLED).any() for ids in view.labels.values())
    }
    found = Sides(*([views[case.name] for case in side if case.name in labelled] for side in sides))
    seen = (
        {label for view in found.train for label in np.unique(view.labels[name])}
        for name in stage.bank.track_sizes
    )
    if all(len(labels - {UNLABELLED}) < 2 for labels in seen):
        raise InputError(
            f"At {stage.sampling.fps:g} frames a second the training cases of {stage.source} show "
            "fewer than two labels of any track. Add cases, or raise --fps."
        )
    return found


def train_stage(
    start: str | Path,
    stage: Stage,
    sides: Sides,
    arguments: ClipArguments,
    subfolder: str,
    epochs: float | None = None,
) -> Path:
    """Train from the weights at `start`, unless that is done already, and return the folder of the result."""
    own = within(arguments, subfolder)
    folder = Path(own.output_dir)
    if is_finished(folder) and is_whole(folder / "model.safetensors"):
        return folder
    with claimed(own, stage.corpus.cases.values()):
        model = load_for_stage(start, arguments)
        model.set_sentences(stage.bank.input_ids.to(model.device))
        with refusing_flags():
            trainer = stage_trainer(model, stage, sides, own, epochs)
        logger.info("Stage %s: training %s on %d videos.", stage.name, subfolder, len(sides.train))
        train_or_resume(trainer)
        if arguments.should_save:
            save_stage(model, stage, arguments, folder)
    remove_states(own)
    return folder


def stage_trainer(
    model: CachedCLIP, stage: Stage, sides: Sides, arguments: ClipArguments, epochs: float | None = None
) -> StageTrainer:
    """Return the trainer of one stage, which works in `arguments.output_dir`."""
    recipe, seed = (
        stage.recipe(arguments),
        arguments.seed if arguments.data_seed is None else arguments.data_seed,
    )
    draws = EpochSampler(sides.train, stage.bank, recipe.balance, recipe.batch_size, seed)
    validates = sides.validation and arguments.eval_strategy != "no"
    own = copy.copy(arguments) if validates else without_validation(arguments)
    own.per_device_train_batch_size = own.per_device_eval_batch_size = recipe.batch_size // own.world_size
    own.num_train_epochs = epochs or stage_epochs(stage, sides.train, arguments)
    own.resume_from_checkpoint = resumed_here(own)
    checks = (
        EpochSampler(sides.validation, stage.bank, "none", recipe.batch_size, seed) if validates else None
    )
    return StageTrainer(
        model,
        own,
        train_dataset=CachedFrames(sides.train, draws, arguments.patch_share),
        eval_dataset=checks and CachedFrames(sides.validation, checks),
        callbacks=[draws],
    )


def stage_epochs(stage: Stage, views: Sequence[View], arguments: ClipArguments) -> float:
    """Return how many epochs a stage lasts, unless --max-steps says otherwise."""
    recipe = stage.recipe(arguments)
    if arguments.num_train_epochs or arguments.follows_paper:
        return recipe.epochs
    batches = (
        len(EpochSampler(views, stage.bank, recipe.balance, recipe.batch_size, seed=0)) // recipe.batch_size
    )
    return max(recipe.epochs, LEAST_STEPS / math.ceil(batches / arguments.gradient_accumulation_steps))


def save_stage(model: CachedCLIP, stage: Stage, arguments: ClipArguments, folder: Path) -> None:
    """Write a stock CLIP, its origin, and a stock processor that resizes the whole picture."""
    sampling, split = stage.sampling, stage.split
    square = {"height": sampling.size, "width": sampling.size}
    pictures = CLIPImageProcessorPil(
        size=square, crop_size=square, do_center_crop=False, image_mean=sampling.mean, image_std=sampling.std
    )
    settings = {name: getattr(arguments, name) for name in ("preset", "learning_rate", "seed")}
    settings["trained_blocks"] = model.trained_blocks
    settings |= {"labels": arguments.preset, "earlier_procedures": list(stage.earlier_procedures)}
    with writing_to(folder):
        model.save_stock(folder)
        CLIPProcessor(pictures, stage.tokenizer).save_pretrained(folder)
        pictures.save_pretrained(folder)
    seen = stage.cases(split.train, split.validation)
    save_provenance(folder, split, seen, set(stage.inherited), {"clip": arguments.clip}, settings)
