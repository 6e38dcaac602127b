"""A CLIP stage against a plain `CLIPModel` with the same blocks frozen: one step, and two whole epochs.

Usage: python -m benchmarks.clip_stage [--clip NAME]

Both sides have batches of 32, fused AdamW and the same precision. The plain side runs both whole towers at
every step, on frames that it has decoded and resized once. The epochs run under `Trainer` on synthetic
operations, and include decoding and, on our side, filling an empty cache.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn
from transformers import Trainer

from benchmarks.peers import DEVICE, best_seconds, print_rows
from modeling_surgant.clip_cached import CachedCLIP
from modeling_surgant.clip_contrastive import MultiPositiveCLIP
from modeling_surgant.clip_loading import load_clip
from surgant.data.case import Split
from surgant.demo.operations import write_operations
from surgant.inference.clip_labels import TextBank
from surgant.procedures import builtin
from surgant.training.clip.arguments import ClipArguments
from surgant.training.clip.contrastive import load_for_stage, stage_sides, stage_trainer
from surgant.training.clip.plan import Stage, read_stages
from surgant.video import open_video

BATCH = 32


def frozen(name: str, kind: type[MultiPositiveCLIP]) -> MultiPositiveCLIP:
    model = load_clip(name, kind).to(DEVICE)
    model.train_last_blocks(3)
    return model


def stepper(model: nn.Module, bf16: bool, *inputs: Tensor) -> Callable[[], None]:
    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, 1e-6, fused=True)

    def step() -> None:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=bf16):
            loss = model(*inputs).loss
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return step


def step_rows(stage: Stage, arguments: ClipArguments, repeats: int) -> list[tuple[str, float]]:
    plain, fast = frozen(arguments.clip, MultiPositiveCLIP), load_for_stage(arguments.clip, arguments)
    bank = TextBank(builtin("cholec80"), stage.tokenizer, plain.config.text_config.max_position_embeddings)
    labels = torch.arange(BATCH, device=DEVICE) % len(bank.sentence_counts)
    drawn, input_ids = labels * bank.sentence_counts[0], bank.input_ids.to(DEVICE)
    pixels = torch.randn(BATCH, 3, stage.sampling.size, stage.sampling.size, device=DEVICE)
    stock_kernels = frozen(arguments.clip, CachedCLIP)
    for model in (fast, stock_kernels):
        model.set_sentences(input_ids)
    states = fast.frozen_frame_states(pixels).half()
    kept = 1 + int(np.ceil((states.shape[1] - 1) / 4))
    tokens = input_ids[drawn, : int(fast.sentence_ends[drawn].max()) + 1]
    steps = {
        "plain": stepper(plain, arguments.bf16, pixels, tokens, labels),
        "the same loss, with PyTorch's own kernels": stepper(
            stock_kernels, arguments.bf16, states, drawn, labels
        ),
        "the same loss": stepper(fast, arguments.bf16, states, drawn, labels),
        "a quarter of the patches": stepper(fast, arguments.bf16, states[:, :kept], drawn, labels),
    }
    seconds = best_seconds(steps, repeats)
    return [(f"CLIP step, {name}: times plain", seconds["plain"] / seconds[name]) for name in list(steps)[1:]]


def plain_epochs(stage: Stage, arguments: ClipArguments) -> None:
    track, rows = stage.corpus.procedure.tracks[stage.track], []
    first_sentences = np.cumsum([0, *stage.bank.sentence_counts])
    for case in stage.cases(stage.split.train):
        with open_video(case.parts) as video:
            times = stage.sampling.sample_times(video.duration)
            frames = map(stage.sampling.resize, video.sweep(times))
            labels = case.tracks[track.name].label_ids(times, track.names)
            rows += [(frame, label) for frame, label in zip(frames, labels, strict=True) if label >= 0]

    def collate(batch: list[tuple[np.ndarray, int]]) -> dict[str, Tensor]:
        frames, labels = map(np.array, zip(*batch, strict=True))
        pixels = torch.from_numpy(stage.sampling.normalise(frames))
        input_ids = stage.bank.input_ids[first_sentences[labels]]
        return {"pixel_values": pixels, "input_ids": input_ids, "labels": torch.from_numpy(labels)}

    Trainer(frozen(arguments.clip, MultiPositiveCLIP), arguments, collate, rows).train()


def our_epochs(stage: Stage, arguments: ClipArguments) -> None:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, SURGANT_CACHE=cache):
        model = load_for_stage(arguments.clip, arguments)
        sides = stage_sides(stage, model, arguments)
        model.set_sentences(stage.bank.input_ids.to(DEVICE))
        stage_trainer(model, stage, sides, arguments).train()


def measure(
    clip: str = "microsoft/xclip-base-patch32", repeats: int = 4, cases: int = 2
) -> list[tuple[str, float]]:
    """Return our speed over the plain path's."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        write_operations(Path(folder, "data"), cases, pace=0.3)
        arguments = ClipArguments(
            output_dir=str(Path(folder, "run")),
            stages=[str(Path(folder, "data"))],
            clip=clip,
            num_train_epochs=2,
            per_device_train_batch_size=BATCH,
            balance="none",
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
        )
        (stage,) = read_stages(arguments, load_clip(clip).config)
        stage = replace(stage, split=Split(train=tuple(stage.corpus.cases)))
        rows = step_rows(stage, arguments, repeats)
        runs = {run.__name__: partial(run, stage, arguments) for run in (plain_epochs, our_epochs)}
        plain, ours = best_seconds(runs, repeats=1).values()
    return [*rows, ("two CLIP epochs, with reading and caching: times plain", plain / ours)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time a CLIP stage against a plain CLIPModel.")
    parser.add_argument("--clip", default="microsoft/xclip-base-patch32", help="a model's name or folder")
    print_rows(measure(parser.parse_args().clip))
