import numpy as np
import pytest

from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.questions import questions_for
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import scores_from_timelines
from surgant.report import predictions
from surgant.report.predictions import predicted_outlook, predicted_timelines
from tests.report.examples import PROCEDURE, spans, timeline_of, workflow_of

TIMES = np.arange(40.0)
WORKFLOW = workflow_of()


@pytest.fixture
def scores():
    phases = timeline_of(("access", 10), ("repair", 20), ("closure", 10))
    return scores_from_timelines(
        PROCEDURE, {"phase": phases, "instrument": Timeline([Segment(0, 40, "hook")])}, TIMES
    )


def test_rows_of_nan_become_gaps(scores):
    for rows in scores.values():
        rows[[0, 15, 16, 39]] = np.nan
    timelines = predicted_timelines(WORKFLOW, TIMES, scores, 39.5)
    assert spans(timelines["phase"]) == [
        (1, 10, "access"),
        (10, 15, "repair"),
        (17, 30, "repair"),
        (30, 39, "closure"),
    ]
    assert all(segment.confidence > 0.6 for segment in timelines["phase"])
    assert not timelines["instrument"].presence([0, 15, 16, 39], ["hook"]).any()
    assert timelines["instrument"].presence([5, 25], ["hook"]).all()


def test_nothing_is_predicted_without_evidence():
    timelines = predicted_timelines(WORKFLOW, TIMES, {"phase": np.full((40, 3), np.nan)}, 40)
    assert timelines == {"phase": Timeline()}


def test_the_outlook_is_what_ask_answers(scores):
    scores["phase"][20] = np.nan
    outlook = predicted_outlook(PROCEDURE, WORKFLOW, TIMES, scores)

    def said(heading, time):
        return [each for each in outlook.answers[heading] if each.time <= time][-1].answer

    for time in (0, 7, 19, 33):
        cut = {track: rows[: time + 1] for track, rows in scores.items()}
        forecast = WORKFLOW.forecasts(TIMES[: time + 1], cut)[-1]
        answers = {task: forecast_answer(each, forecast) for task, each in questions_for(PROCEDURE).items()}
        assert said("next phase", time) == answers["next_phase"].value
        assert said("time left in the operation", time) in answers["surgery_left"].sentence
        assert outlook.time_left[time].median == round(forecast.surgery_left.median)
    assert (said("phase now", 20), said("phase now", 21)) == ("cannot tell", "repair")
    assert said("instruments next", 7) == "clip"


def test_a_long_videos_forecasts_are_thinned(scores, monkeypatch):
    whole = predicted_outlook(PROCEDURE, WORKFLOW, TIMES, scores)
    monkeypatch.setattr(predictions, "MOST_FORECASTS", 10)
    assert predicted_outlook(PROCEDURE, WORKFLOW, TIMES, scores).time_left == whole.time_left[::4]
