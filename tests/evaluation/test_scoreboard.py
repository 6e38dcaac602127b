import numpy as np
import pytest
from scipy import stats

from surgant.evaluation.scoreboard import Scoreboard
from surgant.metrics.tally import Tally

SCORES = np.random.default_rng(0).normal(50, 10, 30)


def board(is_pooled=False, **systems):
    cases = range(len(next(iter(systems.values()))))
    tallies = {
        str(n): {name: {"m": Tally.mean(values[n])} for name, values in systems.items()} for n in cases
    }
    return Scoreboard(tallies, is_pooled=is_pooled)


@pytest.mark.parametrize("is_pooled", [False, True])
def test_the_interval_agrees_with_scipy(is_pooled):
    reference = stats.bootstrap([SCORES], np.mean, method="percentile", rng=0).confidence_interval
    assert board(is_pooled, a=SCORES[:, None]).intervals["a"]["m"] == pytest.approx(reference, abs=0.3)


def test_a_steady_gain_is_clear_when_paired_although_the_intervals_overlap():
    scores = board(a=SCORES[:, None], b=SCORES[:, None] + 1)
    assert scores.intervals["b"]["m"][0] < scores.intervals["a"]["m"][1]
    assert scores.difference("b", "a", "m").interval == pytest.approx((1, 1))


def test_pooling_weighs_cases_by_their_questions():
    cases = [[0, 0, 0], [100]]
    assert (board(a=cases).rows["a"]["m"], board(True, a=cases).rows["a"]["m"]) == (50, 25)


def test_one_case_has_no_interval():
    assert board(a=[[1]]).intervals == {"a": {}}


def test_an_mae_is_withheld_when_a_short_case_has_no_number_at_all():
    def case(answered, unparsed):
        flags = [False] * answered + [True] * unparsed
        return {"a": {"t_mae": Tally.mean([1] * answered), "t_unparsed": Tally.percent(flags)}}

    scores = Scoreboard({"long": case(1000, 0), "short": case(0, 2)}, is_pooled=False)
    assert scores.withheld == [("a", "t_mae")]
    assert "t_mae" not in scores.rows["a"]
