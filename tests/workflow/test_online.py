import pickle
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_surgant.workflow import Workflow
from tests.workflow.operations import (
    NESTED,
    PHASES,
    hard,
    ids_at,
    nested_case,
    numbers,
    phase_case,
    segments,
    watched,
)

NAMES = PHASES["phase"]
USUAL = {"phase": segments(*zip(NAMES, (60, 300, 120, 90, 60), strict=True))}


def any_input(seed, count):
    """Return uneven times, and scores of any sureness with stretches of "cannot tell"."""
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.choice([0, 0.2, 1, 4, 90], count, p=[0.05, 0.2, 0.5, 0.2, 0.05]))
    scores = {
        track: rng.normal(0, rng.choice([1, 50]), (count, len(names))) for track, names in NESTED.items()
    }
    for rows in scores.values():
        rows[rng.random(count) < 0.2] = np.nan
    return times, scores


def width(left):
    return left.high - left.low


@settings(max_examples=12)
@given(seed=st.integers(0, 999), cut=st.integers(1, 300), from_start=st.booleans())
def test_cutting_the_input_changes_nothing_up_to_the_cut(nested, seed, cut, from_start):
    times, scores = any_input(seed, 300)
    whole = nested.forecasts(times, scores, from_start=from_start)
    part = nested.forecasts(times[:cut], {t: rows[:cut] for t, rows in scores.items()}, from_start=from_start)
    assert np.array_equal(list(map(numbers, part)), list(map(numbers, whole[:cut])))


@settings(max_examples=12)
@given(seed=st.integers(0, 999))
def test_step_is_within_phase_and_phase_within_surgery(nested, seed):
    for forecast in nested.forecasts(*any_input(seed, 60)):
        left = np.array([forecast.left["step"], forecast.left["phase"], forecast.surgery_left])
        assert (np.diff(left, axis=0) >= 0).all()
        assert (np.diff(left[:, [1, 0, 2]]) >= 0).all() and left.min() >= 0
        for choice in (*forecast.current.values(), *forecast.next.values()):
            assert choice.probabilities.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("from_start", [True, False])
def test_the_batch_and_a_choice_of_samples_equal_the_tracker(nested, from_start):
    times, scores = any_input(0, 300)
    tracker = nested.tracker(from_start=from_start)
    live = [
        numbers(tracker.update(t, {k: rows[i] for k, rows in scores.items()})) for i, t in enumerate(times)
    ]
    assert np.array_equal(list(map(numbers, nested.forecasts(times, scores, from_start=from_start))), live)
    chosen = nested.forecasts(times, scores, at=[-1, 7, 7], from_start=from_start)
    assert np.array_equal(list(map(numbers, chosen)), [live[-1], live[7], live[7]])


def test_a_tracker_keeps_no_history(phases):
    tracker, sizes = phases.tracker(), []
    for first in (0, 50, 100):
        tracker.replay(np.arange(first, first + 50), {"phase": hard([0] * 50, NAMES)}, at=[])
        sizes.append(len(pickle.dumps(tracker)))
    assert sizes[1] == sizes[2]


def test_ranges_cover_about_four_moments_in_five_and_labels_beat_the_frames(phases, rng):
    covered, ours, frames = [], [], []
    for seed in range(40):
        case = phase_case(rng)
        times, scores = watched(case, PHASES, fps=0.25, wrong=0.3, seed=seed)
        truth, end = ids_at(case["phase"], NAMES, times), case["phase"][-1][1]
        forecasts = phases.forecasts(times, scores)
        covered += [f.surgery_left.low <= end - f.time <= f.surgery_left.high for f in forecasts]
        ours += [f.current["phase"].value == NAMES[label] for f, label in zip(forecasts, truth, strict=True)]
        frames += list(scores["phase"].argmax(1) == truth)
    assert 0.72 < np.mean(covered) < 0.93
    assert np.mean(ours) > np.mean(frames) + 0.05


def test_a_recogniser_that_wavers_between_two_labels_does_not_make_the_answer_waver(phases, rng):
    times, scores = watched(USUAL, PHASES)
    wavering = slice(320, 400)
    scores["phase"][wavering] = hard(rng.integers(1, 3, 80), NAMES)
    said = [forecast.current["phase"].value for forecast in phases.forecasts(times, scores)]
    assert [label for label, _ in groupby(said)] == list(NAMES)


def test_a_slow_operation_is_expected_to_stay_slow(phases):
    def left(pace):
        case = {"phase": segments(("open", 60 * pace), ("expose", 300 * pace), ("cut", 40))}
        return phases.forecasts(*watched(case, PHASES), at=[-1])[0].surgery_left.median

    assert left(3) > 1.25 * left(0.5)


def test_the_sampling_rate_hardly_matters(phases):
    slow, fast = (
        phases.forecasts(*watched(USUAL, PHASES, fps=fps), at=[int(400 * fps)])[0] for fps in (0.25, 5)
    )
    assert slow.surgery_left == pytest.approx(fast.surgery_left, rel=0.06)
    assert slow.current["phase"].probability == pytest.approx(fast.current["phase"].probability, abs=0.03)


def test_without_evidence_the_clock_runs_on_and_the_ranges_widen(phases):
    times, scores = watched(USUAL, PHASES)
    seeing = phases.forecasts(times, scores, at=[450])[0]
    scores["phase"][100:] = np.nan
    before, blind = phases.forecasts(times, scores, at=[99, 450])
    assert before.has_evidence and not blind.has_evidence
    assert blind.surgery_left.median < before.surgery_left.median - 100
    assert width(blind.surgery_left) > 1.3 * width(seeing.surgery_left)
    assert blind.current["phase"].probability < 0.6


def test_dropped_samples_are_like_samples_without_evidence(phases):
    times, scores = watched(USUAL, PHASES)
    kept = (times < 100) | (times > 400)
    dropped = phases.forecasts(times[kept], {"phase": scores["phase"][kept]}, at=[100])[0]
    scores["phase"][~kept] = np.nan
    blind = phases.forecasts(times, scores, at=[401])[0]
    assert dropped.current["phase"].value == blind.current["phase"].value == "cut"
    assert dropped.surgery_left == pytest.approx(blind.surgery_left, rel=0.08)


def test_twelve_hours_of_silence_leave_a_usable_forecast(phases):
    tracker = phases.tracker()
    tracker.update(0, {"phase": [0, *[-np.inf] * 4]})
    assert np.isfinite(numbers(tracker.update(12 * 3600, None))).all()


def test_a_recording_that_starts_late_is_soon_placed(phases):
    forecast = phases.forecasts(*watched({"phase": segments(("clean", 40))}, PHASES), at=[-1])[0]
    assert (forecast.current["phase"].value, forecast.next["phase"].value) == ("clean", "close")
    assert forecast.surgery_left.median < 250


def test_a_bare_clip_answers_with_a_wider_range_whatever_its_clock_says(phases):
    times, scores = watched(USUAL, PHASES)
    whole = phases.forecasts(times, scores, at=[400])[0]
    rows = {"phase": scores["phase"][393:401]}
    clip, moved = (phases.forecasts(times[:8] + t, rows, at=[-1], from_start=False)[0] for t in (0, 5000))
    assert clip.current["phase"].value == "cut"
    assert width(clip.surgery_left) > width(whole.surgery_left)
    assert moved.surgery_left == clip.surgery_left


def test_steps_alone_tell_the_phase_even_during_bleeding(nested, rng):
    case = next(
        case for case in iter(lambda: nested_case(rng), None) if "bleeding" in str(case["step"][3:-3])
    )
    start, end, _ = next(segment for segment in case["step"][3:] if segment[2] == "bleeding")
    forecast = nested.forecasts(*watched(case, {"step": NESTED["step"]}), at=[end - 1])[0]
    assert forecast.seen == {"phase", "step"} and forecast.current["step"].value == "bleeding"
    assert (
        forecast.current["phase"].value == NESTED["phase"][ids_at(case["phase"], NESTED["phase"], [start])[0]]
    )


@pytest.mark.parametrize(
    ("time", "row", "message"),
    [(4, [0] * 5, "ascending"), (np.nan, [0] * 5, "ascending"), (6, [0] * 4, "shape")],
)
def test_a_bad_sample_is_refused_and_changes_nothing(phases, time, row, message):
    tracker, untouched = phases.tracker(), phases.tracker()
    tracker.update(5, None)
    untouched.update(5, None)
    with pytest.raises(ValueError, match=message):
        tracker.update(time, {"phase": row})
    assert np.array_equal(numbers(tracker.update(9, None)), numbers(untouched.update(9, None)))


def test_where_labels_come_back_a_flickering_recogniser_is_followed_less_readily(rng):
    labels = {"step": ("a", "b", "c", "d")}
    cases = [{"step": segments(*((name, rng.uniform(100, 300)) for name in "abacbd"))} for _ in range(6)]
    workflow = Workflow.fit(labels, cases)
    eager = replace(
        workflow,
        settings=replace(workflow.settings, flicker_hysteresis=1, flicker_recent=1, flicker_lasting=1),
    )

    def said(model, wrong):
        return [
            each.current["step"].value for each in model.forecasts(*watched(cases[0], labels, wrong=wrong))
        ]

    assert len(list(groupby(said(workflow, 0.4)))) <= 8 < len(list(groupby(said(eager, 0.4))))
    assert said(workflow, 0) == said(eager, 0)
