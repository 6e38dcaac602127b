"""Any table with a frame or a time and a label."""

import tracemalloc

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgant.data.importers import sheet
from surgant.data.read import read_corpus
from tests.layouts import write_lines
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
ROWS = [("op1", *phase) for phase in PHASES]
SECOND = [(0, 10, "access"), (10, 50, "closure")]


@pytest.mark.parametrize(
    ("name", "header", "spell"),
    [
        ("op1.txt", ("Frame", "Phase"), lambda frame: frame),
        ("op1.tsv", ("frame_id", "label"), lambda frame: frame + 1),
        ("OP1_phases.csv", ("FrameNo", "Class"), lambda frame: frame),
        ("labels_op1.csv", ("frame_idx", "phase_gt"), lambda frame: float(frame)),
        ("op1.csv", ("frame", "phase"), lambda frame: f"{frame:.5e}"),
        ("op1.csv", ("time (ms)", "phase"), lambda frame: f"{frame * 200:,}".replace(",", " ")),
        ("op1.mp4.csv", ("image", "phase"), lambda frame: f"op1/frame_{frame:06}.png"),
        ("op1-phase.txt", ("time_sec", "surgical phase"), lambda frame: frame / 5),
        ("labels/op1.csv", ("t", "y_true"), lambda frame: frame / 5),
        ("annotations.csv", ("ms", "ground truth"), lambda frame: frame * 200),
        ("op1.csv", ("Timestamp", "Activity"), lambda frame: f"0:{frame / 5:04.1f}"),
        ("op1.txt", (), lambda frame: frame),
    ],
)
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_row_for_each_frame(tmp_path, name, header, spell, delimiter):
    write_video(tmp_path / "op1.mp4", 60)
    write_table(tmp_path / name, [header, *((spell(frame), label) for frame, label in sampled(5))], delimiter)
    assert segments(tmp_path, label_fps=5) == OP1


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["a", "b", ""]), min_size=12, max_size=40), st.integers(1, 30), st.randoms())
def test_each_frame_keeps_its_label_however_it_flickers(tmp_path_factory, labels, step, random):
    rows = [(step * number, label) for number, label in enumerate(["a", *labels])]
    path = write_table(
        tmp_path_factory.mktemp("t") / "op1.csv", [("frame", "phase"), *random.sample(rows, len(rows))]
    )
    held = segments(path, label_fps=25)["op1"]
    for frame, label in [*rows, (step * len(rows), "")]:
        time = (frame + step / 2) / 25
        assert [found for start, end, found in held if start <= time < end] == [label] * bool(label)


@pytest.mark.parametrize(
    "lines",
    [
        ["Frame Phase", *(f"{frame} {label}" for frame, label in sampled(1))],
        [f"{start:.3f}\t{end:.3f}\t{label}" for start, end, label in PHASES],
        [f"0:{start:02} {label}" for start, _, label in PHASES] + ["1:00 end of video"],
    ],
)
def test_text_files_without_videos_are_cases_of_their_names(tmp_path, lines):
    write_lines(tmp_path / "op1.txt", lines)
    assert segments(tmp_path, label_fps=1) == OP1


def test_text_files_count_beside_sheets_and_a_readme_does_not(tmp_path):
    write_table(tmp_path / "op1.txt", [HEADER[1:], *PHASES])
    write_table(tmp_path / "op2.csv", [HEADER[1:], *SECOND])
    (tmp_path / "README.txt").write_text('"Labels" of two cases')
    assert segments(tmp_path) == OP1 | {"op2": SECOND}


def test_a_row_for_each_instrument_in_each_frame(tmp_path):
    rows = [(t, "hook") for t in (*range(10), *range(20, 30))] + [(t, "clip") for t in range(5, 8)]
    write_table(tmp_path / "op1.csv", [("second", "tool"), *rows])
    assert segments(tmp_path, "instrument") == {"op1": [(0, 10, "hook"), (5, 8, "clip"), (20, 30, "hook")]}


@pytest.mark.parametrize(
    ("spelling", "file"), [("12", "case_12"), ("12.0", "case_12"), ("12", "video012"), ("Case 12", "12")]
)
def test_a_number_stands_for_the_case_that_has_it(tmp_path, spelling, file):
    for name in (file, "case_1", "case_120"):
        write_video(tmp_path / "videos" / f"{name}.mp4", 2)
    assert list(segments(write_csv(tmp_path, [(spelling, 0, 2, "open")]))) == [file]


def test_a_number_that_two_videos_have_is_refused(tmp_path):
    for name in ("hernia_12", "colon_12"):
        write_video(tmp_path / f"{name}.mp4", 2)
    assert "could be the video of 12" in refusal(write_csv(tmp_path, [(12, 0, 2, "open")]))


def test_a_case_may_be_given_as_its_videos_path(tmp_path):
    write_video(tmp_path / "op1.mp4", 60)
    assert segments(write_csv(tmp_path, [("D:\\videos\\op1.mp4", *phase) for phase in PHASES])) == OP1


def test_a_legend_names_the_ids_and_a_list_of_videos_gives_rates_and_lengths(tmp_path):
    write_csv(
        tmp_path, [(7, 0, 1), (7, 500, 2), (7, 1125, 3)], ("VideoID", "FrameNo", "Phase"), delimiter=";"
    )
    names = [(number, label) for number, (*_, label) in enumerate(PHASES, 1)]
    write_table(tmp_path / "phases.csv", [("Phase", "Meaning"), *names], ";")
    write_table(tmp_path / "videos.csv", [("VideoID", "Frames", "FPS", "Surgeon"), (7, 1500, 25, 4)], ";")
    assert (segments(tmp_path), notes(tmp_path)) == ({"7": PHASES}, "")
    assert read_corpus(tmp_path).procedure.tracks["phase"].find("2").name == "dissection"


@pytest.mark.parametrize(
    "table",
    [
        [
            ("", "op1", "", "op2"),
            ("Phase", "Start", "End", "Start", "End"),
            ("access", 0, 20, 0, 10),
            ("dissection", 20, 45, "-", "-"),
            ("closure", 45, 60, 10, 50),
        ],
        [
            ("op1", "", "", "op2"),
            ("Phase", "Start", "End") * 2,
            ("access", 0, 20, "access", 0, 10),
            ("dissection", 20, 45, "closure", 10, 50),
            ("closure", 45, 60),
        ],
        [
            ("Phase", "op1 start", "op1 end", "op2 start", "op2 end"),
            ("access", 0, 20, 0, 10),
            ("dissection", 20, 45),
            ("closure", 45, 60, 10, 50),
        ],
        [
            ("", "access", "", "dissection", "", "closure"),
            ("Case", *("Start", "End") * 3),
            ("op1", 0, 20, 20, 45, 45, 60),
            ("op2", 0, 10, "", "", 10, 50),
        ],
        [
            ("Case", *(f"{label}_{side}" for *_, label in PHASES for side in ("start", "end"))),
            ("op1", 0, 20, 20, 45, 45, 60),
            ("op2", 0, 10, "", "", 10, 50),
        ],
    ],
)
def test_cases_or_labels_side_by_side(tmp_path, table):
    assert segments(write_table(tmp_path / "steps.csv", table)) == OP1 | {"op2": SECOND}


@pytest.mark.parametrize(
    ("above", "header", "remedy"),
    [
        (("", "op1", "", "op2"), ("Schritt", "Start", "End", "Start", "End"), "Head the column before them"),
        (("", "", "op1", "", "op2"), ("Phase", "End", "Start", "End", "Start"), "above its first column"),
    ],
)
def test_columns_side_by_side_that_are_not_clear(tmp_path, above, header, remedy):
    assert remedy in refusal(write_table(tmp_path / "day 1.csv", [above, header, ("open", 5, 5, 5, 5)]))


def test_two_annotators_side_by_side_are_not_two_cases(tmp_path):
    write_video(tmp_path / "op1.mp4", 5)
    table = [("", "Ana", "", "Ben"), ("Phase", "Start", "End", "Start", "End"), ("open", 0, 5, 0, 4)]
    assert "several sets of times ('Ana', 'Ben')" in refusal(write_table(tmp_path / "op1.csv", table))


def test_a_worksheet_for_each_case(tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {"op1": PHASES, "op2": SECOND}.items():
        worksheet = book.create_sheet(title)
        for row in (HEADER[1:], *rows):
            worksheet.append(row)
    book.save(tmp_path / "phases.xlsx")
    assert segments(tmp_path) == OP1 | {"op2": SECOND}


@pytest.mark.parametrize("overlap", [0.04, 0.27, 1])
def test_a_hand_over_is_trimmed_with_a_note(tmp_path, overlap):
    write_csv(tmp_path, [("op1", 0, 20 + overlap, "access"), *ROWS[1:]])
    assert segments(tmp_path) == OP1 and f"up to {overlap} s into the next one" in notes(tmp_path)


@pytest.mark.parametrize(
    ("header", "lacks"),
    [
        (("case", "when", "until", "label"), "none for the time"),
        (("case", "start", "end", "what"), "none for the true labels"),
        (("case", "start", "end", "prediction"), "none for the true labels"),
        (("who", "start", "end", "label"), "no `case` column"),
    ],
)
def test_a_refusal_names_the_headers_that_it_saw_and_the_one_that_it_lacks(tmp_path, header, lacks):
    message = refusal(write_table(tmp_path / "hernias.csv", [("Hernias",), header, *ROWS]))
    assert ", ".join(map(repr, header)) in message and lacks in message


def test_labels_that_are_not_read_are_named(tmp_path):
    write_csv(tmp_path, [(*row, "hook") for row in ROWS], (*HEADER, "tool"))
    assert "read from 'label', and not from 'tool'" in notes(tmp_path)


def test_odd_spaces_in_the_procedure_file_and_no_errors_that_follow_from_a_bad_one(tmp_path):
    write_csv(tmp_path, [("op1", 0, 60, "access"), ("op1", 10, 20, "grasper")])
    text = "format_version:\xa01\ntracks:\n\xa0\xa0instrument:\n    labels:\u202f[grasper]\n"
    (tmp_path / "procedure.yaml").write_text(text, "utf-8")
    assert segments(tmp_path, "instrument") == {"op1": [(10, 20, "grasper")]}
    (tmp_path / "procedure.yaml").write_text("tracks: [")
    assert "YAML" in (message := refusal(tmp_path)) and "overlaps" not in message


@pytest.mark.parametrize(("labels_last", "bytes_a_row"), [(1, 260), (250, 130)])
def test_a_long_sheet_is_not_held_as_rows(tmp_path, labels_last, bytes_a_row):
    count = 20_000
    rows = (f"op{n // 1000},{n % 1000},{n % 1000 + 1},step {n // labels_last % 7}" for n in range(count))
    write_lines(tmp_path / "annotations.csv", ["case,start,end,label", *rows])
    tracemalloc.start()
    cases = read_corpus(tmp_path).cases
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(len(case.tracks["phase"]) for case in cases.values()) == count // labels_last
    assert peak < bytes_a_row * count


def test_a_sheet_past_the_limit_on_cases_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CASES", 2)
    assert len(segments(write_csv(tmp_path, [(case, 0, 1, "open") for case in "aAb"]))) == 2
    assert "limit of 2 cases" in refusal(write_csv(tmp_path, [(case, 0, 1, "open") for case in "abc"]))


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("reference video", "atlas"),
        ("correct procedure", "yes"),
        ("manual label", "yes"),
        ("manual tool", "hook"),
        ("target class", "artery"),
        ("correct label", ""),
        ("actual start", ""),
        ("real time", "10:15:00"),
        ("annotated frames", 12),
    ],
)
def test_a_further_column_that_sounds_like_the_truth_displaces_nothing(tmp_path, heading, cell):
    write_csv(tmp_path, [("op1", *phase, cell) for phase in PHASES], (*HEADER, heading))
    assert segments(tmp_path) == {"op1": PHASES}


def test_such_a_column_is_read_alone_and_refused_as_a_second_opinion(tmp_path):
    write_csv(
        tmp_path, [("op1", *phase) for phase in PHASES], ("case", "actual start", "end", "manual label")
    )
    assert segments(tmp_path) == {"op1": PHASES}
    labels = [label for _, label in sampled(1)]
    rows = [("op1", time, label, labels[max(time - 3, 0)]) for time, label in enumerate(labels)]
    write_csv(tmp_path, rows, ("case", "time", "label", "manual label"))
    assert "'label' and 'manual label'" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("heading", "cell"), [("length", "3 cm"), ("duration", "#REF!"), ("duration (frames)", 9)]
)
def test_a_length_beside_an_end_is_a_further_column(tmp_path, heading, cell):
    write_csv(tmp_path, [("op1", *phase, cell) for phase in PHASES], (*HEADER, heading))
    assert segments(tmp_path) == {"op1": PHASES}


@pytest.mark.parametrize("has_time", [False, True])
def test_pictures_under_filename_are_frames(tmp_path, has_time):
    rows = [(f"{frame:05}.jpg", label, frame / 5) for frame, label in sampled(5)]
    write_table(tmp_path / "op1.csv", [("filename", "label", "time" if has_time else "blur"), *rows])
    assert segments(tmp_path, label_fps=5) == {"op1": PHASES}
