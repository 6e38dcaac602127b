"""Training speed in pairs a second, against the authors' recipe and against stock code.

Usage: python -m benchmarks.training [--tokenizer NAME]

All three run `Trainer` on GPT-2 with random weights, on the seven questions of PitVQA-Anticipation.
The authors' recipe encodes 8 frames with X-CLIP B/32 for each pair, in batches of 4, pads the text to 120
tokens and computes logits everywhere. Stock code caches the features and pads each batch to its longest;
as transformers' own models do, it computes logits at every position, and it runs the GRU for each pair. It
has our dropout and batch size, and is timed in each precision that we are.
"""

import argparse
import copy
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, Dinov2Config, GPT2Config, Trainer, TrainerCallback

from benchmarks.peers import DEVICE, FRAMES, AuthorsEncoder, best_seconds, print_rows
from configuration_surgant import SurgAntConfig
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.processing_surgant import IGNORED, SurgAntProcessor
from processing_surgant.questions import questions_for
from surgant.features import FrameEncoder
from surgant.procedures import builtin
from surgant.training.answers.arguments import AnswerArguments
from surgant.training.answers.examples import Clip, ClipCollator
from surgant.training.answers.trainer import AnswerTrainer

BENCHMARK_PAIRS = 568_540
AUTHORS_TOKENS, AUTHORS_BATCH = 120, 4


class StepClock(TrainerCallback):
    """Notes when each step ends."""

    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        if DEVICE.type != "cpu":
            torch.accelerator.synchronize()
        self.ends.append(perf_counter())


def random_clips(count: int, feature_size: int) -> list[Clip]:
    random = np.random.default_rng(0)
    questions = [
        question for question in questions_for(builtin("pitvis")).values() if question.about != "current"
    ]

    def value(question: Any) -> Any:
        if question.kind == "minutes":
            return random.uniform(0, 60)
        names = random.choice(question.track.names, random.integers(1, 3), replace=False).tolist()
        return names[0] if question.kind == "label" else tuple(names)

    return [
        Clip(
            torch.randn(FRAMES, feature_size).half(), [(q.wordings[0], q.answer(value(q))) for q in questions]
        )
        for _ in range(count)
    ]


def authors_batch(collate: ClipCollator, encoder: AuthorsEncoder, pairs: Sequence[Clip]) -> dict[str, Any]:
    batch = collate(pairs) | {"video_features": encoder(len(pairs)).cpu()}
    for name, filler in {
        "input_ids": 0,
        "attention_mask": 0,
        "labels": IGNORED,
        "shift_labels": IGNORED,
    }.items():
        batch[name] = torch.nn.functional.pad(
            batch[name], (0, AUTHORS_TOKENS - batch[name].shape[1]), value=filler
        )
    return batch


def measure(tokenizer: str = "openai-community/gpt2", steps: int = 8) -> list[tuple[str, float]]:
    """Return our pairs a second over each peer's."""
    small = Dinov2Config(hidden_size=384, num_attention_heads=6, patch_size=14)
    model = SurgAntModel(
        SurgAntConfig(
            recogniser_config={"vision_config": small, "token_size": small.hidden_size},
            text_config=GPT2Config(),
        )
    ).to(DEVICE)
    processor = SurgAntProcessor(AutoTokenizer.from_pretrained(tokenizer))
    row_per_pair = ClipCollator(processor, row_per_clip=False)

    def pair_seconds(trainer_for: Callable[..., Trainer], steps: int, **flags: Any) -> float:
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            quiet = {
                "eval_strategy": "no",
                "save_strategy": "no",
                "logging_strategy": "no",
                "disable_tqdm": True,
            }
            arguments = AnswerArguments(output_dir=folder, max_steps=steps + 1, **quiet, **flags)
            clips = random_clips(arguments.train_batch_size * (steps + 1), model.config.feature_size)
            trainer = trainer_for(copy.deepcopy(model), arguments, clips)
            trainer.add_callback(clock := StepClock())
            trainer.train()
        pairs = arguments.train_batch_size * len(trainer.train_dataset[0].pairs)
        return float(np.median(np.diff(clock.ends))) / pairs

    def ours(model: SurgAntModel, arguments: AnswerArguments, clips: list[Clip]) -> Trainer:
        return AnswerTrainer(model, processor, arguments, clips)  # type: ignore[arg-type]

    def stock(model: SurgAntModel, arguments: AnswerArguments, clips: list[Clip]) -> Trainer:
        for name, layer in model.named_modules():
            if isinstance(layer, torch.nn.Dropout) and "lora" not in name:
                layer.p = 0.0
        return Trainer(model, arguments, row_per_pair, clips)

    def authors(model: SurgAntModel, arguments: AnswerArguments, clips: list[Clip]) -> Trainer:
        collate = partial(authors_batch, row_per_pair, AuthorsEncoder(model.config.feature_size))
        return Trainer(model, arguments, collate, [Clip(clip.features, clip.pairs[:1]) for clip in clips])

    recipe = pair_seconds(authors, 5, bf16=False, per_device_train_batch_size=AUTHORS_BATCH)
    encoder, frames = (
        FrameEncoder.of(copy.deepcopy(model.recogniser), processor.sampling),
        np.zeros((8, 224, 224, 3), np.uint8),
    )
    encoding = best_seconds({"batch": lambda: encoder(frames)})["batch"] / len(frames) / 7
    rows = []
    precisions = {"float32": False, "bf16": True}
    for precision, bf16 in precisions.items():
        if bf16 and DEVICE.type == "cpu" and not torch.cpu.get_capabilities().get("avx512_bf16"):
            continue
        fast, plain = (pair_seconds(trainer, steps, bf16=bf16) for trainer in (ours, stock))
        rows += [
            (f"training in {precision}: times the authors' recipe", recipe / fast),
            (
                f"training in {precision}, with each frame's one encoding: times the authors' recipe",
                recipe / (fast + encoding),
            ),
            (f"training in {precision}: times stock code in {precision}", plain / fast),
            (
                f"training in {precision}: seconds for PitVQA-Anticipation's epoch, extrapolated",
                BENCHMARK_PAIRS * fast,
            ),
        ]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time training against the authors' recipe and stock code.")
    parser.add_argument("--tokenizer", default="openai-community/gpt2", help="GPT-2's, by name or folder")
    print_rows(measure(parser.parse_args().tokenizer))
