"""An analysis's forecasts as the page shows them beside the video."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, format_minutes, planning_track, questions_for
from surgant.analysis.content import COVERAGE, SOON_MINUTES, Forecasts, TaskForecasts
from surgant.report.phrases import listed

MOST_FORECASTS = 3600  # a longer video's are spread evenly, which bounds the page's size
MOST_COMING = 3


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
            answers[heading] = _changes(shown)
    if outlooks := forecasts.outlooks:
        moments = list(enumerate(round(time, 3) for time in outlooks.times))
        ending = (ShownAnswer(time, _percent(outlooks.ends_soon[n])) for n, time in moments)
        answers[f"chance of ending within {SOON_MINUTES} min"] = _changes(ending)
        for track in filter(outlooks.until.__contains__, (str(planning_track(procedure)), INSTRUMENT)):
            coming = (ShownAnswer(time, *_coming(outlooks.until[track], n)) for n, time in moments)
            answers[f"soonest {track} to come"] = _changes(coming)
    left = forecasts.tasks["surgery_left"]
    seconds = (60 * np.array([left.low, left.values, left.high], float)).round().astype(int).T.tolist()
    return ForecastPanel(answers, [CurvePoint(time, *seconds[sample]) for sample, time in times.items()])


def _changes(shown: Iterable[ShownAnswer]) -> list[ShownAnswer]:
    return [next(same) for _, same in groupby(shown, lambda each: each[1:])]


def _coming(labels: Mapping[str, TaskForecasts], moment: int) -> tuple[str, str]:
    """Name the soonest label that is more likely to come than not, then the next few."""
    rows: dict[str, list[Any]] = {
        label: [column and column[moment] for column in each] for label, each in labels.items()
    }
    coming = sorted((row, label) for label, row in rows.items() if row[0] and row[1] >= 0.5)
    if not coming:
        return "none expected", ""
    ((minutes, chance, low, high), label), *later = coming[:MOST_COMING]
    note = f"{COVERAGE:.0%} range {format_minutes(low)} to {format_minutes(high)}; {_percent(chance)} likely"
    then = listed(f"{name} in {format_minutes(row[0])}" for row, name in later) if later else ""
    return f"{label} in {format_minutes(minutes)} min", note + (then and f". Then {then}")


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
    return text, "" if probability is None else _percent(probability)


def _percent(chance: float) -> str:
    return f"{min(max(chance, 0.01), 0.99):.0%}"
