"""A flag or a column that would change the times is applied or named, never dropped in silence."""

import pytest

from tests.layouts import write_jigsaws
from tests.own_cases import files
from tests.own_cases.files import (
    HEADER,
    PHASES,
    notes,
    refusal,
    sampled,
    segments,
    write_csv,
    write_table,
    write_video,
)

OP1 = {"op1": PHASES}
IN_FRAMES = [("op1", 25 * start, 25 * end, label) for start, end, label in PHASES]
IN_SECONDS = [("op1", *phase) for phase in PHASES]
IN_PARTS = {"op1": [(2, 12, "access"), (14, 29, "closure")]}


@pytest.mark.parametrize("has_video", [False, True])
def test_whole_numbers_under_start_and_end_are_frames_if_the_flag_says_so(tmp_path, has_video):
    if has_video:
        write_video(tmp_path / "op1.mp4", 60)
    assert segments(write_csv(tmp_path, IN_FRAMES), label_fps=25) == OP1
    assert not notes(tmp_path, label_fps=25)


def test_frames_past_the_limit_on_seconds(tmp_path):
    assert segments(write_csv(tmp_path, [("a", 0, 90_000, "open")]), label_fps=25) == {
        "a": [(0, 3600, "open")]
    }


def test_a_flag_that_is_not_applied_is_named(tmp_path):
    write_csv(tmp_path, IN_SECONDS, ("case", "start (s)", "end", "label"))
    assert segments(tmp_path, label_fps=25) == OP1 and "--label-fps 25 is not used" in notes(
        tmp_path, label_fps=25
    )
    write_csv(tmp_path, IN_SECONDS)
    write_video(tmp_path / "op1.mp4", 60)
    assert segments(tmp_path, label_fps=25) == OP1
    assert "annotations.csv, read as seconds" in notes(tmp_path, label_fps=25)
    jigsaws = write_jigsaws(tmp_path / "jigsaws", cameras=())
    assert segments(jigsaws, "gesture", label_fps=24) == segments(jigsaws, "gesture")
    assert "read as frames at 30 a second" in notes(jigsaws, label_fps=24)


def test_the_flag_goes_to_the_file_that_needs_it(tmp_path):
    write_csv(tmp_path, IN_SECONDS)
    files.write_label_studio(tmp_path, [("op2", *phase) for phase in PHASES])
    assert segments(tmp_path, label_fps=25) == OP1 | {"op2": PHASES}
    assert "--label-fps 25 is not applied to" in notes(tmp_path, label_fps=25)


@pytest.mark.parametrize(
    ("first", "header"), [(0, ("start_frame", "end")), (1, ("First frame", "Last frame"))]
)
def test_frames_that_include_their_last(tmp_path, first, header):
    rows = [(case, start + first, end + first - 1, label) for case, start, end, label in IN_FRAMES]
    assert segments(write_csv(tmp_path, rows, ("case", *header, "label")), label_fps=25) == OP1


def test_the_videos_rate_is_taken_only_if_the_frames_then_fit(tmp_path):
    write_video(tmp_path / "op1.mp4", 60, rate=5)
    assert segments(write_table(tmp_path / "op1.csv", [("frame", "phase"), *sampled(5)])) == OP1
    message = refusal(write_table(tmp_path / "op1.csv", [("frame", "phase"), *sampled(2)]))
    assert "Give --label-fps: 2 would make its 120 frames last as long as op1" in message
    assert "--label-fps 2 would fit" in refusal(tmp_path, label_fps=1)


def test_a_column_of_frame_rates(tmp_path):
    rows = [(*row, 25) for row in IN_FRAMES]
    assert segments(write_csv(tmp_path, rows, ("case", "start frame", "end frame", "label", "fps"))) == OP1
    assert "beside 'FPS', which may be frames or seconds" in refusal(
        write_csv(tmp_path, rows, (*HEADER, "FPS"))
    )
    write_video(tmp_path / "op1.mp4", 60)
    assert segments(tmp_path) == OP1
    assert segments(write_csv(tmp_path, [(*row, 25) for row in IN_SECONDS], (*HEADER, "FPS"))) == OP1


@pytest.mark.parametrize(
    ("heading", "harmless", "changing"),
    [("Video offset (s)", "0.0", "-12.5"), ("Time offset (s)", "0:00", "0:30"), ("time unit", "s", "ms")],
)
def test_a_column_that_shifts_or_scales_the_times_is_named(tmp_path, heading, harmless, changing):
    assert segments(write_csv(tmp_path, [(*row, harmless) for row in IN_SECONDS], (*HEADER, heading))) == OP1
    assert repr(heading) in refusal(
        write_csv(tmp_path, [(*row, changing) for row in IN_SECONDS], (*HEADER, heading))
    )


def write_parts(folder, name="op1/video_{}.mp4"):
    return [write_video(folder / name.format(number), 15) for number in (1, 2)]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (("start_part", "start_time", "stop_part", "stop_time"), [(1.0, 2, 1.0, 12), (1.0, 14, 2.0, 14)]),
        (("Part", "start", "end"), [("part 1", 2, 12), (1, 14, 15), (2, 0, 14)]),
        (("file", "start", "end"), [("video_1.mp4", 2, 12), ("video_1.mp4", 14, 15), ("video_2.mp4", 0, 14)]),
        (("part", "start", "end"), [(1, 2, 12), (1, 14, 15), (2, 15, 29)]),
    ],
)
def test_times_that_restart_in_each_part(tmp_path, header, rows):
    labels = ["access", "closure", "closure"]
    table = [("op1", *row, label) for row, label in zip(rows, labels, strict=False)]
    write_csv(tmp_path, table, ("case", *header, "taskname"))
    assert f"under {header[0]!r}, the times of op1 may restart" in refusal(tmp_path)
    write_parts(tmp_path)
    access, *closure = segments(tmp_path)["op1"]
    assert [access, (closure[0][0], closure[-1][1], "closure")] == IN_PARTS["op1"]


def test_a_part_of_the_body_is_no_part_of_the_video(tmp_path):
    rows = [(*row, part) for row, part in zip(IN_SECONDS, ("skin", "sac", "skin"), strict=True)]
    assert segments(write_csv(tmp_path, rows, (*HEADER, "part"))) == OP1


@pytest.mark.parametrize("name", ["op1/video_{}", "op1/{}", "op1_part_{}"])
@pytest.mark.parametrize("kind", ["one sheet", "a sheet each", "elan"])
def test_labels_that_were_made_on_each_part(tmp_path, kind, name):
    rows = [(2, 12, "access"), (1, 14, "closure")]
    parts = write_parts(tmp_path, f"{name}.mp4")
    write_parts(tmp_path, "op2/video_{}.mp4")
    if kind == "one sheet":
        write_csv(
            tmp_path, [(part.relative_to(tmp_path), *row) for part, row in zip(parts, rows, strict=True)]
        )
    for number, (part, (start, end, label)) in enumerate(zip(parts, rows, strict=True)):
        if kind == "a sheet each":
            write_table(part.with_suffix(".csv"), [HEADER[1:], (start, end, label)])
        elif kind == "elan":
            text = files.eaf(
                [1000 * start, 1000 * end], files.eaf_tier("phase", [label]), f'MEDIA_URL="{part.name}"'
            )
            part.with_name(f"session {'ab'[number]}.eaf").write_text(text)
    assert segments(tmp_path) == {"op1": [(2, 12, "access"), (16, 29, "closure")]}


@pytest.mark.parametrize("heading", ["clip", "video", "file number", "chunk"])
def test_parts_that_are_numbered_under_another_heading(tmp_path, heading):
    for number in (1, 2):
        write_video(tmp_path / "op1" / f"part{number}.mp4", 30)
    rows = [("op1", 1, 0, "access"), ("op1", 1, 20, "dissection"), ("op1", 2, 15, "closure")]
    write_csv(tmp_path, rows, ("case", heading, "start", "label"))
    assert segments(tmp_path) == OP1
