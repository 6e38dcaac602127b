"""From a recogniser's scores, through the workflow model, to an analysis."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.forecast import Forecast
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_evidence import has_evidence
from processing_surgant.forecast_answers import forecast_answer, forecast_range, forecast_value
from processing_surgant.procedure import Procedure
from processing_surgant.questions import Question, questions_for
from surgant.analysis.content import SOON_MINUTES, Analysis, Forecasts, Outlooks, TaskForecasts
from surgant.analysis.stretches import rounded, to_timeline
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import decode_timelines

MOST_OUTLOOKS = 240  # of a case, spread evenly: each has four numbers for every label


class CaseScores(NamedTuple):
    """A recogniser's scores on one case, by track, at its own sample times."""

    times: NDArray
    scores: Mapping[str, NDArray]


def analyse(
    procedure: Procedure,
    workflow: Workflow,
    online: CaseScores,
    offline: CaseScores,
    *,
    duration: float,
    fps: float,
) -> Analysis:
    """Forecast from scores that never look ahead, and decode the timelines from scores that may."""
    evidence, timelines, bridged = _evidence(offline), {}, {}
    for track, decoded in decode_timelines(workflow, *offline, duration).items():
        if track in evidence:
            can_tell = has_evidence(evidence[track])
            timelines[track] = _at_samples(decoded, offline.times, can_tell, duration)
            if in_gaps := _at_samples(decoded, offline.times, ~can_tell, duration):
                bridged[track] = in_gaps
    return Analysis(
        procedure,
        round(duration, 3),
        timelines,
        bridged,
        forecast_case(procedure, workflow, online),
        fps,
        workflow.usual,
        workflow.usual_surgery,
    )


def forecast_case(procedure: Procedure, workflow: Workflow, online: CaseScores) -> Forecasts:
    """Return what `surgant ask` answers at each sample."""
    forecasts = workflow.forecasts(*online)
    tasks = {task: _task_forecasts(each, forecasts) for task, each in questions_for(procedure).items()}
    stride = max(math.ceil(len(forecasts) / MOST_OUTLOOKS), 1)
    return Forecasts(online.times.tolist(), tasks, _outlooks(forecasts[::stride]) if forecasts else None)


def _outlooks(forecasts: Sequence[Forecast]) -> Outlooks:
    until: dict[str, dict[str, TaskForecasts]] = {}
    for track, labels in forecasts[0].until.items():
        table = (np.array([each.until_table(track)[:, 1:] for each in forecasts]) / (1, 60, 60, 60)).round(2)
        columns = np.where(np.isnan(table), np.array(None), table).transpose(1, 2, 0).tolist()
        until[track] = {
            label: TaskForecasts(minutes, chances, low, high)
            for label, (chances, minutes, low, high) in zip(labels, columns, strict=True)
        }
    ends = [round(each.ends_within(60 * SOON_MINUTES), 2) for each in forecasts]
    return Outlooks([each.time for each in forecasts], ends, until)


def _task_forecasts(question: Question, forecasts: Sequence[Forecast]) -> TaskForecasts:
    values = [forecast_value(question, forecast) for forecast in forecasts]
    if question.kind == "minutes":
        low, high = zip(*(forecast_range(question, each) or (None, None) for each in forecasts), strict=True)
        return TaskForecasts(values, low=list(low), high=list(high))
    if question.kind == "label":
        return TaskForecasts(values, [forecast_answer(question, each).probability for each in forecasts])
    return TaskForecasts(values)


def _evidence(scored: CaseScores) -> dict[str, NDArray]:
    """Return the scores behind each recognised track. A step's scores also tell its phase."""
    return {**({"phase": scored.scores["step"]} if "step" in scored.scores else {}), **scored.scores}


def _at_samples(timeline: Timeline, times: NDArray, chosen: NDArray, duration: float) -> Timeline:
    """Return the part of a timeline that the chosen samples cover, rounded as it is saved."""
    ranges = Timeline.from_presence(times, chosen[:, None], [""], duration)
    return to_timeline(rounded(_intersection(timeline, ranges), duration))


def _intersection(timeline: Timeline, ranges: Timeline) -> Iterator[Segment]:
    starts, ends = np.array([each.start for each in ranges]), np.array([each.end for each in ranges])
    for segment in timeline:
        first, stop = np.searchsorted(ends, segment.start, "right"), np.searchsorted(starts, segment.end)
        for each in ranges.segments[first:stop]:
            yield segment._replace(start=max(segment.start, each.start), end=min(segment.end, each.end))
