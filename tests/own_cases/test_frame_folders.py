"""Folders of frames among labelled cases, and their rates."""

import pytest

from surgant.data.checks import checked
from surgant.data.read import read_corpus
from surgant.video import open_video
from tests.layouts import write_cholec80, write_pitvis_release, write_pitvqa_frames
from tests.own_cases.files import notes, refusal, write_csv, write_frames

ROWS = [("op1", 0, 5, "dark"), ("op1", 5, 10, "light")]


def turning_white(folder, first, step, count, pattern="{}.png"):
    numbers = range(first, first + step * count, step)
    return write_frames(folder, numbers, lambda number: 255 * (number >= numbers[count // 2]), pattern)


def seen(data, **options):
    """The duration, and the levels just before and at the middle of the one case."""
    [case] = checked(read_corpus(data, **options)).cases.values()
    video = open_video(case.parts)
    return video.duration, video.frames_at([4.99, 5])[:, 0, 0, 0].tolist()


@pytest.mark.parametrize(
    ("first", "step", "count"), [(0, 1, 10), (1, 1, 10), (0, 25, 10), (1, 1, 250), (0, 5, 50)]
)
@pytest.mark.parametrize("layout", ["own", "cholec80"])
def test_pictures_are_shown_when_the_labels_say(tmp_path, layout, first, step, count):
    if layout == "own":
        write_csv(tmp_path, ROWS)
        turning_white(tmp_path / "op1", first, step, count)
    else:
        write_cholec80(tmp_path, [1], script=[(0, 5), (1, 5)], video=False)
        turning_white(tmp_path / "frames" / "video01", first, step, count, "video01_{:06}.png")
    assert seen(tmp_path) == (10, [0, 255])
    assert ("taken as 25 a second, which fits the labels" in notes(tmp_path)) == (step * count == 250)


@pytest.mark.parametrize(
    ("rows", "header", "count"),
    [
        (ROWS, ("case", "start", "end", "label"), 30),
        ([("op1", 0, "dark"), ("op1", 5, "light")], ("case", "start", "label"), 120),
    ],
)
def test_a_rate_that_the_labels_do_not_show_needs_the_flag(tmp_path, rows, header, count):
    write_csv(tmp_path, rows, header)
    turning_white(tmp_path / "op1", 0, 1, count)
    assert "give --frames-fps" in refusal(tmp_path)
    assert seen(tmp_path, frames_fps=count / 10) == (10, [0, 255])


def test_pictures_and_a_flag_that_are_not_used_are_named(tmp_path):
    write_cholec80(tmp_path, [1], video=False)
    write_frames(tmp_path / "masks" / "video01", [0])
    assert "masks are not used" in notes(tmp_path) and "--frames-fps 5 is not used" in notes(
        tmp_path, frames_fps=5
    )


def test_pitvqas_numbers_stay_seconds_where_the_first_is_1(tmp_path):
    script = [(-1, 1), (1, 3)]
    write_pitvqa_frames(write_pitvis_release(tmp_path, [1], script=script, video=False), [1], script=script)
    assert open_video(read_corpus(tmp_path).cases["video_01"].parts).frame_times.tolist() == [0, 2, 3]
    assert "Leave out --frames-fps" in refusal(tmp_path, frames_fps=25)
