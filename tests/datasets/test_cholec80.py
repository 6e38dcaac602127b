import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment
from tests.layouts import each_second, write_cholec80, write_lines

SCRIPT = [(0, 2), (1, 3), (6, 1)]
PHASES = (
    Segment(0, 2, "preparation"),
    Segment(2, 5, "calot triangle dissection"),
    Segment(5, 6, "gallbladder retraction"),
)


@pytest.mark.parametrize("stride", [1, 25])
@pytest.mark.parametrize("ids", [False, True])
def test_every_variant_gives_the_same_seconds(tmp_path, stride, ids):
    write_cholec80(tmp_path, [7], script=SCRIPT, stride=stride, ids=ids)
    case = read_corpus(tmp_path).cases["video07"]
    assert case.tracks["phase"].segments == PHASES
    assert list(case.tracks["instrument"]) == [
        Segment(0, 2, "grasper"),
        Segment(2, 5, "bipolar"),
        Segment(5, 6, "specimen bag"),
    ]
    assert case.parts == (tmp_path / "videos" / "video07.mp4",)


@pytest.mark.parametrize(
    "lines",
    [
        ["0\t0", "25\t1"],
        ["Frame Phase", "0 Preparation", "25 CalotTriangleDissection"],
        ["My labels", "", "phase;FRAME", "Calot triangle dissection;25", "", "PREPARATION;0"],
    ],
)
def test_a_bare_folder_of_phase_files_as_people_save_them(tmp_path, lines):
    write_lines(tmp_path / "video41-phase.txt", lines, "\r\n")
    corpus = read_corpus(tmp_path)
    assert list(corpus.cases["video41"].tracks["phase"]) == [
        Segment(0, 1, "preparation"),
        Segment(1, 2, "calot triangle dissection"),
    ]
    assert list(corpus.procedure.tracks) == ["phase"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("25\tLunch", "row 3: 'Lunch' is not a phase"),
        ("25\t7", "row 3: '7' is not a phase"),
        ("0\t1", "row 3: Frame 0 has a row already"),
        ("x\t1", "row 3: Frame is 'x'"),
        ("2.5\t1", "row 3: Frame is '2.5'"),
        ("99999999\t1", "row 3: Frame is '99999999'"),
        ("25", "row 3 is cut short"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    write_lines(tmp_path / "video01-phase.txt", ["Frame\tPhase", "0\t0", row])
    with pytest.raises(InputError, match=rf"video01-phase\.txt, {message}"):
        read_corpus(tmp_path)


def test_skipped_rows_and_unlabelled_videos_are_reported(tmp_path):
    write_cholec80(tmp_path, [1, 2])
    (tmp_path / "phase_annotations" / "video02-phase.txt").unlink()
    write_lines(tmp_path / "phase_annotations" / "video01-phase.txt", ["0\t0", "25\t0", "100\t1"])
    corpus = read_corpus(tmp_path)
    assert list(corpus.cases) == ["video01"]
    assert "video02.mp4 has no phase file" in corpus.notes[0]
    assert "skips rows after frame 25" in corpus.notes[1]


def test_predictions_in_a_subfolder_do_not_pass_for_labels(tmp_path):
    write_lines(write_cholec80(tmp_path, [1], video=False) / "predictions" / "video02-phase.txt", ["0\t0"])
    assert list(read_corpus(tmp_path).cases) == ["video01"]


def test_a_tool_file_that_is_cut_short_is_refused(tmp_path):
    path = write_cholec80(tmp_path, [1], video=False) / "tool_annotations" / "video01-tool.txt"
    write_lines(path, path.read_text().splitlines()[:4])
    with pytest.raises(InputError, match="covers only 0:00 to 0:03 of a case labelled until 0:22"):
        read_corpus(tmp_path)


def test_one_phase_file_is_read_with_its_video_and_tools(tmp_path):
    write_cholec80(tmp_path, [1, 2])
    corpus = read_corpus(tmp_path / "phase_annotations" / "video02-phase.txt")
    assert (corpus.cases, corpus.notes) == ({"video02": read_corpus(tmp_path).cases["video02"]}, [])


def test_label_fps_is_applied_to_phase_files_that_were_renumbered(tmp_path):
    write_cholec80(tmp_path, [7], script=SCRIPT, video=False)
    expected = read_corpus(tmp_path).cases
    rows = [f"{frame}\t{phase}" for frame, phase in enumerate(each_second(SCRIPT), 1)]
    write_lines(tmp_path / "phase_annotations" / "video07-phase.txt", ["Frame\tPhase", *rows])
    assert read_corpus(tmp_path, label_fps=1).cases == expected


def test_another_operations_labels_may_borrow_the_files_name(tmp_path):
    write_lines(
        tmp_path / "video01-phase.txt", ["Frame\tPhase", "0\tports", "1\tports", "2\tports", "3\tmesh"]
    )
    phases = read_corpus(tmp_path, label_fps=1).cases["video01"].tracks["phase"]
    assert list(phases) == [Segment(0, 3, "ports"), Segment(3, 4, "mesh")]
