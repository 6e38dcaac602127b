import shutil

import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.splits import choose_split
from surgant.questions import CaseQuestions
from tests.layouts import write_endovis, write_lines


@pytest.mark.parametrize("rules", ["default", "paper"])
@pytest.mark.parametrize("frame_folder", ["left_frames", "left_fr"])
def test_every_frame_gets_its_questions_from_the_first_on(tmp_path, frame_folder, rules):
    corpus = read_corpus(write_endovis(tmp_path, [2], frames=4, frame_folder=frame_folder), rules=rules)
    case = corpus.cases["seq_2"]
    questions = CaseQuestions(case, corpus.procedure, fps=1, rules=rules)
    assert case.parts == (tmp_path / "seq_2" / frame_folder,)
    assert (questions.tasks, questions.times.tolist()) == ((), [0, 1, 2, 3])
    assert [pair.answer for pair in questions.pairs(3)] == [
        "organ being operated is kidney",
        "action done by scissors is cutting",
    ]


def test_a_slower_sampling_asks_only_about_frames_that_it_shows(tmp_path):
    corpus = read_corpus(write_endovis(tmp_path, [2]))
    questions = CaseQuestions(corpus.cases["seq_2"], corpus.procedure, fps=0.25)
    assert questions.times.tolist() == [0, 4, 8]
    assert [len(questions.pairs(moment)) for moment in range(3)] == [2, 2, 2]


def test_the_published_validation_sequences_are_only_tested(tmp_path):
    split = choose_split(read_corpus(write_endovis(tmp_path, [1, 2, 3, 16], frames=1)))
    assert split.test == ("seq_1", "seq_16")
    assert sorted(split.train + split.validation) == ["seq_2", "seq_3"]


def test_class_names_serve_where_there_are_no_sentences(tmp_path):
    shutil.rmtree(write_endovis(tmp_path, [2], frames=1) / "seq_2" / "vqa" / "Sentence")
    corpus = read_corpus(tmp_path)
    assert corpus.cases["seq_2"].written_questions[0].answer == "kidney"
    assert "class names" in corpus.notes[0]


@pytest.mark.parametrize(
    ("frame", "line", "message"),
    [
        ("000", "No bar here", r"frame000_QA\.txt, row 1 is not"),
        ("000", "Organ?|kidney|remark", "row 1 is not"),
        ("005", "Organ?|kidney", "frame that .* lacks"),
    ],
)
def test_a_bad_question_file_is_named(tmp_path, frame, line, message):
    write_endovis(tmp_path, [2], frames=1)
    write_lines(tmp_path / "seq_2" / "vqa" / "Sentence" / f"frame{frame}_QA.txt", [line])
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path)
