"""`surgant inspect` on 800 synthetic cases against 80. Ten times the cases should take ten times as long.

Usage: python -m benchmarks.inspect_scaling
"""

import contextlib
import io
import os
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np

from surgant.cli.main import main

SECONDS, SEGMENTS = 60, 30


def write_cases(folder: Path, count: int) -> None:
    """Write a sheet, and for each case a small video."""
    folder.mkdir()
    with av.open(str(video := folder / "case_0.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", rate=1, width=32, height=32)
        for _ in range(SECONDS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        container.mux(stream.encode())
    for case in range(1, count):
        shutil.copy(video, folder / f"case_{case}.mp4")
    length = SECONDS / SEGMENTS
    rows = [
        f"case_{case},{n * length},{(n + 1) * length},step {(case + n) % 12}"
        for case in range(count)
        for n in range(SEGMENTS)
    ]
    (folder / "annotations.csv").write_text("\n".join(["case,start,end,label", *rows]))


def cpu_seconds(folder: Path) -> float:
    """Time a first inspection, with nothing cached. Python's start is left out, as it would flatter."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, SURGANT_CACHE=cache):
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            if status := main(["inspect", str(folder)]):
                raise SystemExit(status)
        return time.process_time() - start


def measure(repeats: int = 3) -> list[tuple[str, float]]:
    """Return the time for 800 cases over the time for 80, each at its best of `repeats`."""
    best = []
    with tempfile.TemporaryDirectory() as root:
        for count in (80, 800):
            write_cases(folder := Path(root, str(count)), count)
            best.append(min(cpu_seconds(folder) for _ in range(repeats)))
    return [("inspect, 800 synthetic cases against 80, CPU time", best[1] / best[0])]


if __name__ == "__main__":
    for name, ratio in measure():
        print(f"{ratio:.2f}x  {name}")
