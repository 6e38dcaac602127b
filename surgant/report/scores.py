"""The report against the case's true labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from surgant.data.timeline import UNLABELLED
from surgant.metrics.timelines import edit_score, frame_accuracy, segmental_f1
from surgant.report.content import COVERAGE, Report

_MOMENTS = 20_000  # spread over the video; the scores' rounding hides their spacing


class Score(NamedTuple):
    """One figure, with what a reader needs to understand it."""

    name: str
    value: float
    unit: str
    meaning: str


def scores(report: Report) -> Iterator[Score]:
    """Yield the scores of each exclusive track that has labels, then those of the time left."""
    times = (np.arange(_MOMENTS) + 0.5) * report.duration / _MOMENTS
    for track in (track for track in report.exclusive_tracks if track in report.truth):
        names = report.procedure.tracks[track].names
        truth, predicted = (each[track].label_ids(times, names) for each in (report.truth, report.timelines))
        if (truth != UNLABELLED).any():
            yield Score(
                f"{track} accuracy", frame_accuracy(truth, predicted), "%", "of the labelled time is right"
            )
            yield Score(f"{track} edit score", edit_score(truth, predicted), "", "100 is the right order")
            yield Score(f"{track} F1@50", segmental_f1(truth, predicted, 50), "", "100 finds every segment")
    end = max((timeline.end for timeline in report.truth.values()), default=0.0)
    if report.outlook and (forecasts := [each for each in report.outlook.time_left if each.time < end]):
        time, low, median, high = np.array(forecasts).T
        left = end - time
        yield Score("time left, error", np.abs(median - left).mean() / 60, " min", "on average")
        held = np.mean((low <= left) & (left <= high))
        yield Score("time left, in range", 100 * held, "%", f"of the time; the aim is {COVERAGE:.0%}")
