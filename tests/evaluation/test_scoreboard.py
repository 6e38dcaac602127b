import numpy as np
import pytest
from scipy import stats

from benchmarks.interval_coverage import POPULATIONS, coverage, pooled_coverage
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
def test_the_interval_is_a_little_wider_than_students(is_pooled):
    least, most = (stats.ttest_1samp(SCORES, 0).confidence_interval(level) for level in (0.95, 0.995))
    low, high = board(is_pooled, a=SCORES[:, None]).intervals["a"]["m"]
    assert most.low < low <= least.low and least.high <= high < most.high


@pytest.mark.parametrize("count", [10, 20])
@pytest.mark.parametrize("name", ["normal", "near 100%", "exponential", "log-normal, sigma 1"])
def test_simulated_intervals_hold(name, count):
    held, given = coverage(POPULATIONS[name], count, trials=500)
    assert held >= 92 and given == 100


def test_simulated_intervals_of_pooled_scores_hold():
    assert pooled_coverage(10, trials=200)[0] >= 92


def test_a_steady_gain_is_clear_when_paired_although_the_intervals_overlap():
    scores = board(a=SCORES[:, None], b=SCORES[:, None] + np.linspace(0.9, 1.1, 30)[:, None])
    assert scores.intervals["b"]["m"][0] < scores.intervals["a"]["m"][1]
    assert scores.difference("b", "a", "m").interval == pytest.approx((1, 1), abs=0.05)


def test_pooling_weighs_cases_by_their_questions():
    cases = [[0, 0, 0], [100]]
    assert (board(a=cases).rows["a"]["m"], board(True, a=cases).rows["a"]["m"]) == (50, 25)


@pytest.mark.parametrize("is_pooled", [False, True])
@pytest.mark.parametrize("scores", [SCORES[:1], SCORES[:5], SCORES[:9], [100] * 12, [100] * 11 + [0]])
def test_few_or_equal_scores_have_no_interval(scores, is_pooled):
    result = board(is_pooled, a=np.array(scores)[:, None], b=np.zeros((len(scores), 1)))
    assert result.intervals["a"] == {}
    assert result.difference("a", "b", "m")[:2] == (pytest.approx(np.mean(scores)), None)


def test_a_score_that_is_no_mean_over_cases_has_no_interval():
    tallies = {str(n): {"a": {"m": Tally.mean([score])}} for n, score in enumerate(SCORES)}
    assert Scoreboard(tallies, is_pooled=False, overall={"a": {"m": 1.0}}).intervals == {"a": {}}


def test_an_interval_stays_among_the_possible_scores():
    scores = np.array([*np.linspace(99, 100, 8), 20, 0])[:, None]
    assert board(a=scores).intervals["a"]["m"][1] <= 100
    assert board(a=100 - scores).intervals["a"]["m"][0] == 0


def test_an_mae_is_withheld_when_a_short_case_has_no_number_at_all():
    def case(answered, unparsed):
        flags = [False] * answered + [True] * unparsed
        return {"a": {"t_mae": Tally.mean([1] * answered), "t_unparsed": Tally.percent(flags)}}

    scores = Scoreboard({"long": case(1000, 0), "short": case(0, 2)}, is_pooled=False)
    assert scores.withheld == [("a", "t_mae")]
    assert "t_mae" not in scores.rows["a"]
