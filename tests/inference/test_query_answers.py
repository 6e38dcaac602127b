from itertools import accumulate

import numpy as np
import pytest

from processing_surgant.procedure import Procedure
from processing_surgant.questions import CANNOT_TELL
from surgant.data.case import Case
from surgant.data.timeline import Segment, Timeline
from surgant.inference.query_answers import CaseSoFar
from surgant.inference.workflows import fit_workflow, scores_from_timelines
from surgant.questions.queries import ELAPSED, PACE, about_label, ends_within, history
from surgant.questions.query_truths import query_truths

PHASES = ("open", "cut", "close")
PROCEDURE = Procedure.from_dict(
    {"tracks": {"phase": {"labels": list(PHASES)}, "instrument": {"labels": ["knife", "needle"]}}}
)
PHASE, INSTRUMENT = PROCEDURE.tracks.values()


def operation(*minutes):
    _, cut, close, end = bounds = [0, *accumulate(60 * each for each in minutes)]
    uses = [
        Segment(cut, cut + 60, "knife"),
        Segment(close - 60, close, "knife"),
        Segment(close, end, "needle"),
    ]
    return Case(
        "case", {"phase": Timeline(map(Segment, bounds, bounds[1:], PHASES)), "instrument": Timeline(uses)}
    )


CASE = operation(4, 8, 2)
WORKFLOW = fit_workflow(PROCEDURE, [operation(4 + n % 3 - 1, 8 + n % 5 - 2, 2) for n in range(15)])


def at(now, case=CASE, first=0, from_start=True, edit=lambda scores: scores):
    times = np.arange(first, now + 1, 2.0)
    scores = edit(scores_from_timelines(PROCEDURE, case.tracks, times))
    (forecast,) = WORKFLOW.forecasts(times, scores, at=[-1], from_start=from_start)
    return CaseSoFar(WORKFLOW, forecast, times, lambda: scores, from_start)


def test_the_truths_at_one_moment():
    truths = [each for each in query_truths(CASE, PROCEDURE, 1, usual_length=600) if each.time == 294]
    found = {(q.task, q.label or q.minutes or (q.track and q.track.name)): value for *_, q, value in truths}
    assert found == {
        ("elapsed", None): 4.9,
        ("pace", None): "slower",
        ("history", "phase"): ("open", "cut"),
        ("history", "instrument"): ("knife",),
        **{("happened", label): "yes" for label in ("open", "cut", "knife")},
        **{("happened", label): "no" for label in ("close", "needle")},
        **{("started", label): minutes for label, minutes in {"open": 0, "cut": 4, "knife": 4}.items()},
        **{
            ("time_spent", label): minutes for label, minutes in {"open": 4, "cut": 0.9, "knife": 0.9}.items()
        },
        **{("time_until", label): 7.1 for label in ("close", "needle")},
        **{("ends_within", minutes): 100 * (minutes > 5) for minutes in (5, 10, 20, 30, 60)},
    }
    for *_, query, value in truths:
        assert query.parse(query.answer(value)) == value


def test_a_perfect_recogniser_gives_the_true_past():
    truths = [each for each in query_truths(CASE, PROCEDURE, 0.5, None) if each.query.about == "past"]
    moments = {time: at(time) for time in {each.time for each in truths}}
    for _, time, query, value in truths:
        said = moments[time].answer(query).value
        assert said == (pytest.approx(value, abs=0.1) if query.kind == "minutes" else value)


def test_the_timeline_so_far_does_not_hurry_to_the_last_phase():
    def doubtful_for_two_minutes(scores):
        scores["phase"][-60:] = np.nan
        scores["phase"][-1] = np.log([0.1, 0.45, 0.45])
        return scores

    assert at(540, edit=doubtful_for_two_minutes).answer(history(PHASE)).value == ("open", "cut")


def test_the_wait_for_a_label_that_is_to_come_is_there_or_is_over():
    closing, cutting, opening = (
        at(300).answer(about_label("time_until", PHASE, name)) for name in PHASES[::-1]
    )
    assert closing.range[0] < 7 < closing.range[1] and closing.probability > 0.9
    assert (cutting.value, opening.value) == (0, None)
    assert "do not expect the open phase" in opening.text


def test_what_has_not_come_has_no_start_and_no_time():
    started, spent = (
        at(300).answer(about_label(task, INSTRUMENT, "needle")) for task in ("started", "time_spent")
    )
    assert (started.value, spent.value) == (None, 0)
    assert "has not shown the needle" in started.text


def test_the_chance_of_ending_grows_with_the_time_allowed():
    chances = [at(300).answer(ends_within(minutes)).value for minutes in (1, 9, 60)]
    assert chances[0] < 5 and 25 < chances[1] < 75 and chances[2] > 95


@pytest.mark.parametrize(
    ("minutes", "pace"), [((2, 4, 2), "faster"), ((4, 8, 2), "usual"), ((8, 16, 2), "slower")]
)
def test_the_pace_is_against_the_training_cases(minutes, pace):
    assert at(60 * sum(minutes[:2]) + 30, operation(*minutes)).answer(PACE).value == pace


@pytest.mark.parametrize(
    "moment",
    [
        {"first": 280, "from_start": False},
        {"first": 280},
        {"edit": lambda scores: {track: rows * np.nan for track, rows in scores.items()}},
        {"edit": lambda scores: {"instrument": scores["instrument"]}},
    ],
    ids=["a bare clip", "the last frames only", "no surgery in view", "a track that is not recognised"],
)
def test_a_past_that_was_not_seen_is_not_told(moment):
    queries = [
        history(PHASE),
        *(about_label(task, PHASE, "open") for task in ("happened", "started", "time_spent")),
    ]
    assert {at(300, **moment).answer(query).text for query in queries} == {CANNOT_TELL}


def test_a_bare_clip_tells_what_it_shows_but_not_the_time():
    clip = at(300, first=280, from_start=False)
    assert clip.answer(about_label("happened", PHASE, "cut")).value == "yes"
    assert clip.answer(ELAPSED).text == clip.answer(PACE).text == CANNOT_TELL
