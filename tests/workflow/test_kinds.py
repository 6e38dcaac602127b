import json
from dataclasses import replace

import numpy as np
import pytest

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_settings import Settings
from tests.workflow.operations import PHASES, numbers, segments, watched

# The north is quick to expose and slow to close. The south cleans before it cuts.
WAYS = {
    "north": {"open": 60, "expose": 100, "cut": 120, "close": 600},
    "south": {"open": 60, "expose": 300, "clean": 60, "cut": 120, "close": 60},
}


def case_at(site, rng, pace=1.0):
    return {
        "phase": segments(
            *((name, pace * usual * rng.lognormal(0, 0.2)) for name, usual in WAYS[site].items())
        )
    }


@pytest.fixture(scope="module")
def training():
    rng = np.random.default_rng(0)
    sites = ["north", "south", "south", "north", "south"] * 6
    metadata = [
        {"Site": site, "city": site[0], "day": "xyz"[index % 3], "patient": f"P{index}"}
        for index, site in enumerate(sites)
    ]
    return [case_at(site, rng) for site in sites], metadata


@pytest.fixture(scope="module")
def told(training):
    return Workflow.fit(PHASES, training[0], metadata=training[1])


def at_the_start(workflow, metadata=None):
    return workflow.given(metadata or {}).tracker().update(0, {"phase": [0, -20, -20, -20, -20]})


def test_the_course_so_far_tells_the_kind_without_metadata(training):
    workflow = Workflow.fit(PHASES, training[0])
    pooled = Workflow.fit(PHASES, training[0], settings=Settings(most_kinds=1))

    def left(model, *visits):
        return model.forecasts(*watched({"phase": segments(*visits)}, PHASES), at=[-1])[0].surgery_left.median

    north = (("open", 60), ("expose", 100), ("cut", 60))
    south = (("open", 60), ("expose", 300), ("clean", 60), ("cut", 60))
    assert left(workflow, *north) == pytest.approx(660, rel=0.15)
    assert left(workflow, *south) == pytest.approx(120, rel=0.3)
    assert left(pooled, *north) < 400


def test_cases_of_one_kind_are_not_split(phases):
    assert len(phases.mixtures[0].kinds.weights) == 1


def test_metadata_tells_the_kind_from_the_first_sample(told):
    north, south = (at_the_start(told, {"site": site}) for site in WAYS)
    assert north.surgery_left.median == pytest.approx(880, rel=0.12)
    assert south.surgery_left.median == pytest.approx(600, rel=0.12)
    assert north.until["phase"]["clean"].chance < 0.25 < 0.8 < south.until["phase"]["clean"].chance


@pytest.mark.parametrize("metadata", [{"site": "east"}, {"site": None}, {"weather": "fine"}, {"day": "x"}])
def test_what_is_new_or_says_nothing_changes_nothing(told, metadata):
    assert np.array_equal(numbers(at_the_start(told, metadata)), numbers(at_the_start(told)))


def test_spelling_does_not_matter_and_one_fact_is_not_counted_twice(told):
    once = numbers(at_the_start(told, {"site": "north"}))
    assert np.array_equal(numbers(at_the_start(told, {"SITE ": " North"})), once)
    both, city = (
        numbers(at_the_start(told, each)) for each in ({"site": "north", "city": "n"}, {"city": "n"})
    )
    assert np.array_equal(both, once) or np.array_equal(both, city)


def test_groups_are_saved_apart_and_without_any_value_of_a_single_case(told):
    text, groups = json.dumps(told.given({"site": "south"}).to_dict()), json.dumps(told.groups_to_list())
    loaded = Workflow.from_dict(json.loads(text), json.loads(groups))
    assert np.array_equal(*(numbers(at_the_start(each, {"site": "south"})) for each in (told, loaded)))
    assert "south" not in text and "p7" not in groups.casefold()


@pytest.mark.parametrize(
    "value", [lambda n: 20 + n / 2, lambda n: f"{2000 + n}-03-01"], ids=["number", "date"]
)
def test_a_quantity_or_a_date_is_split_in_thirds(rng, value):
    cases = [case_at("south", rng, pace=1.04**number) for number in range(24)]
    workflow = Workflow.fit(PHASES, cases, metadata=[{"x": value(number)} for number in range(24)])
    low, high = (at_the_start(workflow, {"x": value(number)}).surgery_left.median for number in (-3, 30))
    assert high > 1.4 * low


def test_a_small_group_is_drawn_towards_everyone(rng):
    cases = [case_at("south", rng, pace) for pace in (1, 1, 1, 2, 2)]
    workflow = Workflow.fit(PHASES, cases, metadata=[{"surgeon": name} for name in "AAABB"])
    quick, anyone, slow = (at_the_start(workflow, {"surgeon": name}).surgery_left.median for name in "A?B")
    assert 600 < quick < anyone < slow < 1300


def test_ranges_are_set_on_held_out_cases(rng):
    steady = [case_at("south", rng) for _ in range(70)]
    workflow = Workflow.fit(PHASES, steady[:40])
    [mixture] = workflow.mixtures
    unset = replace(workflow, mixtures=[replace(mixture, levels=np.tile([0.5, 0.1, 0.9], (3, 1)))])

    def coverage(model):
        covered = []
        for case in steady[40:]:
            end = case["phase"][-1][1]
            forecasts = model.forecasts(*watched(case, PHASES, fps=0.25), at=np.arange(0, end / 4, 8))
            covered += [
                each.surgery_left.low < end - each.time < each.surgery_left.high for each in forecasts
            ]
        return np.mean(covered)

    assert 0.72 < coverage(workflow) < 0.92 < coverage(unset)


def test_the_clock_waits_for_a_usual_lead_in_and_no_longer(rng):
    cases = [case_at("south", rng)["phase"] for _ in range(5)]
    workflow = Workflow.fit(
        PHASES, [{"phase": [(a + 50, b + 50, name) for a, b, name in case]} for case in cases]
    )
    start, soon, late = (workflow.tracker().update(time, None).surgery_left.median for time in (0, 50, 400))
    assert start == soon > late + 100
