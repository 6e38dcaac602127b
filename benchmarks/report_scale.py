"""Memory, time and size of `surgant narrate` on a three-hour case, against a case a third as long.

Usage: python -m benchmarks.report_scale MODEL CLIP [--slow-down FACTOR]

CLIP is looped. Slowing it down shortens the first, cold run, because a repeated frame is not encoded again.
Each run is a whole process, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from imageio_ffmpeg import get_ffmpeg_exe

HOURS = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def write_looped(clip: Path, hours: float, slow_down: float, path: Path) -> None:
    source = ["-stream_loop", "-1", "-itsscale", str(slow_down), "-i", str(clip)]
    options = ["-t", str(3600 * hours), "-an", "-c", "copy"]
    subprocess.run([get_ffmpeg_exe(), "-v", "error", *source, *options, str(path)], check=True)


def run_narrate(model: str, video: Path, folder: Path) -> Cost:
    command = [sys.executable, "-m", "surgant", "narrate", model, str(video), "--out", str(folder)]
    environment = os.environ | {"SURGANT_CACHE": str(folder / "cache")}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("surgant narrate failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def measure_case(model: str, clip: Path, hours: float, slow_down: float) -> tuple[Cost, Cost, float]:
    """Return the cost with a cold and a warm cache, and the page's megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        video, folder = Path(scratch, "case.mp4"), Path(scratch, "report")
        write_looped(clip, hours, slow_down, video)
        cold, warm = run_narrate(model, video, folder), run_narrate(model, video, folder)
        return cold, warm, (folder / "report.html").stat().st_size / 1e6


def measure(model: str, clip: Path, slow_down: float = 1.0) -> list[tuple[str, float]]:
    """Return the three-hour case's figures, and their ratios to those of one hour."""
    short_cold, short_warm, _ = measure_case(model, clip, 1, slow_down)
    cold, warm, page = measure_case(model, clip, HOURS, slow_down)
    return [
        ("peak memory, cold cache, MB (limit 2,000)", cold.peak_megabytes),
        ("peak memory, warm cache, MB", warm.peak_megabytes),
        ("report.html, MB (limit 2)", page),
        ("warm cache, s (limit 15)", warm.seconds),
        ("warm cache, CPU s", warm.cpu_seconds),
        ("peak memory, three hours / one", cold.peak_megabytes / short_cold.peak_megabytes),
        ("warm CPU time, three hours / one", warm.cpu_seconds / short_warm.cpu_seconds),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("clip", type=Path)
    parser.add_argument("--slow-down", type=float, default=1.0, metavar="FACTOR")
    for name, value in measure(**vars(parser.parse_args())):
        print(f"{name}: {value:.2f}")
