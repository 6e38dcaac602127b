import pytest

from benchmarks.workflow_accuracy import WEIGHTS, score
from surgant.data.case import Split
from surgant.data.read import read_corpus
from surgant.data.splits import select_cases
from surgant.evaluation.scoreboard import Scoreboard

pytestmark = pytest.mark.real_data


def test_tmrnet_on_the_development_cases_beats_the_markov_chain_and_the_clock(real_data):
    corpus = read_corpus(real_data / "cholec80-labels")
    predicted = read_corpus(real_data / "cholec80-tmrnet", procedure=corpus.procedure)
    split = Split(train=select_cases(corpus, "1-40"), test=select_cases(corpus, "41-50"))
    rows = Scoreboard(score(corpus, predicted, "phase", split), is_pooled=False).rows
    for system in ("online", "offline"):
        rivals = [rows[f"markov_{system} {weight}"]["phase_accuracy"] for weight in WEIGHTS]
        assert rows[system]["phase_accuracy"] > max(rivals)
    assert rows["offline"]["phase_edit"] >= 92
    assert rows["online"]["surgery_left_mae"] < rows["clock"]["surgery_left_mae"]
    assert 72 <= rows["online"]["surgery_left_coverage"] <= 88
