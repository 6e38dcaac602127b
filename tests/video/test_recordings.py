"""A folder of cases is not one operation."""

import pytest

from surgant import InputError
from surgant.video import open_video
from surgant.video.recordings import joined, recordings
from tests.own_cases.files import write_video


def names_in(folder):
    return [[part.relative_to(folder).as_posix() for part in parts] for parts in recordings([folder])]


@pytest.mark.parametrize(
    "names",
    [
        ["case 1", "case 2", "case 10"],
        ["Patient_007", "Patient_008"],
        ["hernia1", "hernia2"],
        ["case (1)", "case (2)"],
        ["chole_2024_15", "chole_2024_16"],
        ["appendix", "gallbladder"],
        ["2024-01-31", "2024-02-01"],
        ["01.02.2024 chole", "02.02.2024 chole"],
        ["rec_20240131_081500", "rec_20240131_084500"],
        ["VID_20240131_101500", "VID_20240201_101500"],
    ],
)
def test_each_file_is_a_case(tmp_path, names):
    for name in names:
        write_video(tmp_path / f"{name}.mp4", 1)
    assert names_in(tmp_path) == [[f"{name}.mp4"] for name in names]
    with pytest.raises(InputError, match=f"holds {len(names)} cases"):
        open_video(tmp_path)


def test_files_whose_times_follow_on_are_parts(tmp_path):
    for name in ("rec_20240131_235800", "rec_20240201_000200"):
        write_video(tmp_path / f"{name}.mp4", 240)
    assert recordings([tmp_path]) == [(tmp_path,)] and open_video(tmp_path).duration == 480


def test_cases_in_parts_and_in_subfolders(tmp_path):
    for name in ("op1_part_1", "op1_part_2", "op2", "op3/ch1_01", "op3/ch1_02"):
        write_video(tmp_path / f"{name}.mp4", 1)
    assert names_in(tmp_path) == [["op1_part_1.mp4", "op1_part_2.mp4"], ["op2.mp4"], ["op3"]]


def test_the_user_may_say_that_they_are_one(tmp_path):
    parts = tuple(write_video(tmp_path / f"hernia {number}.mp4", 1) for number in (1, 2))
    assert joined([tmp_path]) == parts


@pytest.mark.parametrize(
    ("names", "cases"), [(("101500", "101900"), 1), (("104211", "104212"), 2), (("GH010007", "GH020007"), 1)]
)
def test_six_digits_are_a_time_only_if_the_files_then_follow_on(tmp_path, names, cases):
    for name in names:
        write_video(tmp_path / f"{name}.mp4", 240)
    assert len(recordings([tmp_path])) == cases
