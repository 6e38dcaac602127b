"""How often `evaluate`'s 95% intervals hold the true mean, by simulation.

Usage: python -m benchmarks.interval_coverage [RESULTS.json] [--trials N]

RESULTS.json is what `surgant evaluate --json` printed. Its figures by case are then drawn from too.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from surgant.evaluation.intervals import Interval, mean_interval
from surgant.evaluation.scoreboard import Scoreboard
from surgant.metrics.tally import Tally

COUNTS = (5, 10, 20, 40)
SIZE = 100_000
_random = np.random.default_rng(0)
POPULATIONS = {
    "normal": _random.normal(70, 8, SIZE),
    "near 100%": 100 * _random.beta(8, 1.5, SIZE),
    "exponential": _random.exponential(5, SIZE),
    "log-normal, sigma 1": _random.lognormal(1, 1, SIZE),
    "a difference of log-normals": _random.lognormal(0, 1, SIZE) - _random.lognormal(0, 0.5, SIZE),
    "one case in ten fails": np.where(
        _random.random(SIZE) < 0.1, _random.normal(50, 10, SIZE), _random.normal(90, 4, SIZE)
    ),
}


def coverage(population: np.ndarray, count: int, trials: int) -> tuple[float, float]:
    """Return the percentage of intervals that hold the mean, and of trials that give one."""
    samples = np.random.default_rng(count).choice(population, (trials, count))
    return _shares([mean_interval(sample) for sample in samples], population.mean())


def pooled_coverage(count: int, trials: int) -> tuple[float, float]:
    """The same for an error that is pooled over questions, and is larger in longer cases."""
    random = np.random.default_rng(count)
    lengths = random.lognormal(0, 0.5, SIZE)
    counts = np.column_stack([lengths**2 * random.lognormal(0, 0.3, SIZE), lengths])
    boards = (
        Scoreboard({str(n): {"a": {"mae": Tally(row)}} for n, row in enumerate(rows)}, is_pooled=True)
        for rows in random.choice(counts, (trials, count))
    )
    return _shares([board.intervals["a"].get("mae") for board in boards], Tally(counts.sum(0)).score)


def _shares(intervals: Sequence[Interval | None], truth: float) -> tuple[float, float]:
    held = [low <= truth <= high for low, high in filter(None, intervals)]
    return 100 * float(np.mean(held)) if held else np.nan, 100 * len(held) / len(intervals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", nargs="?", type=Path)
    parser.add_argument("--trials", type=int, default=2000)
    arguments = parser.parse_args()
    populations = dict(POPULATIONS)
    if arguments.results:
        cases = json.loads(arguments.results.read_bytes())["cases"].values()
        for metric in ("phase_accuracy", "surgery_left_mae"):
            populations[f"clock's {metric}"] = np.array([case["clock"][metric] for case in cases])
    rows = {name: [coverage(each, n, arguments.trials) for n in COUNTS] for name, each in populations.items()}
    rows["a pooled error"] = [pooled_coverage(n, arguments.trials) for n in COUNTS]
    cells = [
        [name, *(f"{held:.1f}" if given else "withheld" for held, given in row)] for name, row in rows.items()
    ]
    print(
        tabulate(cells, ["scores by case", *(f"{n} cases" for n in COUNTS)], "github", disable_numparse=True)
    )


if __name__ == "__main__":
    main()
