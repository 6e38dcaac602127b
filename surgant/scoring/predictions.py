"""What any recogniser's scores come to: `frame` as they are, `online` and `offline` through the workflow."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.workflow import Workflow
from processing_surgant.forecast_answers import forecast_range, forecast_value
from processing_surgant.procedure import Procedure
from surgant.inference.workflows import decode_timelines, scores_from_timelines
from surgant.scoring.targets import Predictions, Targets, TaskPredictions


class CaseScores(NamedTuple):
    """A recogniser's scores on one case, by track, at its own sample times."""

    times: NDArray
    scores: Mapping[str, NDArray]


def latest(times: NDArray, targets: Targets, task: str) -> NDArray[np.intp]:
    """Return, for each question of a task, the number of the last of `times` that is not after it."""
    return np.searchsorted(times, targets.tasks[task].samples / targets.fps + 1e-9, "right") - 1


def frame_predictions(targets: Targets, scored: CaseScores, *, is_ranked: bool) -> Predictions:
    """Take each sample's best label. Hard labels rank nothing below it, so they get no top-k."""
    predictions = {}
    for track in targets.tasks.keys() & scored.scores.keys():
        scores = scored.scores[track][latest(scored.times, targets, track)]
        predictions[track] = TaskPredictions(
            targets.recognised(track, scores), scores=scores if is_ranked else None
        )
    return predictions


def online_predictions(targets: Targets, scored: CaseScores, workflow: Workflow) -> Predictions:
    """Answer from the forecast at each moment, which has seen nothing later."""
    forecasts = workflow.forecasts(*scored)
    predictions = {}
    for task in targets.tasks.keys() & targets.questions.keys():
        question = targets.questions[task]
        if not question.wordings or (question.about == "current" and task not in _tracks(scored)):
            continue
        then = [forecasts[sample] for sample in latest(scored.times, targets, task)]
        ranges = None
        if question.kind == "minutes":
            ranges = np.array([forecast_range(question, forecast) or (np.nan,) * 2 for forecast in then])
        predictions[task] = TaskPredictions(
            [forecast_value(question, forecast) for forecast in then], ranges=ranges
        )
    return predictions


def offline_predictions(
    targets: Targets, scored: CaseScores, workflow: Workflow, procedure: Procedure, duration: float
) -> Predictions:
    """Read the labels off the finished case's timeline. It forecasts nothing, since it knows the end."""
    timelines = decode_timelines(workflow, *scored, duration)
    timelines = {track: timelines[track] for track in timelines.keys() & _tracks(scored)}
    decoded = scores_from_timelines(procedure, timelines, scored.times)
    return frame_predictions(targets, CaseScores(scored.times, decoded), is_ranked=False)


def _tracks(scored: CaseScores) -> set[str]:
    """Return the tracks that the recogniser has anything to say about: a step tells its phase."""
    return {*scored.scores, *(["phase"] if "step" in scored.scores else [])}
