"""Whether `surgant watch` keeps up with 720p video at one sample a second, and in how much memory.

Usage: python -m benchmarks.watch [CLIP] [--hours H] [--long-encoder ID]

CLIP is looped and scaled up. Without one the picture is a synthetic test pattern. The file is followed as a
live source is, so every frame is decoded. The long run has one frame a second and, unless another is named,
a tiny encoder, so that it ends in minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import psutil
from imageio_ffmpeg import get_ffmpeg_exe

from benchmarks.sweep import write_720p
from surgant.cli.main import main
from surgant.demo.operations import write_operations
from tests import tiny

ENCODER = "facebook/dinov2-small"
SECONDS = 60


def train(encoder: str, folder: Path, name: str) -> Path:
    """Fit a head and a workflow model at one sample a second, on synthetic operations."""
    models = ["--encoder", encoder, "--language-model", str(folder / "words")]
    flags = ["--data", str(folder / "cases"), "--fps", "1", "--recognition-only", "--test-cases", "none"]
    if main(["train", *flags, *models, "--output-dir", str(folder / name)]):
        raise RuntimeError("Training failed.")
    return folder / name


class Lines(NamedTuple):
    """The state of the process as it printed each line."""

    clock: np.ndarray
    processor_seconds: np.ndarray
    memory: np.ndarray
    dropped: np.ndarray


def watch(model: Path, video: Path) -> Lines:
    command = [sys.executable, "-m", "surgant", "watch", str(model), str(video), "--follow", "--patience=1"]
    rows = []
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            used, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            rows.append((time.perf_counter(), used, memory, json.loads(line)["dropped"]))
    if process.returncode:
        raise RuntimeError("watch failed.")
    return Lines(*np.array(rows).T)


def write_long(video: Path, hours: float, path: Path) -> None:
    """Loop one frame a second of a video."""
    ffmpeg, short = [get_ffmpeg_exe(), "-v", "error"], path.with_stem("short")
    subprocess.run([*ffmpeg, "-i", str(video), "-r", "1", "-preset", "veryfast", str(short)], check=True)
    loop = ["-stream_loop", "-1", "-i", str(short), "-t", str(hours * 3600), "-c", "copy"]
    subprocess.run([*ffmpeg, *loop, str(path)], check=True)


def measure(
    clip: Path | None = None, hours: float = 3, long_encoder: str | None = None
) -> list[tuple[str, float]]:
    """Return the video's time over the time spent on it, and how memory and cost change in a long run."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, SURGANT_CACHE=scratch):
        folder = Path(scratch)
        write_operations(folder / "cases", 3, pace=0.2)
        tiny.write_language_model("gpt2", folder / "words")
        tiny.write_encoder("dinov2", folder / "tiny")
        write_720p(clip, SECONDS, folder / "720p.mkv")
        write_long(folder / "720p.mkv", hours, folder / "long.mkv")
        short = watch(train(ENCODER, folder, "default"), folder / "720p.mkv")
        long = watch(train(long_encoder or str(folder / "tiny"), folder, "long"), folder / "long.mkv")
    # The first and last twelfths hold the warm-up and the wait at the end.
    cost, memory = np.array_split(np.diff(long.processor_seconds), 12), np.array_split(long.memory, 12)
    return [
        ("watch on 720p, video time over wall time", 1 / np.diff(short.clock).mean()),
        ("watch on 720p, video time over processor time", 1 / np.diff(short.processor_seconds).mean()),
        ("watch on 720p, samples dropped", short.dropped.sum()),
        (f"watch over {hours:g} hours, peak memory late over early", memory[-2].max() / memory[1].max()),
        (f"watch over {hours:g} hours, cost of a sample late over early", cost[-2].mean() / cost[1].mean()),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time surgant watch, and follow its memory.")
    parser.add_argument("clip", nargs="?", type=Path, help="a video to scale up to 720p")
    parser.add_argument("--hours", type=float, default=3, help="of the long run")
    parser.add_argument("--long-encoder", metavar="ID", help="the long run's encoder")
    for name, value in measure(**vars(parser.parse_args())):
        print(f"{value:.3f}  {name}")
