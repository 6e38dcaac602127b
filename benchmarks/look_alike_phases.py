"""Synthetic operations in which two phases look the same, and only the past tells them apart.

Usage: python -m benchmarks.look_alike_phases [--cases 2 5 40] [FLAGS]

One side is marked at the start. Minutes of other work follow, and then that side is repaired. Each operation
has its own cast over all its pictures. The encoder is tiny and random; other flags go to the training.
"""

import argparse
import csv
import tempfile
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from tabulate import tabulate

from surgant.cli.main import main
from surgant.evaluation import evaluate
from tests import tiny

SECONDS, SIZE, TEST_CASES = 4, 32, 10
# Each phase's usual seconds, and which pattern it shows.
PHASES = {
    "marking {}": (40, "{}"),
    "exposure": (360, "exposure"),
    "repair {}": (240, "repair"),
    "closure": (80, "closure"),
}


def write_operations(folder: Path, count: int, slowness: float = 1) -> None:
    """Write videos 1 to `count` and their annotations. Odd ones are on the left."""

    def pattern(random: np.random.Generator) -> np.ndarray:
        return random.normal(size=(2, 2, 3)).repeat(SIZE // 2, 0).repeat(SIZE // 2, 1)

    shared = np.random.default_rng(0)
    looks = {name: pattern(shared) for name in ("left", "right", "exposure", "repair", "closure")}
    rows: list[tuple] = [("case", "start", "end", "label")]
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        random, side, time = np.random.default_rng(number), ("right", "left")[number % 2], 0
        cast = pattern(random)
        with av.open(str(folder / f"op{number}.mp4"), "w") as container:
            stream = container.add_stream("libx264", Fraction(1, SECONDS), {"crf": "12"})
            stream.width = stream.height = SIZE
            for phase, (seconds, look) in PHASES.items():
                frames = round(slowness * seconds / SECONDS * random.uniform(0.6, 1.4))
                rows.append((f"op{number}", time, time := time + SECONDS * frames, phase.format(side)))
                for _ in range(frames):
                    picture = 128 + 35 * looks[look.format(side)] + 14 * cast + 12 * pattern(random)
                    frame = av.VideoFrame.from_ndarray(picture.clip(0, 255).astype(np.uint8))
                    container.mux(stream.encode(frame))
            container.mux(stream.encode())
    with (folder / "annotations.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def scores(data: Path, encoder: str, out: Path, cases: int, flags: Sequence[str] = ()) -> dict[str, float]:
    """Train on so many operations, and return each system's accuracy on the first TEST_CASES."""
    split = ["--test-cases", f"1-{TEST_CASES}", "--train-cases", f"{TEST_CASES + 1}-{TEST_CASES + cases}"]
    command = ["train", "--data", str(data), "--encoder", encoder, "--fps", str(1 / SECONDS), *split]
    command += ["--validation-cases", "none", "--recognition-only", "--no-score-test-cases", *flags]
    if main([*command, "--output-dir", str(out)]):
        raise RuntimeError("The training failed.")
    rows = evaluate(out, data=data, control=False).rows
    return {system: rows[system]["phase_accuracy"] for system in ("frame", "online", "offline")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, nargs="+", default=[2, 5, 40])
    known, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_operations(work / "data", TEST_CASES + max(known.cases))
        tiny.write_encoder("dinov2", work / "encoder")
        table = [
            {"cases": cases, "training": name}
            | scores(work / "data", str(work / "encoder"), work / f"{cases} {name}", cases, [*flags, *others])
            for cases in known.cases
            for name, flags in {"default": [], "no temporal model": ["--no-sequence"]}.items()
        ]
    print(tabulate(table, "keys", floatfmt=".1f"))
