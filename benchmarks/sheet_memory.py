"""The memory and CPU time that reading a synthetic sheet at the limit of 100 MB takes.

Usage: python -m benchmarks.sheet_memory
"""

import itertools
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from surgant.data.read import read_corpus
from surgant.data.text import MAX_LABEL_BYTES


def stretches() -> Iterator[str]:
    """Every row is a segment of its own, which is the most that a sheet can hold."""
    yield "case,start,end,label\n"
    for case, n in ((case, n) for case in itertools.count() for n in range(1000)):
        yield f"case_{case},{3 * n},{3 * n + 3},step {(case + n) % 12}\n"


def frames() -> Iterator[str]:
    """A row for each frame of cases of 40 minutes."""
    yield "case,frame,label\n"
    for case, n in ((case, n) for case in itertools.count() for n in range(60_000)):
        yield f"case_{case},{n},step {n // 5000}\n"


def measure(lines: Iterator[str], label_fps: float | None) -> str:
    """Write a sheet up to the limit, and read it. The peak is the whole process's."""
    with tempfile.TemporaryDirectory() as folder:
        size = rows = 0
        with Path(folder, "annotations.csv").open("w", newline="") as file:
            for line in lines:
                if (size := size + len(line)) > MAX_LABEL_BYTES:
                    break
                rows += 1
                file.write(line)
        start = time.process_time()
        read_corpus(folder, label_fps=label_fps)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{rows:,} rows, {peak / 1e6:.0f} MB at the peak, {time.process_time() - start:.0f} s of CPU"


if __name__ == "__main__":
    print("A row for each frame:", measure(frames(), 25))  # the smaller peak first
    print("A segment in each row:", measure(stretches(), None))
