import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment
from surgant.questions import CaseQuestions
from surgant.video import open_video
from tests.layouts import write_lines, write_pitvis_change_points, write_pitvis_release, write_pitvqa_frames

SCRIPT = [(-1, 2), (1, 10), (8, 3), (5, 10), (-1, 2)]


def read_case(folder, rules="default"):
    return read_corpus(folder, rules=rules).cases["video_01"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("rules", ["default", "paper"])
def test_the_release_and_the_change_points_give_the_same_tracks(tmp_path, rules):
    release = read_case(write_pitvis_release(tmp_path / "a", [1], script=SCRIPT), rules)
    change_points = read_case(write_pitvis_change_points(tmp_path / "b", [1], script=SCRIPT), rules)
    assert release.tracks == change_points.tracks
    assert list(release.tracks["step"]) == [
        Segment(2, 12, "nasal corridor creation"),
        Segment(12, 15, "haemostasis"),
        Segment(15, 25, "sellotomy"),
    ]
    assert Segment(2, 25, "suction") in list(release.tracks["instrument"])
    assert release.parts == (tmp_path / "a" / "video_01.mp4",)


def test_haemostasis_is_closure_only_under_the_paper_rules(tmp_path):
    write_pitvis_change_points(tmp_path, [1], script=SCRIPT)
    assert [s[:3] for s in read_case(tmp_path).tracks["phase"]] == [
        (2, 15, "nasal sphenoid"),
        (15, 25, "sellar"),
    ]
    assert [s.label for s in read_case(tmp_path, "paper").tracks["phase"]] == [
        "nasal sphenoid",
        "closure",
        "sellar",
    ]


def test_leaving_the_patient_is_no_change_point_in_the_release(tmp_path):
    write_pitvis_release(tmp_path, [1], script=[(1, 9), (-1, 2), (1, 9), (2, 3)], video=False)
    assert [s[:2] for s in read_case(tmp_path).tracks["step"]] == [(0, 9), (11, 20), (20, 23)]
    corpus = read_corpus(tmp_path, rules="paper")
    questions = CaseQuestions(corpus.cases["video_01"], corpus.procedure, fps=1, rules="paper")
    assert questions.times.tolist() == [7, 8, 18, 19, 20, 21, 22]
    assert questions.values("next_step")[0] == "anterior sphenoidotomy"


@pytest.mark.parametrize(
    ("file", "old", "new", "note"),
    [
        (
            "steps",
            "1,12,haemostasis,8\n1,15,sellotomy,5",
            "1,15,sellotomy,5\n1,12,haemostasis,8",
            "out of order",
        ),
        ("steps", "haemostasis,8", "gasket_seal_construct,8", "row 4 has the name `gasket_seal_construct`"),
        ("steps", "operation_not_started", "operation_ended", "opens with `operation_ended`"),
        ("steps", "1,25,", "2,25,", "row 6 names video 2"),
        ("steps", "\n", ",,\n", None),
        ("instruments", "1,3,bipolar_forceps", "1,3,no_visible_instrument", "The id counts: bipolar forceps"),
    ],
)
def test_quirks_are_resolved_and_reported(tmp_path, file, old, new, note):
    clean = read_corpus(write_pitvis_change_points(tmp_path, [1], script=SCRIPT))
    edit(tmp_path / f"{file}_csv" / f"{file}_01.csv", old, new)
    corpus = read_corpus(tmp_path)
    assert corpus.cases == clean.cases
    assert clean.notes == []
    assert [note in text for text in corpus.notes] == ([True] if note else [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,25,operation_ended,-1\n", "", "row 5: the last step never ends"),
        ("\n1,", "\n3,", "labels of video 3"),
        ("sellotomy,5", "sellotomy,15", "row 5: int_step is '15'"),
        ("sellotomy,5", "sellotomy,0", "row 5: there is no step 0"),
        ("int_step", "step", "does not begin with the columns"),
    ],
)
def test_what_cannot_be_resolved_is_refused(tmp_path, old, new, message):
    write_pitvis_change_points(tmp_path, [1], script=SCRIPT)
    edit(tmp_path / "steps_csv" / "steps_01.csv", old, new)
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path)


def test_an_occluded_second_is_an_answer_only_under_the_paper_rules(tmp_path):
    write_pitvis_change_points(tmp_path, [1], script=SCRIPT)
    path = tmp_path / "instruments_csv" / "instruments_01.csv"
    edit(path, "1,10,bipolar_forceps,suction,1", "1,10,occluded_image_inside_patient,suction,0")
    corpus = read_corpus(tmp_path, rules="paper")
    case = corpus.cases["video_01"]
    paper = CaseQuestions(case, corpus.procedure, fps=1, rules="paper")
    assert paper.values("next_instrument")[:2] == [("occluded image inside patient",), ("bipolar forceps",)]
    assert CaseQuestions(case, corpus.procedure, fps=1).values("instrument")[8] == ("suction",)


def test_frames_and_written_questions_share_one_clock(tmp_path):
    corpus = read_corpus(write_pitvqa_frames(tmp_path, [1], script=SCRIPT, missing=[13]))
    case = corpus.cases["video_01"]
    questions = CaseQuestions(case, corpus.procedure, fps=1)
    assert questions.times.tolist() == [t for t in range(2, 25) if t != 13]
    assert questions.pairs(10) == [
        ("written", "What is the surgical step of the image?", "The step is haemostasis")
    ]
    with open_video(case.parts) as video:
        before, after = video.frames_at([11, 12]).mean(axis=(1, 2))
    assert abs(before - after).max() > 30


def test_a_missing_frame_breaks_a_paper_clip(tmp_path):
    write_pitvis_change_points(tmp_path, [1], script=SCRIPT)
    corpus = read_corpus(write_pitvqa_frames(tmp_path, [1], script=SCRIPT, missing=[13]), rules="paper")
    questions = CaseQuestions(corpus.cases["video_01"], corpus.procedure, fps=1, rules="paper")
    assert questions.times.tolist() == [9, 10, 11, 12, 21, 22, 23, 24]
    assert len(questions.pairs(0)) == 7


def test_sentences_are_preferred_to_class_names(tmp_path):
    write_lines(tmp_path / "qa-classification" / "video_01" / "00003.txt", ["Which step?|sellotomy"])
    write_lines(tmp_path / "qa-sentence" / "video_01" / "00003.txt", ["Which step?|It is sellotomy", ""])
    assert read_case(tmp_path).written_questions == ((3, "Which step?", "It is sellotomy"),)
