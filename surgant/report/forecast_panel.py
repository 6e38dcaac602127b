"""An analysis's forecasts as the page shows them beside the video."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, format_minutes, planning_track, questions_for
from surgant.analysis.content import COVERAGE, Forecasts, TaskForecasts
from surgant.report.phrases import listed

MOST_FORECASTS = 3600  # a longer video's are spread evenly, which bounds the page's size


class ShownAnswer(NamedTuple):
    """An answer that the page shows from `time` on."""

    time: float
    answer: str
    note: str = ""  # its probability or range


class CurvePoint(NamedTuple):
    """The seconds that the model expected the operation to go on for, at `time`."""

    time: float
    low: float
    median: float
    high: float


class ForecastPanel(NamedTuple):
    """The answers, by the heading that they are shown under, and the curve of the time left."""

    answers: Mapping[str, Sequence[ShownAnswer]]
    time_left: Sequence[CurvePoint]


def forecast_panel(procedure: Procedure, forecasts: Forecasts) -> ForecastPanel:
    """Word the forecasts, keeping an answer only where its text changes."""
    step = math.ceil(len(forecasts.times) / MOST_FORECASTS)
    times = {sample: round(forecasts.times[sample], 3) for sample in range(0, len(forecasts.times), step)}
    questions, answers = questions_for(procedure), {}
    for task, heading in _headings(procedure).items():
        if columns := forecasts.tasks.get(task):
            shown = (ShownAnswer(time, *_words(questions[task], columns, n)) for n, time in times.items())
            answers[heading] = [next(same) for _, same in groupby(shown, lambda each: each[1:])]
    left = forecasts.tasks["surgery_left"]
    seconds = (60 * np.array([left.low, left.values, left.high], float)).round().astype(int).T.tolist()
    return ForecastPanel(answers, [CurvePoint(time, *seconds[sample]) for sample, time in times.items()])


def _headings(procedure: Procedure) -> dict[str, str]:
    planning = planning_track(procedure)
    headings = {"surgery_left": "time left in the operation", str(planning): f"{planning} now"}
    for track in dict.fromkeys((planning, procedure.exclusive_tracks[0])):
        headings |= {f"{track}_left": f"left in this {track}", f"next_{track}": f"next {track}"}
    return headings | {INSTRUMENT: "instruments now", f"next_{INSTRUMENT}": "instruments next"}


def _words(question: Question, columns: TaskForecasts, sample: int) -> tuple[str, str]:
    row: list[Any] = [column[sample] if column else None for column in columns]
    value, probability, low, high = row
    if value is None:
        return "cannot tell", ""
    several = isinstance(value, tuple) and value
    text = listed(several) if several else question.slot(question.answer(value)) or ""
    if low is not None and high is not None:
        return f"{text} min", f"{COVERAGE:.0%} range {format_minutes(low)} to {format_minutes(high)}"
    return text, "" if probability is None else f"{min(probability, 0.99):.0%}"
