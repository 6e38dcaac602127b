"""Time and memory with ten times the cases, and with cases ten times as long.

Usage: python -m benchmarks.scaling

The cases are synthetic and the backbones tiny, so that what grows is our own work and not a network's.
Each figure comes from a process of its own, after its imports, with an empty cache.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from benchmarks.peers import print_rows
from surgant.cli.main import main
from tests import layouts, tiny

CASES, MINUTES = 5, 10


def write_cases(folder: Path, count: int, minutes: int) -> None:
    for number in range(1, count + 1):
        lengths = np.random.default_rng(number).multinomial(60 * minutes, np.ones(7) / 7)
        layouts.write_cholec80(folder, [number], script=list(enumerate(lengths.tolist())), stride=25)


def costs(root: Path, count: int, minutes: int) -> dict[str, float]:
    import surgant.training.answers.command  # noqa: F401

    folder = root / f"{count}x{minutes}"
    os.environ["SURGANT_CACHE"] = str(folder / "cache")
    write_cases(folder / "data", count, minutes)
    data, run, split = f"--data {folder}/data", f"{folder}/run", f"--test-cases 1-{count // CASES}"
    models = f"--encoder {root}/encoder --language-model {root}/language"
    commands = {
        "train": f"train {data} {split} {models} --max-pairs 0 --max-steps 20 --no-score-test-cases "
        f"--tuned-blocks 0 --no-sequence --validation-pairs 50 --disable-tqdm true --output-dir {run}",
        "evaluate": f"evaluate {run} {data} --moments 0",
        "narrate": f"narrate {run} {folder}/data/videos/video01.mp4 --out {folder}/report",
    }
    figures = {}
    for name, command in commands.items():
        start = time.perf_counter()
        with redirect_stdout(sys.stderr):
            if main(command.split()):
                raise RuntimeError(f"surgant {name} failed.")
        figures[f"{name}'s time"] = time.perf_counter() - start
        figures.setdefault("training's peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return figures


def measure() -> list[tuple[str, float]]:
    """Return each cost of the larger job over the same cost of the small one."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        root = Path(scratch)
        tiny.write_encoder("dinov2", root / "encoder")
        tiny.write_language_model("gpt2", root / "language")
        sizes = (CASES, MINUTES), (10 * CASES, MINUTES), (CASES, 10 * MINUTES)
        small, many, long = (pool.apply(costs, (root, *size)) for size in sizes)
    rows = [
        (f"ten times the cases: {name}", many[name] / small[name]) for name in small if "narrate" not in name
    ]
    return rows + [(f"ten times the length: {name}", long[name] / small[name]) for name in small]


if __name__ == "__main__":
    print_rows(measure())
