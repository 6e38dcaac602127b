import csv
import json
import re

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from surgant.analysis.decoding import CaseScores
from surgant.data.case import Case
from surgant.data.timeline import Segment, Timeline
from surgant.evaluation import Evaluation, evaluate
from surgant.evaluation.files import save_evaluation
from surgant.evaluation.source import Fold
from surgant.evaluation.tables import latex_text, terminal_text
from surgant.scoring.predictions import frame_predictions
from surgant.scoring.scorer import score_case
from surgant.scoring.targets import Targets
from tests.evaluation.folders import CASES, write_labels
from tests.report.examples import procedure_of, timeline_of

TOOLS = ("hook", "=clip & 5%", "never used")
PROCEDURE = procedure_of(phase=("access",), instrument=TOOLS)
TIMES = np.arange(50.0)
USES = {"a": [Segment(0, 30, TOOLS[0]), Segment(20, 25, TOOLS[1])], "b": [Segment(40, 50, TOOLS[0])], "c": []}
PRESENT = np.array([Timeline(uses).presence(TIMES, TOOLS) for uses in USES.values()])
SCORES = PRESENT + np.random.default_rng(0).normal(size=PRESENT.shape)


def instrument_evaluation(labels):
    results = {}
    for (name, uses), scores in zip(USES.items(), SCORES, strict=True):
        case = Case(name, {"phase": timeline_of(("access", 50)), "instrument": Timeline(uses)})
        targets = Targets(case, PROCEDURE, fps=1, rules=labels)
        systems = {
            system: frame_predictions(targets, CaseScores(TIMES, {"instrument": rows}), is_graded=True)
            for system, rows in (("a new system", -scores), ("frame", scores))
        }
        results[name] = score_case(targets, systems)
    return Evaluation(PROCEDURE, results, [Fold(tuple(USES), ())], [], labels=labels, fps=1)


def precision(cases, tool):
    return 100 * average_precision_score(PRESENT[cases, :, tool].ravel(), SCORES[cases, :, tool].ravel())


@pytest.mark.parametrize("labels", ["default", "paper"])
def test_map_is_a_mean_over_cases_and_also_pooled(labels):
    result = instrument_evaluation(labels)
    by_case = [(precision(0, 0) + precision(0, 1)) / 2, precision(1, 0)]  # the third case uses no instrument
    pooled = [precision([0, 1, 2], tool) for tool in (0, 1)]
    row = result.rows["frame"]
    assert row["instrument_map_pooled"] == pytest.approx(np.mean(pooled))
    assert row["instrument_map"] == pytest.approx(np.mean(pooled if labels == "paper" else by_case))
    for metric in ("instrument_map", "instrument_map_pooled"):
        difference = result.differences("frame", "a new system")[metric].value
        assert difference == pytest.approx(row[metric] - result.rows["a new system"][metric])

    printed = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert [each["ap"] for each in printed["classes"]["instrument"]["frame"].values()] == pytest.approx(
        pooled
    )
    hook, by_label = [precision(0, 0), precision(1, 0)], printed["by_label"]["instrument"]["frame"]["ap"]
    assert by_label["labels"] == {
        TOOLS[0]: pytest.approx({"mean": np.mean(hook), "sd": np.std(hook, ddof=1), "cases": 2}),
        TOOLS[1]: {"mean": pytest.approx(precision(0, 1)), "sd": None, "cases": 1},
    }


def test_a_system_of_an_unknown_name_comes_last_and_labels_stay_text(tmp_path):
    result = instrument_evaluation("default")
    assert list(result.rows) == ["frame", "a new system"]
    save_evaluation(result, tmp_path)
    assert r"=clip \& 5\%" in (tmp_path / "results.tex").read_text()
    with (tmp_path / "labels.csv").open() as file:
        rows = {row["label"]: row for row in csv.DictReader(file) if row["system"] == "frame"}
    assert list(rows) == ["", "hook", "'=clip & 5%"]
    assert float(rows[""]["pooled"]) == result.rows["frame"]["instrument_map_pooled"]


def test_baselines_rank_by_frequency_and_hard_labels_get_no_map(data):
    with (data / "annotations.csv").open("a") as file:
        file.writelines(f"{case},0,120,hook,instrument\n" for case in CASES)
    rows = evaluate(data=data, predictions=data, test_cases="a3", fps=0.1).rows
    assert rows["constant"]["instrument_map"] == pytest.approx(100 * 2 / 10)  # the hook's share of the case
    assert rows["clock"]["instrument_map"] == pytest.approx(100 * 2 / 5)  # and of its first five minutes
    assert [system for system, row in rows.items() if "instrument_map" in row] == ["constant", "clock"]


def test_each_phase_is_scored_strictly_and_relaxed_over_the_cases_that_have_it(data, tmp_path):
    late = {"a3": {"open": 4.5, "cut": 4.5, "close": 1}, "a4": {"open": 2, "cut": 5, "close": 1}}
    result = evaluate(data=data, predictions=write_labels(tmp_path / "p", late), fps=0.5)
    scores = result.by_label["phase"]["frame"]
    assert scores["recall"].labels["cut"].mean == pytest.approx(100 * (270 / 300 + 300 / 360) / 2)
    assert scores["recall_relaxed"].labels["cut"].mean == pytest.approx(100 * (280 / 300 + 300 / 360) / 2)
    opening = [100 * 240 / 260, 100]
    assert scores["jaccard_relaxed"].labels["open"] == pytest.approx(
        (np.mean(opening), np.std(opening, ddof=1), 2)
    )
    assert scores["precision"].labels["close"] == (100, None, 1)  # a4 has no such phase
    assert result.cases["a3"]["frame"]["phase_accuracy_relaxed"] == pytest.approx(100 * 580 / 600)
    assert re.search(r"frame +cut +100.0 \(0.0\) +86.7 \(4.7\) .* 88.3 \(7.1\)", terminal_text(result))
    assert re.search(r"recall \(relaxed\).*frame +& cut +& 100.0 \(0.0\) +& 86.7", latex_text(result), re.S)
