"""From a recogniser's scores to the timelines and the forecasts that a report shows."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.forecast import Forecast
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_evidence import Scores, has_evidence
from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, format_minutes, planning_track, questions_for
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import decode_timelines
from surgant.report.content import COVERAGE, CurvePoint, Outlook, Said
from surgant.report.phrases import listed

MOST_FORECASTS = 3600  # a longer video's are spread evenly, which bounds the page's size


def predicted_timelines(
    workflow: Workflow, times: NDArray, scores: Scores, duration: float
) -> dict[str, Timeline]:
    """Return a timeline for each track that has scores, with a gap wherever they say "cannot tell"."""
    timelines = {}
    for track, timeline in decode_timelines(workflow, times, scores, duration).items():
        if track in scores:
            known = Timeline.from_presence(times, has_evidence(scores[track])[:, None], [track], duration)
            timelines[track] = Timeline(_within(timeline, known))
    return timelines


def _within(timeline: Timeline, known: Timeline) -> Iterator[Segment]:
    starts, ends = np.array([each.start for each in known]), np.array([each.end for each in known])
    for segment in timeline:
        first, stop = np.searchsorted(ends, segment.start, "right"), np.searchsorted(starts, segment.end)
        for each in known.segments[first:stop]:
            yield segment._replace(start=max(segment.start, each.start), end=min(segment.end, each.end))


def predicted_outlook(procedure: Procedure, workflow: Workflow, times: NDArray, scores: Scores) -> Outlook:
    """Return what `surgant ask` answers as the video plays, from scores that never look ahead."""
    samples = np.arange(0, len(times), math.ceil(len(times) / MOST_FORECASTS))
    forecasts = workflow.forecasts(times, scores, at=samples)
    questions, answers = questions_for(procedure), {}
    for task, heading in _headings(procedure).items():
        if task in questions:
            said = [_said(questions[task], forecast) for forecast in forecasts]
            answers[heading] = [next(same) for _, same in groupby(said, lambda each: each[1:])]
    left = [(round(forecast.time, 3), forecast.surgery_left) for forecast in forecasts]
    curve = [CurvePoint(time, round(each.low), round(each.median), round(each.high)) for time, each in left]
    return Outlook(answers, curve)


def _headings(procedure: Procedure) -> dict[str, str]:
    planning = planning_track(procedure)
    headings = {"surgery_left": "time left in the operation", str(planning): f"{planning} now"}
    for track in dict.fromkeys((planning, procedure.exclusive_tracks[0])):
        headings |= {f"{track}_left": f"left in this {track}", f"next_{track}": f"next {track}"}
    return headings | {INSTRUMENT: "instruments now", f"next_{INSTRUMENT}": "instruments next"}


def _said(question: Question, forecast: Forecast) -> Said:
    answer, time = forecast_answer(question, forecast), round(forecast.time, 3)
    if answer.value is None:
        return Said(time, "cannot tell")
    several = isinstance(answer.value, tuple) and answer.value
    text = listed(several) if several else question.slot(answer.sentence) or ""
    if answer.range:
        low, high = map(format_minutes, answer.range)
        return Said(time, f"{text} min", f"{COVERAGE:.0%} range {low} to {high}")
    # The chance that a whole set is exactly right says little about any one instrument.
    chance = answer.probability if question.kind == "label" else None
    return Said(time, text, "" if chance is None else f"{min(chance, 0.99):.0%}")
