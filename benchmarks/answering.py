"""The language model's speed, against the authors' recipe and against stock code.

Usage: python -m benchmarks.answering MODEL VIDEO

MODEL is a trained checkpoint, since drafts help only where answers follow their templates.
The authors' recipe has no key-value cache, and encodes the clip with X-CLIP B/32 again for each token.
Stock code calls `generate` on a batch, with LoRA merged and a key-value cache. Live, it encodes the clip
once; for a whole case it has cached features. Its text must equal ours, or the benchmark fails.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks.peers import DEVICE, AuthorsEncoder, best_seconds, print_rows
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.frames import clip_samples
from processing_surgant.questions import questions_for
from surgant.inference.answerer import Answerer
from surgant.inference.checkpoint import load_checkpoint
from surgant.video import open_video

STOCK_CLIPS = 4  # in a batch, for a whole case


def same_text_seconds(ours: Callable[[], list[str]], stock: Callable[[], list[str]]) -> dict[str, float]:
    texts = {}
    seconds = best_seconds(
        {"ours": lambda: texts.update(ours=ours()), "stock": lambda: texts.update(stock=stock())}, 2
    )
    if texts["ours"] != texts["stock"]:
        raise AssertionError(f"The answers differ: {texts}")
    return seconds


@torch.no_grad()
def measure(model: str, video: Path, live_samples: int = 6, moments: int = 24) -> list[tuple[str, float]]:
    """Return our speed over each peer's."""
    checkpoint = load_checkpoint(model)
    assert checkpoint.has_language_model
    plain, processor = SurgAntModel.from_pretrained(model).merge_lora().to(DEVICE), checkpoint.processor
    questions = [question.wordings[0] for question in questions_for(checkpoint.procedure).values()][-7:]
    reading, length = checkpoint.read(video), plain.config.num_frames
    middle = len(reading.times) // 2
    frames = open_video(video).frames_at(reading.times[middle : middle + length + live_samples])

    def generate(clips: Tensor) -> list[str]:
        inputs = processor(text=questions * len(clips)).to(DEVICE)
        features = clips.to(DEVICE).repeat_interleave(len(questions), 0)
        return processor.decode_answers(plain.generate(**inputs, video_features=features), inputs)

    def answer(answerer: Answerer, features: Tensor, samples: Sequence[int]) -> list[str]:
        return answerer.answer(
            features, np.repeat(samples, len(questions)).tolist(), questions * len(samples)
        )

    # Live, ours has answered the sample before, as it would have. Nothing later has been seen.
    answerers = [Answerer(checkpoint.model, processor) for _ in range(2)]
    for answerer in answerers:
        answer(answerer, reading.features[:], [middle + length - 1])

    def ours_live() -> list[str]:
        answerer, features, texts = answerers.pop(), reading.features[middle : middle + length], []
        for frame in frames[length:]:
            features = torch.cat([features[1:], checkpoint.encoder(checkpoint.sampling.resize(frame)[None])])
            texts += answer(answerer, features, [length - 1])
        return texts

    def stock_live() -> list[str]:
        clips = (
            processor(frames[last : last + length]).pixel_values_videos for last in range(1, live_samples + 1)
        )
        return [text for clip in clips for text in generate(plain.get_frame_features(clip.to(DEVICE)).half())]

    live = same_text_seconds(ours_live, stock_live)
    samples = np.linspace(0, len(reading.times) - 1, moments).astype(int)
    clips = reading.features[clip_samples(samples, length)]
    case = same_text_seconds(
        lambda: answer(Answerer(checkpoint.model, processor), reading.features[:], samples.tolist()),
        lambda: [text for batch in clips.split(STOCK_CLIPS) for text in generate(batch)],
    )

    encoder, prompt = AuthorsEncoder(plain.config.feature_size), processor(text=questions[0]).to(DEVICE)
    token = best_seconds({"token": lambda: plain(**prompt, video_features=encoder(1), use_cache=False)})[
        "token"
    ]
    tokens = sum(
        len(processor.answer_ids(text)) for text in generate(reading.features[middle : middle + length][None])
    )
    ours = live["ours"] / live_samples
    return [
        ("seven answers on a new sample: times the authors' recipe (from one token)", tokens * token / ours),
        ("seven answers on a new sample: times stock code", live["stock"] / live["ours"]),
        ("seven answers on a new sample: milliseconds", 1000 * ours),
        ("answers over a whole case: times stock code", case["stock"] / case["ours"]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time answering against the authors' recipe and stock code.")
    parser.add_argument("model", help="a trained SurgAnt checkpoint's folder")
    parser.add_argument("video", type=Path, help="a video of its procedure")
    print_rows(measure(**vars(parser.parse_args())))
