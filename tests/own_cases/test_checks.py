import logging
from dataclasses import replace

import pytest
from PIL import Image

from surgant.data.checks import checked
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment, Timeline
from tests.own_cases.files import HEADER, refusal, segments, write_csv, write_table, write_video


def test_videos_are_found_by_name(tmp_path):
    parts = tuple(write_video(tmp_path / "Case_1" / f"ch1_video_{n}.mp4", 2) for n in range(1, 11))
    single = write_video(tmp_path / "videos" / "007.MP4", 5)
    write_video(tmp_path / "spare.mp4", 1)
    write_table(tmp_path / "Case_1" / "log.csv", [("Time", "Event"), (0, "recording started")])
    (tmp_path / "Case_1" / "about.xml").write_text("<!DOCTYPE recording><recording>")
    corpus = checked(
        read_corpus(write_csv(tmp_path, [("case 1", 0, 20, "a"), (7, 0, 5, "a"), (8, 0, 5, "a")]).parent)
    )
    assert {name: case.parts for name, case in corpus.cases.items()} == {
        "007": (single,),
        "8": (),
        "Case_1": parts,
    }
    assert all(
        note in " ".join(corpus.notes) for note in ("log.csv", "No video for 8", "No labels for spare.mp4")
    )


def test_a_sheet_for_each_video_needs_no_case_column(tmp_path):
    write_video(tmp_path / "a.mp4", 5)
    write_table(tmp_path / "a.csv", [HEADER[1:], (0, 5, "open")])
    assert segments(tmp_path) == {"a": [(0, 5, "open")]}


def test_labels_a_few_seconds_off_are_trimmed_with_a_note(tmp_path, caplog):
    for name in "ab":
        write_video(tmp_path / f"{name}.mp4", 20)
    write_csv(tmp_path, [("a", 0, 21, "open"), ("a", 21, 24, "close"), ("b", 0, 17, "open")])
    with caplog.at_level(logging.INFO):
        assert segments(tmp_path) == {"a": [(0, 20, "open")], "b": [(0, 17, "open")]}
    assert "trimmed to it: a by 4.0 s" in caplog.text and "unlabelled: b by 3.0 s" in caplog.text


@pytest.mark.parametrize(
    ("end", "cause"),
    [(48, "a part of the video is missing"), (2400, "mm:ss into hours"), (20, "frame rate"), (0.7, "unit")],
)
def test_a_large_mismatch_is_an_error(tmp_path, end, cause):
    write_video(tmp_path / "a.mp4", 40)
    message = refusal(write_csv(tmp_path, [("a", 0, end, "open")]))
    assert cause in message and "a.mp4 ends at 0:40" in message


def test_tails_that_all_fit_two_frame_rates_are_an_error(tmp_path):
    write_video(tmp_path / "a.mp4", 60)
    write_video(tmp_path / "b.mp4", 120)
    assert "at 25 a second were counted at 30" in refusal(
        write_csv(tmp_path, [("a", 0, 50, "x"), ("b", 0, 100, "x")])
    )
    assert len(segments(write_csv(tmp_path, [("a", 0, 50, "x"), ("b", 0, 110, "x")]))) == 2


def test_a_recorder_may_be_left_running(tmp_path, caplog):
    write_video(tmp_path / "a.mp4", 40)
    with caplog.at_level(logging.INFO):
        assert segments(write_csv(tmp_path, [("a", 0, 16, "open")])) == {"a": [(0, 16, "open")]}
    assert "unlabelled: a by 24.0 s" in caplog.text


def test_gestures_may_end_early(tmp_path):
    write_video(tmp_path / "a.mp4", 40)
    write_csv(tmp_path, [("a", 5, 20, "G1", "gesture")], (*HEADER, "track"))
    assert segments(tmp_path, "gesture") == {"a": [(5, 20, "G1")]}


def test_a_folder_of_frames_is_a_video_unless_it_holds_a_videos_snapshots(tmp_path):
    video = write_video(tmp_path / "b.mp4", 10)
    for case in "ab":
        (tmp_path / case).mkdir()
        for number in (3, 9):
            Image.new("RGB", (8, 8)).save(tmp_path / case / f"{number:05}.png")
    corpus = read_corpus(write_csv(tmp_path, [("a", 0, 60, "open"), ("b", 0, 10, "open")]))
    assert [case.parts for case in corpus.cases.values()] == [(tmp_path / "a",), (video,)]
    assert "ends at 0:10" in refusal(tmp_path)
    dropped = replace(corpus.cases["a"], out_of_view=Timeline([Segment(10, 60, "outside")]))
    assert checked(replace(corpus, cases={"a": dropped})).cases["a"].labelled_end == 10


def test_all_problems_come_at_once(tmp_path):
    for name in (
        "gap/part_1",
        "gap/part_3",
        "cameras/ch1_01",
        "cameras/ch2_01",
        "twice",
        "twice/part_1",
        "short",
    ):
        write_video(tmp_path / f"{name}.mp4", 3)
    write_video(tmp_path / "rows.mp4", 30)
    (tmp_path / "damaged.mp4").write_bytes(b"no video")
    rows = [("rows", 0, 5, "a"), ("rows", 4, 6, "b"), ("rows", 9, 7, "a"), ("rows", 9, "soon", "a")]
    write_csv(
        tmp_path, rows + [(name, 0, 30, "a") for name in ("gap", "cameras", "twice", "short", "damaged")]
    )
    first, *problems = refusal(tmp_path).splitlines()
    causes = (
        "row 3",
        "row 4",
        "row 5",
        "part 2 is missing",
        "second camera",
        "of twice",
        "short.mp4",
        "damaged.mp4",
    )
    assert first == "8 problems:"
    assert all(any(cause in problem for problem in problems) for cause in causes)
