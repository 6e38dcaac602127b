import json

import numpy as np
import pytest

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_calibration import Example
from tests.workflow.operations import NESTED, PHASES, nested_case, numbers, phase_case, segments, watched

ABC = {"phase": ("a", "b", "c")}


def order(workflow, case, labels, track="phase"):
    times, scores = watched(case, labels)
    return [span.label for span in workflow.timeline(times, scores, len(times))[track]]


def last(workflow, case, labels):
    return workflow.forecasts(*watched(case, labels), at=[-1])[0]


def test_one_case_is_enough_and_claims_no_certainty():
    workflow = Workflow.fit(ABC, [{"phase": segments(("a", 100), ("b", 400), ("c", 100))}])
    forecast = last(workflow, {"phase": segments(("a", 20))}, ABC)
    assert forecast.next["phase"].value == "b" and forecast.next["phase"].probability < 0.95
    assert forecast.remaining_phases.value == ("b", "c")
    assert forecast.surgery_left.low < 580 / 1.5 and forecast.surgery_left.high > 580 * 1.5


def test_a_label_never_seen_can_be_recognised():
    workflow = Workflow.fit(ABC, [{"phase": segments(("a", 100), ("c", 100))}] * 3)
    case = {"phase": segments(("a", 100), ("b", 100), ("c", 100))}
    assert order(workflow, case, ABC) == ["a", "b", "c"]
    assert last(workflow, {"phase": case["phase"][:2]}, ABC).current["phase"].value == "b"
    assert "b" not in workflow.usual["phase"]


@pytest.mark.parametrize(
    ("phases", "track", "unseen", "expected"), [("xy", "step", "ac", "xy"), ("xyz", "phase", "xz", "xz")]
)
def test_a_step_or_phase_never_seen_finds_its_place(phases, track, unseen, expected):
    labels = {"phase": tuple(phases), "step": ("a", "b", "c")}
    case = {"phase": segments(("x", 100), ("y", 100)), "step": segments(("a", 100), ("b", 100))}
    workflow = Workflow.fit(labels, [case], phase_of={"a": "x", "b": "y", "c": "y"})
    new = {track: segments(*((name, 100) for name in unseen))}
    assert order(workflow, new, {track: labels[track]}) == list(expected)


def test_an_interruption_resumes_where_the_operation_had_got_to():
    labels = {"step": ("a", "b", "c", "bleeding")}
    steps = [("a", 100), ("b", 100), ("c", 100)]
    cases = [segments(*steps[:place], ("bleeding", 50), *steps[place:]) for place in range(4)]
    workflow = Workflow.fit(labels, [{"step": case} for case in cases] * 2)
    before, after = (last(workflow, {"step": cases[place][: place + 1]}, labels) for place in (1, 2))
    assert (before.next["step"].value, after.next["step"].value) == ("b", "c")
    assert after.surgery_left.median < before.surgery_left.median - 50


def test_a_detour_that_most_cases_make_once_is_expected_once():
    straight = [("a", 100), ("b", 100), ("c", 100)]
    detour = straight[:2] + straight
    workflow = Workflow.fit(ABC, [{"phase": segments(*visits)} for visits in [detour] * 7 + [straight] * 3])
    before = last(workflow, {"phase": segments(("a", 50))}, ABC).remaining_phases
    assert before.value == ("b", "a", "c") and before.probability == pytest.approx(0.7, abs=0.06)
    assert last(workflow, {"phase": segments(*detour[:4])}, ABC).remaining_phases.value == ("c",)


def test_among_similarly_likely_instrument_sets_a_typical_one_is_named():
    used = ["x", "pqr", "pqs", "prs", "qrs"] * 20 + ["x"] * 5
    visits = segments(("a", 100), ("b", 100))
    cases = [{"phase": visits, "instrument": [(110, 120, name) for name in names]} for names in used]
    workflow = Workflow.fit(ABC, cases, overlapping={"instrument": tuple("pqrsx")})
    needed = last(workflow, {"phase": segments(("a", 50))}, ABC).next_instruments
    assert len(needed.value) == 3 and needed.probability == pytest.approx(20 / 105, abs=0.02)


def test_a_gap_belongs_to_the_label_before_it():
    workflow = Workflow.fit(
        ABC, [{"phase": [(10, 50, "a"), (60, 90, "a"), (110, 150, "b"), (150, 150, "c")]}]
    )
    assert {name: usual.median for name, usual in workflow.usual["phase"].items()} == {"a": 100, "b": 40}
    assert workflow.usual["phase"]["a"].visits == 1


def test_usual_durations_are_totals_over_the_cases_that_have_the_label():
    cases = [segments(("a", 10), ("b", 5), ("a", 10)), segments(("a", 40)), segments(("a", 90))]
    workflow = Workflow.fit(ABC, [{"phase": case} for case in cases])
    assert workflow.usual["phase"]["a"] == pytest.approx((1, 3, 40, 24, 80, 1))
    assert workflow.usual["phase"]["b"][:3] == pytest.approx((1 / 3, 1, 5))
    assert workflow.usual_surgery[1:3] == (3, 40)


def test_tracks_that_only_some_cases_have_are_learnt_apart(rng):
    cases = [
        nested_case(rng),
        {"phase": nested_case(rng)["phase"], "view": segments(("wide", 50), ("near", 500))},
    ]
    workflow = Workflow.fit({**NESTED, "view": ("wide", "near"), "unused": ("x",)}, cases)
    assert workflow.tracks == ("phase", "step", "view")
    assert workflow.usual["phase"]["in"].cases == 2
    for forecast in workflow.forecasts(*watched(cases[0], NESTED)):
        assert forecast.seen == {"phase", "step"}
        assert np.all(
            np.diff([forecast.left["step"], forecast.left["phase"], forecast.surgery_left], axis=0) >= 0
        )
        assert np.all(np.less_equal(forecast.left["view"], forecast.surgery_left))


def test_a_track_of_one_label_still_counts_down():
    labels = {"phase": ("all",)}
    workflow = Workflow.fit(labels, [{"phase": [(0, 600, "all")]}])
    early, late = workflow.forecasts(*watched({"phase": [(0, 400, "all")]}, labels), at=[0, -1])
    assert late.next["phase"].value is None and late.remaining_phases.value == ()
    assert 400 < early.surgery_left.median < 800 and late.surgery_left.median < early.surgery_left.median


def test_no_labels_is_refused():
    with pytest.raises(ValueError, match="at least one case"):
        Workflow.fit(ABC, [{"phase": []}])


def test_json_with_sorted_keys_gives_the_same_model(rng):
    cases = [nested_case(rng) | {"instrument": [(0, 90, "hook")]} for _ in range(3)]
    labels = dict(reversed(NESTED.items()))
    times, scores = watched(cases[0], NESTED, fps=0.25, wrong=0.3)
    workflow = Workflow.fit(labels, cases, overlapping={"instrument": ("hook", "clip")})
    workflow = workflow.calibrated([Example(times, scores, cases[0])])
    loaded = Workflow.from_dict(json.loads(json.dumps(workflow.to_dict(), sort_keys=True, allow_nan=False)))
    assert loaded.to_dict() == workflow.to_dict() and loaded.tracks == ("phase", "step")
    assert loaded.timeline(times, scores, 2000) == workflow.timeline(times, scores, 2000)
    ours, theirs = (model.forecasts(times, scores, at=[5])[0] for model in (workflow, loaded))
    assert np.array_equal(numbers(ours), numbers(theirs))
    assert ours.next_instruments.ranked() == theirs.next_instruments.ranked()


def test_what_is_published_does_not_grow_with_the_cases_or_hold_their_times(rng):
    cases = [phase_case(rng) for _ in range(100)]
    cases[0]["phase"] = [(start + 0.123, end + 0.123, name) for start, end, name in cases[0]["phase"]]
    few, many = (json.dumps(Workflow.fit(PHASES, cases[:count]).to_dict()) for count in (10, 100))
    assert few.count(",") == many.count(",")
    assert not any(str(end) in few for _, end, _ in cases[0]["phase"])


def test_a_later_format_is_refused(phases):
    with pytest.raises(ValueError, match="Upgrade"):
        Workflow.from_dict(phases.to_dict() | {"format_version": 3})
