import pytest

from surgant import InputError
from surgant.data.read import read_corpus, read_with_predictions
from tests.own_cases.files import write_video

ROWS = "VideoID;FrameNo;Phase\n269;50;1\n269;100;2\n269;150;2\n269;200;5\n7;0;10\n"
VIDEOS = "VideoID;Frames;FPS;Surgeon;Experience\n269;250;25;4;1\n7;500;50;2;2\n"


def write(folder, rows=ROWS, videos=VIDEOS):
    folder.mkdir(exist_ok=True)
    (folder / "annotations.csv").write_text(rows)
    if videos:
        (folder / "videos.csv").write_text(videos)
    return folder


@pytest.mark.parametrize("separator", ";,\t")
def test_a_phase_lasts_to_the_next_row_or_the_end(tmp_path, separator):
    write(tmp_path, ROWS.replace(";", separator), VIDEOS.replace(";", separator))
    (tmp_path / "videos").mkdir()
    write_video(video := tmp_path / "videos" / "case_269.mp4", 10)
    short, case = read_corpus(tmp_path).cases.values()
    assert [segment[:3] for segment in case.tracks["phase"]] == [
        (2, 4, "incision"),
        (4, 8, "viscous agent injection"),
        (8, 10, "phacoemulsification"),
    ]
    assert (case.name, case.parts, case.metadata) == (
        "case_269",
        (video,),
        {"surgeon": "4", "experience": "1"},
    )
    assert (short.labelled_end, short.parts) == (10, ())


def test_predictions_need_no_list_of_videos(tmp_path):
    said = write(tmp_path / "said", "VideoID;FrameNo;Phase\n269;0;3\n", videos=None)
    _, predicted = read_with_predictions(write(tmp_path / "true"), [said])
    assert [segment[:3] for segment in predicted[said].cases["case_269"].tracks["phase"]] == [
        (0, 10, "rhexis")
    ]


@pytest.mark.parametrize(
    ("rows", "videos", "message"),
    [
        (ROWS + "8;0;1\n", VIDEOS, "row 7: video 8 is not in videos.csv"),
        (ROWS + "7;0;1\n", VIDEOS, "row 7: frame 0 of video 7 has another phase"),
        (ROWS + "7;501;1\n", VIDEOS, "row 7: frame 501 is past the end"),
        (ROWS + "7;5;11\n", VIDEOS, "row 7: '11' is not a phase"),
        (ROWS, VIDEOS + "8;10;0;1;1\n", "row 4: FPS is '0'"),
    ],
)
def test_a_bad_row_is_refused(tmp_path, rows, videos, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write(tmp_path, rows, videos))


def test_the_layout_with_other_phases_is_another_operation(tmp_path):
    (write(tmp_path) / "phases.csv").write_text("Phase;Meaning\n1;Incision\n2;Repair\n5;Mesh\n10;Closure\n")
    assert "Repair" in read_corpus(tmp_path).procedure.tracks["phase"].names
