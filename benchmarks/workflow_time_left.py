"""The surgery's time left from labels, cross-validated by case, beside the simple rivals on the same inputs.

Usage: python -m benchmarks.workflow_time_left DATA [--column site] [--simulate] [--folds 5 | site] [--step 5]

With --column, each system is trained and run with that metadata. --simulate replaces the true labels by
a simulated recogniser's, in training too. --folds takes a number, or a column whose values are left out in
turn. Scores are means over cases.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from tabulate import tabulate

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_visits import time_until
from processing_surgant.procedure import Procedure
from surgant.data.case import Case
from surgant.data.read import read_corpus
from surgant.data.splits import folds_for
from surgant.data.timeline import Timeline
from surgant.inference.workflows import calibrate_workflow, fit_workflow, scores_from_timelines

RIGHT_RUN, WRONG_RUN, NEAR, NEAR_SHARE = 47, 20, 600, 0.7  # seconds, but for the share
MOMENTS = 40  # scored in each case
RECENT = 30  # seconds over which the rivals take the commonest label, where a recogniser flickers


class Watched(NamedTuple):
    """A case, its sample times, the labels that every system is given, and the samples that are scored."""

    case: Case
    times: np.ndarray
    said: dict[str, Timeline]
    at: np.ndarray


def simulated(truth: Timeline, names: Sequence[str], rng: np.random.Generator) -> Timeline:
    """Alternate right and wrong runs. Most wrong runs name a label that is near in time."""
    true = truth.label_ids(np.arange(truth.end), names)
    said, start = true.copy(), 0
    while (start := start + 1 + int(rng.exponential(RIGHT_RUN))) < len(true):
        near = true[max(start - NEAR, 0) : start + NEAR]
        near = near[(near >= 0) & (near != true[start])]
        stop = start + 1 + int(rng.exponential(WRONG_RUN))
        said[start:stop] = rng.choice(near if len(near) and rng.random() < NEAR_SHARE else len(names))
        start = stop
    labels = [names[index] if index >= 0 else None for index in said]
    return Timeline.from_samples(range(len(said)), labels, truth.end)


def features(watched: Watched, procedure: Procedure, recent: int) -> np.ndarray:
    """The elapsed time, then for each track its label, the time in it, and the time spent in each label."""
    columns, samples = [watched.times], np.arange(len(watched.times))
    for track, timeline in watched.said.items():
        names = procedure.tracks[track].names
        spent = (timeline.label_ids(watched.times, names)[:, None] == np.arange(len(names))).cumsum(0)
        label = (spent - np.pad(spent, ((recent, 0), (0, 0)))[:-recent]).argmax(1)
        began = np.maximum.accumulate(np.where(np.diff(label, prepend=-1) != 0, samples, 0))
        columns += [label, samples - began, spent]
    return np.column_stack(columns)


def rivals(training: Sequence[np.ndarray], tests: Sequence[np.ndarray], step: float) -> Iterator[tuple]:
    """Yield each rival's name and its seconds left. Rows end in the group and the true seconds left."""
    known, new = np.vstack(training), np.vstack(tests)
    for name, keys in {
        "clock": lambda rows: rows[:, 0] // 300,
        "median for the phase": lambda rows: rows[:, 1],
    }.items():
        said = np.full(len(new), np.median(known[:, -1]))
        for grouping in (
            keys,
            lambda rows, keys=keys: keys(rows) + 1j * rows[:, -2],
        ):  # a new group falls back
            ours, theirs = grouping(new), grouping(known)
            for key in np.intersect1d(ours, theirs):
                said[ours == key] = np.median(known[theirs == key, -1])
        yield name, said
    trees = HistGradientBoostingRegressor(
        loss="absolute_error",
        max_iter=120,
        max_depth=4,
        min_samples_leaf=round(200 / step),
        early_stopping=False,
    )
    yield "boosted trees", trees.fit(known[:, :-1], known[:, -1]).predict(new[:, :-1])


def ours(workflow: Workflow, procedure: Procedure, watched: Watched) -> dict[str, float]:
    """Return one case's error in minutes, and how often each kind of range holds the truth."""
    case, times, said, at = watched
    scores = scores_from_timelines(procedure, said, times)
    forecasts = workflow.given(case.metadata).forecasts(times, scores, at=at)
    left, now = case.labelled_end - times[at], times[at]
    ranges = {"surgery left": list(zip((each.surgery_left for each in forecasts), left, strict=True))}
    for track in workflow.tracks:
        changes = np.array(
            [*(run.start for run in case.tracks[track].runs().segments[1:]), case.labelled_end]
        )
        truths = changes[np.searchsorted(changes, now, side="right")] - now
        ranges[f"{track} left"] = list(zip((each.left[track] for each in forecasts), truths, strict=True))
    for track in forecasts[0].until:
        ranges[f"until {track}"] = [
            (estimate, truth)
            for label in procedure.tracks[track].names
            for each, truth in zip(
                forecasts[::4], time_until(case.tracks[track], label, now[::4]), strict=True
            )
            if 0 < truth < np.inf and (estimate := each.until[track][label].time) and estimate.high
        ]
    found = {"MAE": np.abs([each.surgery_left.median for each in forecasts] - left).mean() / 60}
    for name, pairs in ranges.items():
        found[f"{name}, %"] = 100 * np.mean([each.low <= truth <= each.high for each, truth in pairs])
    return found


def measure(data: Path, column: str | None, simulate: bool, calibrate: bool, folds: str, step: float) -> str:
    """Return a table of every system's error."""
    corpus, rng = read_corpus(data), np.random.default_rng(0)
    procedure, watched = corpus.procedure, {}
    for name, case in corpus.cases.items():
        said = {track: case.tracks[track] for track in procedure.exclusive_tracks}
        times = np.arange(0, case.labelled_end, step)
        first = np.searchsorted(times, min(timeline.segments[0].start for timeline in said.values()))
        if simulate:
            said = {
                track: simulated(each, procedure.tracks[track].names, rng) for track, each in said.items()
            }
        at = (first + (len(times) - first) * (np.arange(MOMENTS) + 0.5) / MOMENTS).astype(int)
        known = {column: case.metadata[column]} if column else {}
        watched[name] = Watched(replace(case, metadata=known), times, said, at)
    found: dict[str, list[dict[str, float]]] = defaultdict(list)
    groups = sorted({str(each.case.metadata) for each in watched.values()})
    rows = {
        name: np.c_[
            features(each, procedure, max(round(RECENT * simulate / step), 1)),
            np.full(len(each.times), groups.index(str(each.case.metadata))),
            each.case.labelled_end - each.times,
        ]
        for name, each in watched.items()
    }
    for split in folds_for(corpus, folds):
        training = [each for name, each in watched.items() if name not in split.test]
        tests = [rows[name][watched[name].at] for name in split.test]
        for system, left in rivals([rows[each.case.name] for each in training], tests, step):
            errors = np.abs(left - np.vstack(tests)[:, -1]).reshape(len(tests), -1).mean(1) / 60
            found[system] += [{"MAE": error} for error in errors]
        workflow = fit_workflow(procedure, [each.case for each in training])
        assert workflow is not None
        if calibrate:
            checked = (training[0], training[-1])
            readings = [
                (case, times, scores_from_timelines(procedure, said, times))
                for case, times, said, _ in checked
            ]
            workflow = calibrate_workflow(workflow, readings)
        found["workflow model"] += [ours(workflow, procedure, watched[name]) for name in split.test]
    table = []
    for system, cases in found.items():
        gains = [
            each["MAE"] - trees["MAE"] for each, trees in zip(cases, found["boosted trees"], strict=True)
        ]
        interval = np.quantile(rng.choice(gains, (2000, len(gains))).mean(1), [0.025, 0.975])
        means = {metric: np.mean([each[metric] for each in cases]) for metric in cases[0]}
        table.append(
            {
                "system": system,
                "less trees, 95%": "{:+.2f} to {:+.2f}".format(*interval),
                **means,
            }
        )
    return tabulate(table, "keys", floatfmt=["", "", ".3f", *[".1f"] * 9])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--column")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--calibrate", action="store_true", help="the workflow model, on two training cases")
    parser.add_argument("--folds", default="5")
    parser.add_argument("--step", type=float, default=5, help="seconds between samples")
    print(measure(**vars(parser.parse_args())))
