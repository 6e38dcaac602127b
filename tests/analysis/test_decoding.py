import numpy as np
import pytest

from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.questions import questions_for
from surgant.analysis import load_analysis, save_analysis
from surgant.analysis.decoding import CaseScores, analyse
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import scores_from_timelines
from surgant.report import forecast_panel
from tests.report.examples import PROCEDURE, spans, timeline_of, workflow_of

TIMES = np.arange(40.0)
WORKFLOW = workflow_of()


def analysis_from(scores, duration=40):
    scored = CaseScores(TIMES, scores)
    return analyse(PROCEDURE, WORKFLOW, scored, scored, duration=duration, fps=1)


def panel_from(scores):
    return forecast_panel.forecast_panel(PROCEDURE, analysis_from(scores).forecasts)


@pytest.fixture
def scores():
    phases = timeline_of(("access", 10), ("repair", 20), ("closure", 10))
    return scores_from_timelines(
        PROCEDURE, {"phase": phases, "instrument": Timeline([Segment(0, 40, "hook")])}, TIMES
    )


def test_rows_of_nan_become_gaps(scores):
    for rows in scores.values():
        rows[[0, 15, 16, 39]] = np.nan
    analysis = analysis_from(scores, 39.5)
    assert spans(analysis.bridged["phase"]) == [(0, 1, "access"), (15, 17, "repair"), (39, 39.5, "closure")]
    timelines = analysis.timelines
    assert spans(timelines["phase"]) == [
        (1, 10, "access"),
        (10, 15, "repair"),
        (17, 30, "repair"),
        (30, 39, "closure"),
    ]
    assert all(segment.confidence > 0.6 for segment in timelines["phase"])
    assert not timelines["instrument"].presence([0, 15, 16, 39], ["hook"]).any()
    assert timelines["instrument"].presence([5, 25], ["hook"]).all()


def test_a_decoded_analysis_loads_as_it_was_saved(scores, tmp_path):
    scores["phase"][15] = np.nan
    save_analysis(analysis := analysis_from(scores, 119 / 3), tmp_path / "a.json")
    assert load_analysis(tmp_path / "a.json") == analysis


def test_nothing_is_predicted_without_evidence():
    timelines = analysis_from({"phase": np.full((40, 3), np.nan)}).timelines
    assert timelines == {"phase": Timeline()}


def test_the_panel_is_what_ask_answers(scores):
    scores["phase"][20] = np.nan
    panel = panel_from(scores)

    def shown(heading, time):
        return [each for each in panel.answers[heading] if each.time <= time][-1].answer

    for time in (0, 7, 19, 33):
        cut = {track: rows[: time + 1] for track, rows in scores.items()}
        forecast = WORKFLOW.forecasts(TIMES[: time + 1], cut)[-1]
        answers = {task: forecast_answer(each, forecast) for task, each in questions_for(PROCEDURE).items()}
        assert shown("next phase", time) == answers["next_phase"].value
        assert shown("time left in the operation", time) in answers["surgery_left"].sentence
        assert panel.time_left[time].median == round(forecast.surgery_left.median)
    assert (shown("phase now", 20), shown("phase now", 21)) == ("cannot tell", "repair")
    assert shown("instruments next", 7) == "clip"


def test_a_long_videos_forecasts_are_thinned(scores, monkeypatch):
    whole = panel_from(scores)
    monkeypatch.setattr(forecast_panel, "MOST_FORECASTS", 10)
    assert panel_from(scores).time_left == whole.time_left[::4]
