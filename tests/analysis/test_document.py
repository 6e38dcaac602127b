import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant import InputError
from surgant.analysis import Analysis, Forecasts, Part, TaskForecasts, load_analysis, save_analysis
from surgant.data.timeline import Segment, Timeline
from surgant.report.folder import write_report
from surgant.scoring.scorer import score_analysis
from tests.report.examples import AWKWARD, analysis_of, procedure_of, spans, usual

FORMAT_1 = Path(__file__).parents[1] / "formats/1/timeline.json"

labels = st.sampled_from(AWKWARD)
texts = st.text(max_size=8)
chances = st.none() | st.integers(0, 100).map(lambda percent: percent / 100)


@st.composite
def analyses(draw):
    bounds = [
        0,
        *(n / 1000 for n in sorted(draw(st.sets(st.integers(1, 43_200_000), min_size=1, max_size=8)))),
    ]
    ranges = list(pairwise(bounds))
    shown, bridged = [], []
    for start, end in ranges:
        draw(st.sampled_from([shown, bridged])).append(Segment(start, end, draw(labels), draw(chances)))
    tools = [
        Segment(0, end, draw(labels), draw(chances)) for end in draw(st.sets(st.sampled_from(bounds[1:])))
    ]

    def column(values):
        return draw(st.lists(st.none() | values, min_size=len(bounds), max_size=len(bounds)))

    tasks = {
        "phase": TaskForecasts(column(labels), column(chances)),
        "instrument": TaskForecasts(column(st.lists(labels, max_size=2).map(tuple))),
        "surgery_left": TaskForecasts(
            column(st.floats(0, 720)), None, *(column(st.floats(0, 720)) for _ in "lh")
        ),
    }
    return Analysis(
        procedure_of(phase=AWKWARD, instrument=AWKWARD),
        bounds[-1],
        {"phase": Timeline(shown), "instrument": Timeline(tools)},
        {"phase": Timeline(bridged)},
        draw(st.sampled_from([None, Forecasts([time / 3 for time in bounds], tasks)])),
        draw(st.none() | st.floats(0.01, 60)),
        {"phase": draw(st.dictionaries(labels, st.floats(1, 1e4).map(usual)))},
        draw(st.none() | st.floats(1, 1e4).map(usual)),
        case=draw(texts),
        model=draw(texts),
        parts=tuple(Part(draw(texts), start) for start in bounds[:2]),
        fingerprint=draw(texts),
        notices=tuple(draw(st.lists(texts, max_size=2))),
        metadata=draw(st.dictionaries(texts, texts | st.integers() | st.none(), max_size=3)),
        reviewed={"phase": draw(st.lists(st.sampled_from(ranges), max_size=2))},
    )


@given(analysis=analyses())
def test_an_analysis_loads_as_it_was_saved(tmp_path_factory, analysis):
    save_analysis(analysis, path := tmp_path_factory.getbasetemp() / "analysis.json")
    assert load_analysis(path) == analysis


def test_format_1_loads_scores_and_is_saved_with_its_keys_unchanged(tmp_path):
    analysis = load_analysis(FORMAT_1)
    assert (analysis.exclusive_tracks, analysis.overlapping_tracks) == (["phase"], ["instrument"])
    assert spans(analysis.timelines["phase"])[:2] == [(0, 16, "inspection"), (16, 32, "dissection")]
    assert (analysis.forecasts, analysis.metadata, analysis.reviewed) == (None, {}, {})
    truth = {"phase": Timeline([Segment(0, 32, "inspection")])}
    assert score_analysis(analysis, truth)["offline"]["phase_accuracy"] == 50

    write_report(analysis, tmp_path)
    old, new = (json.loads(path.read_bytes()) for path in (FORMAT_1, tmp_path / "timeline.json"))
    assert {key for key in old if old[key] != new[key]} == {
        "format_version",
        "summary",
        "course",
        "checksums",
    }
    assert load_analysis(tmp_path / "timeline.json") == analysis


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "not a usable analysis"),
        (lambda text: "[]", "not a usable analysis"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 3'), "version 3. Upgrade"),
        (lambda text: text.replace('"duration"', '"length"'), "lacks 'duration'"),
        (lambda text: text.replace('"label": "access"', '"label": "lunch"'), "no phase `lunch`"),
        (lambda text: text.replace('"end": 10.0', '"end": -1'), "runs from 0.0 to -1 s"),
        (lambda text: text.replace("77", "77, 78"), "do not match their times"),
    ],
)
def test_a_damaged_or_newer_file_is_named(tmp_path, damage, message):
    forecasts = Forecasts([77], {"phase": TaskForecasts(["access"])})
    save_analysis(analysis_of(("access", 10), forecasts=forecasts), path := tmp_path / "a.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        load_analysis(path)
