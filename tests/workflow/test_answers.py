import json

import numpy as np
import pytest

from processing_surgant.forecast_answers import forecast_answer, forecast_range, forecast_value
from processing_surgant.procedure import Procedure
from processing_surgant.questions import CANNOT_TELL, questions_for
from surgant.data.case import Case
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import (
    calibrate_workflow,
    decode_timelines,
    fit_workflow,
    scores_from_timelines,
)
from tests.workflow.operations import segments

LABELS = {
    "phase": ["In", "Out"],
    "step": ["drill", "cut", "seal"],
    "instrument": ["burr", "knife", "suction"],
}
PROCEDURE = Procedure.from_dict({"tracks": {track: {"labels": names} for track, names in LABELS.items()}})
QUESTIONS = questions_for(PROCEDURE)
SEGMENTS = {
    "phase": segments(("In", 900), ("Out", 300)),
    "step": segments(("drill", 300), ("cut", 600), ("seal", 300)),
    "instrument": [(0, 280, "burr"), (320, 800, "knife"), (500, 520, "suction")],
}
CASE = Case("patient 17", {track: Timeline(Segment(*s) for s in found) for track, found in SEGMENTS.items()})
TIMES = np.arange(0, 1200, 4.0)


@pytest.fixture(scope="module")
def workflow():
    return fit_workflow(PROCEDURE, [CASE] * 20)


def forecast_at(workflow, time, tracks=LABELS):
    scores = scores_from_timelines(PROCEDURE, {track: CASE.tracks[track] for track in tracks}, TIMES)
    return workflow.forecasts(TIMES, scores, at=[time // 4])[0]


@pytest.mark.parametrize("tracks", [LABELS, ["step"]])
@pytest.mark.parametrize(
    ("time", "expected"),
    [
        (100, ["In", "Out", ("Out",), "drill", "cut", ("burr",), ("knife", "suction")]),
        (1100, ["Out", "end of phase", (), "seal", "end of step", (), ()]),
    ],
)
def test_each_question_gets_its_part_of_the_forecast(workflow, time, tracks, expected):
    forecast = forecast_at(workflow, time, tracks)
    values = {task: forecast_value(question, forecast) for task, question in QUESTIONS.items()}
    minutes = [values.pop(f"{name}_left") for name in ("step", "phase", "surgery")]
    assert list(values.values()) == expected
    assert minutes == pytest.approx(
        [left.median / 60 for left in (forecast.left["step"], forecast.left["phase"], forecast.surgery_left)],
        abs=1e-3,
    )


@pytest.mark.parametrize("time", [100, 1100])
def test_an_answer_is_the_template_and_then_how_sure_it_is(workflow, time):
    forecast = forecast_at(workflow, time)
    for question in QUESTIONS.values():
        answer = forecast_answer(question, forecast)
        fields = json.loads(json.dumps(answer.to_dict(), allow_nan=False))
        assert fields["text"].startswith(f"{fields['answer']} (") and "%" in answer.detail
        assert "100%" not in answer.text
        if question.kind == "minutes":
            assert question.parse(answer.sentence) == pytest.approx(answer.value, abs=0.5)
            assert fields["range"] == list(forecast_range(question, forecast))
            assert fields["range"][0] < fields["value"] < fields["range"][1]
        else:
            assert question.parse(answer.sentence) == answer.value
            assert list(fields["probabilities"].values()) == sorted(
                answer.probabilities.values(), reverse=True
            )


def test_a_doubtful_answer_names_the_alternative(workflow):
    forecast = workflow.tracker(from_start=False).update(0, {"step": np.log([0.3, 0.2, 1e-9])})
    answer = forecast_answer(QUESTIONS["step"], forecast)
    (best, chance), (other, other_chance) = list(answer.probabilities.items())[:2]
    assert (
        answer.text
        == f"The current step is {best} ({chance:.0%} likely; otherwise {other} {other_chance:.0%})"
    )


def test_without_evidence_only_the_present_is_declined(workflow):
    forecast = workflow.tracker().update(200, None)
    answers = {task: forecast_answer(question, forecast) for task, question in QUESTIONS.items()}
    declined = {task for task, answer in answers.items() if answer.value is None}
    assert declined == {"phase", "step", "instrument"}
    assert {answers[task].text for task in declined} == {CANNOT_TELL}


def test_instruments_in_view_come_from_their_own_scores_first(workflow):
    assert forecast_at(workflow, 508).instruments.value == ("knife", "suction")
    assert forecast_at(workflow, 508, ["step"]).instruments.value == ("knife",)


def test_what_no_case_taught_is_declined():
    workflow = fit_workflow(PROCEDURE, [Case("a", {"phase": CASE.tracks["phase"]})])
    forecast = forecast_at(workflow, 100)
    answered = {
        task for task, question in QUESTIONS.items() if forecast_value(question, forecast) is not None
    }
    assert answered == {"phase", "next_phase", "remaining_phases", "phase_left", "surgery_left"}
    assert fit_workflow(PROCEDURE, [Case("a", {"instrument": CASE.tracks["instrument"]})]) is None


def test_timelines_survive_the_round_trip_through_scores(workflow):
    scores = scores_from_timelines(PROCEDURE, CASE.tracks, TIMES)
    tuned = calibrate_workflow(workflow, [(CASE, TIMES, scores)])
    found = decode_timelines(tuned, TIMES, scores, 1200)
    assert {track: [segment[:3] for segment in timeline] for track, timeline in found.items()} == SEGMENTS
    assert CASE.name not in json.dumps(tuned.to_dict())


def test_unlabelled_time_is_cannot_tell():
    scores = scores_from_timelines(PROCEDURE, {"phase": Timeline([Segment(1, 2, "Out")])}, [0, 1, 2])["phase"]
    assert np.isnan(scores).all(1).tolist() == [True, False, True] and scores[1].argmax() == 1
