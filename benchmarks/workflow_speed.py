"""The workflow model's cost on a synthetic case at one sample a second, with 3 phases and 14 recurring steps.

Usage: python -m benchmarks.workflow_speed
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from tabulate import tabulate

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_evidence import Scores
from tests.workflow.operations import NESTED, nested_case, recognise


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def follow(workflow: Workflow, times: np.ndarray, scores: Scores) -> None:
    tracker = workflow.tracker()
    for sample, moment in enumerate(times):
        tracker.update(moment, {track: rows[sample] for track, rows in scores.items()})


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    rng = np.random.default_rng(0)
    workflow = Workflow.fit(NESTED, [nested_case(rng, pace=3) for _ in range(20)])
    workflow.tracker().update(0, None)  # builds the tables
    case, rows = nested_case(rng, pace=3), []
    end = case["step"][-1][1]
    for hours in (0.5, 3):
        times = np.arange(hours * 3600)
        scores = {
            track: recognise(rng, case[track], NESTED[track], times * end / len(times)) for track in NESTED
        }
        works = (
            partial(workflow.timeline, times, scores, len(times)),
            partial(workflow.forecasts, times, scores),
            partial(workflow.forecasts, times, scores, at=[-1]),
        )
        live = partial(follow, workflow, times, scores)
        rows.append(
            [hours, *map(cpu_seconds, works), 1000 * cpu_seconds(live) / len(times), peak_megabytes(live)]
        )
    headers = [
        "hours",
        "timeline, s",
        "all forecasts, s",
        "last forecast, s",
        "tracker, ms a sample",
        "its peak, MB",
    ]
    print(tabulate(rows, headers, floatfmt=".2f"))


if __name__ == "__main__":
    main()
