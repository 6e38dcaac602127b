from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant import InputError
from surgant.video import fingerprint, open_video
from surgant.video.parts import find_parts, order_parts
from tests.video.clips import clip, shown_times


def found(folder, names):
    for name in names:
        (folder / name).touch()
    return [part.name for part in find_parts(folder)]


def test_parts_share_one_clock(tmp_path):
    parts = [
        clip(tmp_path, "part_1.mp4"),
        clip(tmp_path, "part_2.ts", first_ms=2000, fps=Fraction(10), size=(160, 90)),
        clip(tmp_path, "part_3.mkv", first_ms=4000, fps=Fraction(30)),
    ]
    video = open_video(parts)
    assert (video.parts, video.part_starts, video.size) == (tuple(parts), (0, 2, 4), (96, 72))
    assert video.duration == pytest.approx(6, abs=0.001)
    assert shown_times(video.sweep([1.99, 2, 2.15, 3.99, 4, 5])) == [1.96, 2, 2.1, 3.9, 4, 5]
    assert shown_times(video.frames_at([5, 0])) == [5, 0]
    assert video.fingerprint == fingerprint(tmp_path) != fingerprint(parts[::-1])
    assert open_video(tmp_path).parts == video.parts


@pytest.mark.parametrize(
    "names",
    [
        [],
        ["anything.mp4"],
        [f"ch1_video_{number}.mp4" for number in range(1, 12)],
        ["Part 0.MP4", "part_01.mov"],
        ["video.mp4", "video (2).mp4", "video (3).mp4"],
        ["case7.mp4", "case7_part2.mp4"],
        ["rec_20240131_235000.mp4", "rec_20240201_000500.mp4"],
        ["2024-01-31 10-15-00.mkv", "2024-01-31 10-30-00.mkv"],
        ["20240131_101500_001.mp4", "20240131_103000_002.mp4"],
        ["video_000001.mp4", "video_000002.mp4"],
    ],
)
def test_natural_order(tmp_path, names):
    assert found(tmp_path, [*names, "notes.txt", "._hidden.mp4"]) == names


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["v_01.mp4", "v_02.mp4", "v_04.mp4"], "part 3 is missing"),
        (["v.mp4", "v_3.mp4"], "part 2 is missing"),
        (["v_000001.mp4", "v_000003.mp4"], "part 2 is missing"),
        (["v_01_of_3.mp4", "v_03_of_3.mp4"], "part 2 is missing"),
        (["ch1_video_01.mp4", "ch2_video_01.mp4"], "second camera"),
        (["ch1_video_01.mp4", "ch1_video_02.mp4", "ch2_video_03.mp4"], "second camera"),
        (["Suturing_B001_capture1.avi", "Suturing_B001_capture2.avi"], "second camera"),
        (["1_01.mp4", "1_02.mp4", "2_01.mp4"], "holds 2 cases"),
        (["left.mp4", "right.mp4"], "second camera"),
        (["v_1.mp4", "v_1.avi"], "same part"),
    ],
)
def test_what_is_not_joined(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        found(tmp_path, names)


@pytest.mark.parametrize("names", [["v_1_of_2.mp4", "v_2_of_2.mp4"], ["01_case7.mp4", "02_case7.mp4"]])
def test_the_counter_need_not_come_last(tmp_path, names):
    assert found(tmp_path, names) == names


def test_a_late_first_number_is_noted(tmp_path, caplog):
    assert len(found(tmp_path, ["v_2.mp4", "v_3.mp4"])) == 2
    assert "v_2.mp4 is taken as the first part" in caplog.text


def test_given_files_are_sorted_only_by_their_numbers():
    assert order_parts(["v10.mp4", "v9.mp4"]) == (Path("v9.mp4"), Path("v10.mp4"))
    assert order_parts(["opening.mp4", "closing.mp4"]) == (Path("opening.mp4"), Path("closing.mp4"))


@given(
    st.lists(
        st.lists(st.sampled_from(["v", "ch", "_", "0", "1", "2", "²", "101500"]), min_size=1).map("".join)
    )
)
def test_any_names_are_ordered_or_refused(stems):
    paths = [Path(f"{stem}.mp4") for stem in stems]
    with suppress(InputError):
        assert sorted(order_parts(paths)) == sorted(paths)
