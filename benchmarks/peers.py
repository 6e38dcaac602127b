"""What the benchmarks share: a clock, and the encoder of the authors' recipe."""

import time
from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from transformers import XCLIPVisionConfig, XCLIPVisionModel

from surgant.inference.loading import best_device

DEVICE = best_device()
FRAMES = 8


def best_seconds(works: Mapping[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Time each piece of work in turn, `repeats` times over, and return its best time."""
    seconds = dict.fromkeys(works, float("inf"))
    for _ in range(repeats):
        for name, work in works.items():
            start = time.perf_counter()
            work()
            if DEVICE.type != "cpu":
                torch.accelerator.synchronize()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    return seconds


def print_rows(rows: list[tuple[str, float]]) -> None:
    """Print what a benchmark's `measure` returned."""
    for name, figure in rows:
        print(f"{figure:9.2f}  {name}", flush=True)


class AuthorsEncoder(nn.Module):
    """X-CLIP B/32's video tower with random weights, giving features of the width that a model expects."""

    def __init__(self, feature_size: int) -> None:
        super().__init__()
        self.tower = XCLIPVisionModel(XCLIPVisionConfig(num_frames=FRAMES)).eval().to(DEVICE)
        self.feature_size = feature_size

    @torch.no_grad()
    def forward(self, clips: int) -> Tensor:
        pooled = self.tower(torch.zeros(clips * FRAMES, 3, 224, 224, device=DEVICE)).pooler_output
        return nn.functional.adaptive_avg_pool1d(pooled, self.feature_size).view(clips, FRAMES, -1)
