"""A system's predictions, read off a recogniser's scores or an analysis at the targets' moments."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from surgant.analysis import Analysis, Forecasts
from surgant.analysis.decoding import CaseScores
from surgant.data.timeline import Timeline
from surgant.inference.workflows import scores_from_timelines
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

_ROUNDING = 0.0005  # seconds: the most by which an analysis's boundary is rounded past its sample


def latest(times: NDArray | Sequence[float], targets: Targets, task: str) -> NDArray[np.intp]:
    """Return, for each question of a task, the index of the last of `times` that is not after it."""
    return np.searchsorted(times, targets.times(task) + 1e-9, "right") - 1


def frame_predictions(targets: Targets, scored: CaseScores, *, is_graded: bool) -> Predictions:
    """Take each sample's best label. Scores that stand for hard labels get no top-k or average precision."""
    predictions = {}
    for track in targets.tasks.keys() & scored.scores.keys():
        scores = scored.scores[track][latest(scored.times, targets, track)]
        values = targets.recognised(track, scores)
        predictions[track] = TaskPredictions(values, scores=scores if is_graded else None)
    return predictions


def analysis_predictions(targets: Targets, analysis: Analysis) -> dict[str, Predictions]:
    """Return the systems `online`, from an analysis's forecasts, and `offline`, from its timelines."""
    online = online_predictions(targets, analysis.forecasts, analysis.timelines) if analysis.forecasts else {}
    return {"online": online, "offline": _offline_predictions(targets, analysis)}


def online_predictions(targets: Targets, forecasts: Forecasts, recognised: Container[str]) -> Predictions:
    """Answer each question from the last forecast that is not after it.

    The current label is scored only for the `recognised` tracks: for the others it is not from the video.
    """
    predictions = {}
    for task in targets.tasks.keys() & forecasts.tasks.keys():
        if targets.questions[task].about == "current" and task not in recognised:
            continue
        columns, samples = forecasts.tasks[task], latest(forecasts.times, targets, task)
        ranges = np.array([columns.low, columns.high], float).T[samples] if columns.low else None
        predictions[task] = TaskPredictions([columns.values[n] for n in samples.tolist()], ranges=ranges)
    return predictions


def with_presence_scores(targets: Targets, predictions: Predictions, scored: CaseScores) -> Predictions:
    """Add a recogniser's scores of the overlapping tracks, for their average precision."""
    graded = frame_predictions(targets, scored, is_graded=True)
    return predictions | {
        track: replace(predictions.get(track, own), scores=own.scores)
        for track, own in graded.items()
        if targets.questions[track].kind == "set"
    }


def _offline_predictions(targets: Targets, analysis: Analysis) -> Predictions:
    """Read the timelines, with the labels that are carried across "cannot tell"."""
    predictions = {}
    for track in targets.tasks.keys() & analysis.timelines.keys():
        timeline = Timeline([*analysis.timelines[track], *analysis.bridged.get(track, ())])
        times = np.minimum(targets.times(track) + _ROUNDING + 1e-9, analysis.duration - _ROUNDING)
        scores = scores_from_timelines(analysis.procedure, {track: timeline}, times)[track]
        predictions[track] = TaskPredictions(targets.recognised(track, scores))
    return predictions
