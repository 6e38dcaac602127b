import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.splits import choose_split, folds_for
from surgant.data.timeline import Segment
from tests.layouts import write_jigsaws, write_lines


def test_frames_count_from_one_and_include_the_last(tmp_path):
    write_lines(tmp_path / "transcriptions" / "Knot_Tying_B001.txt", ["31 60 G1 ", "91 120 G11 "], "\r\n")
    gestures = read_corpus(tmp_path).cases["Knot_Tying_B001"].tracks["gesture"]
    assert list(gestures) == [Segment(1, 2, "G1"), Segment(3, 4, "G11")]


def test_a_trial_is_one_case_whichever_cameras_it_has(tmp_path):
    videos = write_jigsaws(tmp_path, "B") / "Suturing" / "video"
    (videos / "Suturing_B002_capture1.avi").unlink()
    (videos / "Suturing_B003_capture1.avi").touch()
    corpus = read_corpus(tmp_path)
    both, one = corpus.cases.values()
    assert (both.parts, both.other_cameras) == tuple(
        (videos / f"Suturing_B001_capture{n}.avi",) for n in "12"
    )
    assert (one.parts, one.other_cameras) == ((videos / "Suturing_B002_capture2.avi",), ())
    assert "Suturing_B002 has one camera" in corpus.notes[0]
    assert "Suturing_B003 has no transcription" in corpus.notes[1]


@pytest.fixture
def twenty_trials(tmp_path):
    return read_corpus(write_jigsaws(tmp_path, "BCDEF", tasks=("Suturing", "Needle_Passing"), cameras=()))


def test_the_default_split_is_60_10_30(twenty_trials):
    split = choose_split(twenty_trials)
    assert (len(split.train), len(split.validation), len(split.test)) == (12, 2, 6)


def test_leaving_one_surgeon_out(twenty_trials):
    def surgeons(names):
        return {twenty_trials.cases[name].metadata["surgeon"] for name in names}

    splits = folds_for(twenty_trials, "group")
    assert [surgeons(split.test) for split in splits] == [{letter} for letter in "BCDEF"]
    for split in splits:
        assert sorted([*surgeons(split.train), *surgeons(split.validation), *surgeons(split.test)]) == [
            *"BCDEF"
        ]


@pytest.mark.parametrize(
    ("line", "message"),
    [("60 90 G2", "overlaps row 1"), ("90 61 G2", "ends before it starts"), ("61 90 G16", "not a gesture")],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    write_lines(tmp_path / "transcriptions" / "Suturing_B001.txt", ["31 60 G1", line])
    with pytest.raises(InputError, match=rf"Suturing_B001\.txt, row 2: .*{message}"):
        read_corpus(tmp_path)
