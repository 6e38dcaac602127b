import numpy as np
import pytest

from modeling_surgant.forecast import TimeUntil
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_visits import time_until
from tests.workflow.operations import PHASES, phase_case, segments, watched

TOOLS = {"instrument": ("clip", "scissors", "unused")}


def equipped(rng):
    """Cutting takes the clip, then scissors. Half of the cases skip cleaning."""
    case = phase_case(rng)["phase"]
    skips = rng.random() < 0.5
    case = segments(*((name, end - start) for start, end, name in case if not (skips and name == "clean")))
    start, end, _ = case[2]
    at = (start + (end - start) * np.array([0.1, 0.4, 0.7, 0.95])).tolist()
    return {"phase": case, "instrument": [(*at[:2], "clip"), (*at[2:], "scissors")]}


@pytest.fixture(scope="module")
def workflow():
    rng = np.random.default_rng(0)
    return Workflow.fit(PHASES, [equipped(rng) for _ in range(40)], overlapping=TOOLS)


def test_what_is_there_past_optional_and_to_come(workflow):
    forecast = workflow.forecasts(
        *watched({"phase": segments(("open", 60), ("expose", 90))}, PHASES), at=[-1]
    )[0]
    phases, tools = forecast.until["phase"], forecast.until["instrument"]
    assert phases["expose"].present > 0.95 and phases["expose"].time.median == 0
    assert phases["open"].chance < 0.05
    assert phases["clean"].chance == pytest.approx(workflow.usual["phase"]["clean"].share, abs=0.08)
    assert phases["cut"].time.median == pytest.approx(forecast.left["phase"].median, rel=0.15)
    coming = (phases["cut"], tools["clip"], tools["scissors"], phases["close"])
    assert np.all(np.diff([*(each.time.median for each in coming), forecast.surgery_left.median]) > 0)
    assert (tools["unused"].chance, tools["unused"].time) == (0, None)


def test_the_chance_of_ending_agrees_with_the_time_left(workflow, rng):
    for forecast in workflow.forecasts(*watched(equipped(rng), PHASES, fps=0.05)):
        chances = [forecast.ends_within(seconds) for seconds in (0, *forecast.surgery_left, 10**6)]
        assert chances == pytest.approx([0, 0.5, 0.1, 0.9, 1], abs=0.001)


def test_ranges_and_chances_hold_on_new_cases(workflow, rng):
    covered, chances, came = [], [], []
    for case in (equipped(rng) for _ in range(40)):
        times, scores = watched(case, PHASES, fps=0.25)
        at = np.arange(0, len(times), 10)
        truths = time_until(case["instrument"], "scissors", times[at])
        for forecast, truth in zip(workflow.forecasts(times, scores, at=at), truths, strict=True):
            until = forecast.until["instrument"]["scissors"]
            covered += [until.time.low <= truth <= until.time.high] if 0 < truth < np.inf else []
            chances.append(until.within(120))
            came.append(truth <= 120)
    assert 0.72 < np.mean(covered) < 0.92
    assert np.mean(chances) == pytest.approx(np.mean(came), abs=0.05)
    assert np.mean(np.square(np.subtract(chances, came))) < 0.6 * np.var(came)


def test_an_instrument_that_is_seen_is_there_now(workflow):
    until = workflow.tracker().update(0, {"instrument": [9, -9, -9]}).until["instrument"]
    assert (until["clip"].present, until["scissors"].present) == (1, 0)


def test_the_true_time_until_a_label():
    spans = [(10, 40, "a"), (20, 30, "a"), (50, 60, "a"), (0, 99, "b")]
    assert time_until(spans, "a", np.array([0, 10, 35, 40, 60])).tolist() == [10, 0, 0, 10, np.inf]


def test_instruments_tell_how_far_the_visit_has_come(workflow):
    times, scores = watched({"phase": segments(("open", 60), ("expose", 300), ("cut", 90))}, PHASES)

    def last(instrument):
        shown = np.full((len(times), 3), -9.0)
        shown[-60:, instrument] = 9
        return workflow.forecasts(times, scores | {"instrument": shown}, at=[-1])[0]

    clipping, cutting = last(0), last(1)
    assert cutting.left["phase"].median < 0.8 * clipping.left["phase"].median
    assert cutting.current["phase"].probability == pytest.approx(
        clipping.current["phase"].probability, abs=0.03
    )


def test_a_capped_estimate_leans_towards_an_arrival():
    even = TimeUntil(np.array([0, 1000.0]), np.array([0, 1.0]))
    assert even.capped(100) == 100
    assert even.capped(400) == 300  # 3 * 0.3 is half of 3 * 0.4 + 0.6
    assert TimeUntil(even.seconds, np.array([0.6, 1])).capped(400) == 0
