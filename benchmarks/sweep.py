"""A 1 fps sweep of 720p H.264, against decord with the same number of threads.

Usage: python -m benchmarks.sweep [CLIP]

CLIP is looped and scaled up. Without one the picture is a synthetic test pattern.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe

from surgant.video import open_video


def write_720p(clip: Path | None, seconds: int, path: Path) -> None:
    """Encode with x264's default frame pattern."""
    source = ["-stream_loop", "-1", "-i", str(clip)] if clip else ["-f", "lavfi", "-i", "testsrc2=s=1280x720"]
    options = f"-t {seconds} -an -vf scale=1280:720,setsar=1 -pix_fmt yuv420p -c:v libx264 -preset veryfast"
    subprocess.run([get_ffmpeg_exe(), "-v", "error", *source, *options.split(), str(path)], check=True)


def sweep_ours(path: Path, threads: int) -> int:
    # A first opening, with the scan of the packets, as decord's is.
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, SURGANT_CACHE=cache):
        video = open_video(path, threads=threads)
        return sum(1 for _ in video.sweep(np.arange(int(video.duration))))


def sweep_decord(path: Path, threads: int) -> int:
    import decord  # not before it is needed: loading it ahead of CUDA can crash

    reader = decord.VideoReader(str(path), num_threads=threads)
    rate = reader.get_avg_fps()
    numbers = [int(second * rate) for second in range(int(len(reader) / rate))]
    return sum(len(reader.get_batch(numbers[at : at + 32]).asnumpy()) for at in range(0, len(numbers), 32))


def frames_per_second(sweep: Callable[[], int]) -> float:
    start = time.perf_counter()
    return sweep() / (time.perf_counter() - start)


def measure(clip: Path | None = None, seconds: int = 96, repeats: int = 3) -> list[tuple[str, float]]:
    """Return our speed over decord's for one and two threads, each side at its best of `repeats`."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "720p.mp4")
        write_720p(clip, seconds, path)
        for threads in (1, 2):
            sweeps = [partial(sweep, path, threads) for sweep in (sweep_ours, sweep_decord)]
            ours, decord = np.max([list(map(frames_per_second, sweeps)) for _ in range(repeats)], axis=0)
            picture = "720p H.264" if clip else "synthetic 720p H.264"
            rows.append((f"1 fps sweep of {picture} against decord, threads = {threads}", ours / decord))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time a 1 fps sweep against decord.")
    parser.add_argument("clip", nargs="?", type=Path, help="a video to scale up to 720p")
    for name, ratio in measure(parser.parse_args().clip):
        print(f"{ratio:.2f}x  {name}")
