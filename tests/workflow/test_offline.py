from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_settings import Settings
from tests.workflow.operations import NESTED, PHASES, hard, ids_at, nested_case, recognise, segments, watched

NAMES = PHASES["phase"]


def decoded(workflow, case, labels, **recogniser):
    times, scores = watched(case, labels, **recogniser)
    return workflow.timeline(times, scores, max(track[-1][1] for track in case.values()))


@settings(max_examples=25)
@given(seed=st.integers(0, 999), count=st.integers(1, 40), duration=st.floats(0.01, 900))
def test_segments_tile_the_recording(nested, seed, count, duration):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 30, (count, 14))
    scores[rng.random(count) < 0.3] = np.nan
    found = nested.timeline(np.cumsum(rng.uniform(0.1, 30, count)), {"step": scores}, duration)
    for spans in (found["phase"], found["step"]):
        assert (spans[0].start, spans[-1].end) == (0, duration)
        assert all(a.end == b.start and a.label != b.label for a, b in pairwise(spans))
        assert all(span.start < span.end and 0 < span.confidence <= 1 for span in spans)


@pytest.mark.parametrize(
    "order",
    [
        NAMES,
        ("open", "expose", "close"),
        ("open", "expose", "clean", "cut", "close"),
        NAMES[::-1],
        NAMES[2:],
        NAMES[:2],
    ],
    ids=["usual", "skipped", "swapped", "backwards", "starts late", "cut short"],
)
@pytest.mark.parametrize(("seconds", "wrong"), [(60, 0), (400, 0.2)])
def test_any_order_is_recovered(phases, order, seconds, wrong):
    case = {"phase": segments(*((name, seconds) for name in order))}
    spans = decoded(phases, case, PHASES, wrong=wrong)["phase"]
    assert tuple(span.label for span in spans) == order
    assert [span.end for span in spans] == pytest.approx(
        [end for _, end, _ in case["phase"]], abs=200 * wrong
    )


def test_a_label_may_last_twenty_times_as_long_as_usual(phases):
    case = {"phase": segments(*zip(NAMES, (60, 300, 120, 1800, 60), strict=True))}
    assert tuple(span.label for span in decoded(phases, case, PHASES, wrong=0.2)["phase"]) == NAMES


def test_a_recogniser_without_flicker_keeps_its_short_segments(phases):
    case = {"phase": segments(("open", 60), ("expose", 200), ("clean", 12), ("expose", 200), ("close", 150))}
    assert [span[:3] for span in decoded(phases, case, PHASES)["phase"]] == case["phase"]


def test_recurring_steps_are_cleaned_and_fit_their_phases(nested, rng):
    case = nested_case(rng)
    times, scores = watched(case, {"step": NESTED["step"]}, wrong=0.3)
    found = nested.timeline(times, scores, len(times))
    ids = {track: ids_at(found[track], names, times) for track, names in NESTED.items()}
    truth = ids_at(case["step"], NESTED["step"], times)
    assert (ids["step"] == truth).mean() > (scores["step"].argmax(1) == truth).mean() + 0.1
    assert (ids["phase"] == ids["step"] // 5)[ids["step"] != 13].all()


@pytest.mark.parametrize("fps", [1, 5])
def test_gestures_of_a_second_or_two_survive(rng, fps):
    labels = {"gesture": ("reach", "push", "pull", "pass")}
    cases = [
        {"gesture": segments(*((g, rng.uniform(1, 3)) for g in labels["gesture"] * 8))} for _ in range(4)
    ]
    truth = cases[0]["gesture"]
    times = np.arange(truth[-1][1] * fps) / fps
    scores = recognise(rng, truth, labels["gesture"], times, wrong=0.15, run=0.2)
    spans = Workflow.fit(labels, cases[1:]).timeline(times, {"gesture": scores}, truth[-1][1])["gesture"]
    assert abs(len(spans) - len(truth)) <= 3
    assert (ids_at(spans, labels["gesture"], times) == ids_at(truth, labels["gesture"], times)).mean() > 0.88


def test_a_stretch_without_evidence_is_bridged_at_a_lower_confidence(phases):
    times, scores = watched({"phase": segments(*((name, 120) for name in NAMES))}, PHASES)
    scores["phase"][220:380] = np.nan
    confidence = {span.label: span.confidence for span in phases.timeline(times, scores, 600)["phase"]}
    assert tuple(confidence) == NAMES
    assert confidence["cut"] < 0.85 < 0.95 < confidence["open"]


def test_overlapping_labels_lose_their_flicker_and_unscored_tracks_are_left_out():
    workflow = Workflow.fit(PHASES, [{"phase": [(0, 60, "open")]}], overlapping={"tool": ("hook", "clip")})
    logits = np.full((60, 2), -9.0)
    logits[10:40, 0] = logits[30:, 1] = logits[5, 1] = 9
    logits[20, 0], logits[50:] = -9, np.nan
    found = workflow.timeline(np.arange(60), {"tool": logits}, 60)
    assert [span[:3] for span in found.pop("tool")] == [(10, 40, "hook"), (30, 50, "clip")]
    assert not found


def test_no_samples_is_refused(phases):
    with pytest.raises(ValueError, match="at least one sample"):
        phases.timeline([], {"phase": hard([], NAMES)}, 10)


def test_a_label_that_is_named_all_the_time_counts_for_less(phases):
    case = segments(("open", 60), ("expose", 900), ("cut", 300), ("clean", 90), ("close", 60))
    times = np.arange(0, 1410, 2.0)
    truth = ids_at(case, NAMES, times)
    said = np.where((truth == 2) & (np.arange(len(times)) % 5 < 3) & (times < 1200), 1, truth)

    def accuracy(workflow):
        spans = workflow.timeline(times, {"phase": hard(said, NAMES)}, 1410)["phase"]
        return np.mean(ids_at([span[:3] for span in spans], NAMES, times) == truth)

    assert accuracy(replace(phases, settings=Settings(discounts_repeats=False))) < 0.9
    assert accuracy(phases) > 0.97
