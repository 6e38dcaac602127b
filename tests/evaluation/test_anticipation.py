import numpy as np
import pytest

from surgant.evaluation import evaluate
from surgant.evaluation.files import save_evaluation
from surgant.evaluation.scoreboard import Scoreboard
from surgant.metrics.anticipation import anticipation_tallies
from tests.evaluation.folders import write_labels

PACES = {f"op{n}": (1 + n % 2) * (1 + n / 50) for n in range(10)}


def test_each_label_is_pooled_over_cases_and_then_labels_are_averaged():
    # The first label never approaches, and the last case has no moment near any.
    truths = {"a": [[0, 0.2, 4], [np.inf, 3, 9]], "b": [[np.inf, 1, 0]], "c": [[np.inf, np.inf, 7]]}
    tallies = {
        case: {"s": anticipation_tallies(np.array(t), np.full((len(t), 3), 4.0), 5)}
        for case, t in truths.items()
    }
    inside = ((3.8 + 1 + 3) / 3 + 0) / 2
    board = Scoreboard(tallies, is_pooled=False)
    assert board.rows["s"] == pytest.approx(
        {"inmae": inside, "outmae": 1, "wmae": (inside + 1) / 2, "emae": 3.8}
    )
    assert board.cases["c"] == {}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    cases = {name: {"open": 8 * pace, "cut": 12 * pace, "close": 4 * pace} for name, pace in PACES.items()}
    data = write_labels(tmp_path_factory.mktemp("data"), cases)
    rows = [f"{name},{'AB'[n % 2]}" for n, name in enumerate(PACES)]
    (data / "cases.csv").write_text("\n".join(["case,surgeon", *rows]))
    said = write_labels(tmp_path_factory.mktemp("said"), {name: cases[name] for name in ("op4", "op5")})
    return evaluate(data=data, predictions=said, fps=0.1)


def test_the_surgeon_helps_and_beats_a_constant(result):
    for metric in ("surgery_left_mae", "phase_until_wmae@5"):
        online, untold, constant = (
            result.rows[name][metric] for name in ("online", "online_no_metadata", "constant")
        )
        assert online < 0.9 * untold and online < 0.7 * constant


def test_the_last_minutes_are_scored_on_their_own(result):
    said = result.traces("surgery_left")["op4"].predicted["constant"][0]
    scores = result.cases["op4"]["constant"]
    assert scores["surgery_left_mae@5"] == pytest.approx(said - 2.5, abs=0.1)
    assert scores["surgery_left_mae@30"] == pytest.approx(scores["surgery_left_mae"])


def test_calibration_is_drawn(result, tmp_path):
    save_evaluation(result, tmp_path)
    assert (tmp_path / "calibration.png").stat().st_size > 10_000
