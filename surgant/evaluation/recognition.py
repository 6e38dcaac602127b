"""What any recogniser's scores come to: `frame` as they are, `online` and `offline` through the workflow."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.workflow import Workflow
from processing_surgant.forecast_answers import forecast_range, forecast_value
from processing_surgant.procedure import Procedure
from surgant.evaluation.exam import Exam, Replies, Said
from surgant.inference.workflows import decode_timelines, scores_from_timelines


class Recognition(NamedTuple):
    """A recogniser's scores on one case, by track, at its own sample times."""

    times: NDArray
    scores: Mapping[str, NDArray]


def latest(times: NDArray, exam: Exam, task: str) -> NDArray[np.intp]:
    """Return, for each question of a task, the number of the last of `times` that is not after it."""
    return np.searchsorted(times, exam.asked[task].samples / exam.fps + 1e-9, "right") - 1


def frame_replies(exam: Exam, recognition: Recognition, *, is_ranked: bool) -> Replies:
    """Take each sample's best label. Hard labels rank nothing below it, so they get no top-k."""
    replies = {}
    for track in exam.asked.keys() & recognition.scores.keys():
        scores = recognition.scores[track][latest(recognition.times, exam, track)]
        replies[track] = Said(exam.recognised(track, scores), scores=scores if is_ranked else None)
    return replies


def online_replies(exam: Exam, recognition: Recognition, workflow: Workflow) -> Replies:
    """Answer from the forecast at each moment, which has seen nothing later."""
    forecasts = workflow.forecasts(*recognition)
    replies = {}
    for task in exam.asked.keys() & exam.questions.keys():
        question = exam.questions[task]
        if not question.wordings or (question.about == "current" and task not in _tracks(recognition)):
            continue
        then = [forecasts[sample] for sample in latest(recognition.times, exam, task)]
        ranges = None
        if question.kind == "minutes":
            ranges = np.array([forecast_range(question, forecast) or (np.nan,) * 2 for forecast in then])
        replies[task] = Said([forecast_value(question, forecast) for forecast in then], ranges=ranges)
    return replies


def offline_replies(
    exam: Exam, recognition: Recognition, workflow: Workflow, procedure: Procedure, duration: float
) -> Replies:
    """Read the labels off the finished case's timeline. It forecasts nothing, since it knows the end."""
    timelines = decode_timelines(workflow, *recognition, duration)
    timelines = {track: timelines[track] for track in timelines.keys() & _tracks(recognition)}
    decoded = scores_from_timelines(procedure, timelines, recognition.times)
    return frame_replies(exam, Recognition(recognition.times, decoded), is_ranked=False)


def _tracks(recognition: Recognition) -> set[str]:
    """Return the tracks that the recogniser has anything to say about: a step tells its phase."""
    return {*recognition.scores, *(["phase"] if "step" in recognition.scores else [])}
