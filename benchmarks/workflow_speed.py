"""The workflow model's cost on a synthetic case at one sample a second, with 3 phases and 14 recurring steps.

A second table has procedures of more steps, with the time until every label read at each live sample.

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
from modeling_surgant.workflow_visits import Labelled
from tests.workflow.operations import NESTED, nested_case, recognise, segments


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


def long_case(rng: np.random.Generator, steps: int) -> Labelled:
    """Ten phases. A tenth of the steps are skipped, and another tenth go back to the step before."""
    draws = enumerate(rng.random(steps))
    order = [
        each
        for step, draw in draws
        if draw > 0.1
        for each in ([step, step - 1, step] if draw > 0.9 and step else [step])
    ]
    seconds = np.ceil(30 * rng.lognormal(0, 0.2) * rng.lognormal(0, 0.5, len(order)))
    names = {"phase": [str(10 * step // steps) for step in order], "step": list(map(str, order))}
    return {track: segments(*zip(labels, seconds, strict=True)) for track, labels in names.items()}


def by_steps(rng: np.random.Generator, steps: int) -> list[float]:
    labels = {"phase": list(map(str, range(10))), "step": list(map(str, range(steps)))}
    cases, start = [long_case(rng, steps) for _ in range(30)], time.process_time()
    workflow = Workflow.fit(labels, cases)
    marks, times = [start, time.process_time()], np.arange(201)
    scores, tracker = recognise(rng, cases[0]["step"], labels["step"], times), workflow.tracker()
    for second in times:
        tracker.update(second, {"step": scores[second]}).until_table("step")
        if second in (0, 200):
            marks.append(time.process_time())
    fit, first, rest = np.diff(marks)
    return [steps, len(workflow.chains[0].states), fit, first, 1000 * rest / 200]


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
    print(tabulate(rows, headers, floatfmt=".2f"), end="\n\n")
    headers = ["steps", "states", "fit on 30 cases, s", "first forecast, s", "ms a sample"]
    print(tabulate([by_steps(rng, steps) for steps in (50, 100, 200)], headers, floatfmt=".2f"))


if __name__ == "__main__":
    main()
