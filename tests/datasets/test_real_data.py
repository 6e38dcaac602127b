import numpy as np
import pytest

from surgant.data.leaks import refuse_leaks
from surgant.data.read import read_corpus
from surgant.data.splits import choose_split
from surgant.questions import CaseQuestions

pytestmark = pytest.mark.real_data


def test_the_benchmark_has_the_papers_size(real_data):
    corpus = read_corpus(real_data / "pitvis", rules="paper")
    split = choose_split(corpus, validation="none")
    refuse_leaks(corpus, split)

    def pairs(name):
        questions = CaseQuestions(corpus.cases[name], corpus.procedure, fps=1, rules="paper")
        return sum(value is not None for task in questions.tasks for value in questions.values(task))

    assert [sum(map(pairs, side)) for side in (split.train, split.test)] == [568_540, 166_229]


@pytest.mark.parametrize(("rules", "expected"), [("paper", (81, 207)), ("default", (24, 97))])
def test_how_many_phase_changes_run_backwards(real_data, rules, expected):
    corpus = read_corpus(real_data / "pitvis", rules=rules)
    order = corpus.procedure.tracks["phase"].names.index
    courses = ([order(run.label) for run in case.tracks["phase"].runs()] for case in corpus.cases.values())
    changes = np.concatenate([np.diff(course) for course in courses])
    assert ((changes < 0).sum(), len(changes)) == expected


def test_filmed_and_unfilmed_cholec80_merge_without_a_false_alarm(real_data):
    corpus = read_corpus([real_data / "cholec80-labels", real_data / "cholec80"])
    split = choose_split(corpus)
    refuse_leaks(corpus, split)
    assert sum(bool(case.parts) for case in corpus.cases.values()) == 5
    assert (len(split.train), len(split.validation), len(split.test)) == (39, 1, 20)


def test_cataract101s_tables_are_read(real_data):
    phases = read_corpus(real_data / "cataract101").cases["case_269"].tracks["phase"]
    assert (phases.segments[0][:3], phases.end) == ((68 / 25, 1043 / 25, "incision"), 14734 / 25)
