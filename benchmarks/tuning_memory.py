"""Peak memory of a recogniser's whole training, with 100 hours of video against 10.

Usage: python -m benchmarks.tuning_memory

The operations are synthetic, an hour each at 0.25 fps, and the encoder is tiny, so that whatever grows shows.
"""

import multiprocessing
import os
import resource
import tempfile
from pathlib import Path

from benchmarks.look_alike_phases import SECONDS, write_operations
from benchmarks.peers import print_rows
from surgant.cli.main import main
from tests import tiny

HOURS = 10, 100


def peak_memory(root: Path, hours: int) -> int:
    os.environ["SURGANT_CACHE"] = str(root / f"cache-{hours}")
    command = (
        f"train --data {root}/data --encoder {root}/encoder --fps {1 / SECONDS} --train-cases 1-{hours} "
        "--validation-cases none --test-cases none --recognition-only --tuned-blocks 2 --max-steps 50 "
        f"--disable-tqdm true --output-dir {root}/run-{hours}"
    )
    if main(command.split()):
        raise RuntimeError("The training failed.")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure() -> list[tuple[str, float]]:
    """Return the larger job's peak over the smaller one's. Each has a process of its own."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        root = Path(scratch)
        write_operations(root / "data", max(HOURS), slowness=5)
        tiny.write_encoder("dinov2", root / "encoder")
        small, large = (pool.apply(peak_memory, (root, hours)) for hours in HOURS)
    return [(f"tuning on {HOURS[1]} hours against {HOURS[0]}: peak memory", large / small)]


if __name__ == "__main__":
    print_rows(measure())
