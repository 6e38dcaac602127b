import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgant.data.case_videos import CaseVideos
from surgant.data.importers.columns import find_blocks
from surgant.data.importers.findings import Findings
from surgant.data.importers.sheet import read_sheet
from surgant.data.read import read_corpus, read_with_predictions
from surgant.data.table import Table
from surgant.data.text import read_text, spreadsheet_safe, undo_spreadsheet_safe
from tests.own_cases.files import (
    HEADER,
    ROWS,
    by_case,
    refusal,
    segments,
    write_csv,
    write_table,
    write_video,
    write_xlsx,
)

EXPECTED = by_case(ROWS)


def with_times(spell):
    return [(case, spell(start), spell(end), label) for case, start, end, label in ROWS]


def clock(time):
    return f"{time // 3600:02.0f}:{time // 60 % 60:02.0f}:{time % 60:06.3f}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_encodings_and_separators(tmp_path, encoding, delimiter):
    rows = ROWS if delimiter == "," else with_times(lambda time: f"{time:.2f}".replace(".", ","))
    write_csv(tmp_path, rows, delimiter=delimiter, encoding=encoding)
    assert segments(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    "label", ["Präparation", "é", "Разрез", "切开", "µ-suture ±", "Cierre ✓", "a\u2212b", "Ñ"]
)
def test_utf_8_is_never_taken_for_something_else(tmp_path, label):
    assert label in read_text(write_csv(tmp_path, [("a", 0, 1, label)]))


@pytest.mark.parametrize(
    "header",
    [
        (" CASE ", "Start", "END", "Label "),
        ("Video name", "Start time (s)", "Stop (hh:mm:ss)", "Phase"),
        ("case_id", "begin_sec", "finish", "phase_name"),
        ("VideoID", "StartTime", "endtime", "Annotation"),
        ("Operation", "From", "To", "Activity"),
        ("File name", "Phase start", "Phase end", "Surgical phase label"),
        ("Case", "Onset time", "Offset time", "Label"),
        ("Clip", "In", "Out", "Category"),
        ("Cases", "Time in", "Time out", "Task"),
        ("cases", "starts", "ends", "labels"),
    ],
)
def test_header_spellings(tmp_path, header):
    write_csv(tmp_path, ROWS, header)
    assert segments(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("unit", "spell"),
    [
        ("", clock),
        ("", lambda time: f"{time // 60:.0f}:{time % 60:05.2f}"),
        ("", lambda time: f"{clock(time)[:8]}:{time % 1 * 25:02.0f}"),
        (" (ms)", lambda time: round(time * 1000)),
        (" [min]", lambda time: time / 60),
        (" frame", lambda time: round(time * 25)),
    ],
)
def test_time_spellings_and_units(tmp_path, unit, spell):
    write_csv(tmp_path, with_times(spell), ("case", f"start{unit}", f"end{unit}", "label"))
    assert segments(tmp_path, label_fps=25) == EXPECTED


def test_a_duration_can_stand_for_the_end(tmp_path):
    rows = [(case, start, end - start, label) for case, start, end, label in ROWS]
    write_csv(tmp_path, rows, ("case", "start", "duration", "label"))
    assert segments(tmp_path) == EXPECTED


def test_title_empty_rows_extra_columns_and_repeats(tmp_path):
    header = ("Patient", *HEADER, "Phase", "Start frame", "Notes")
    rows = [("p", *row, "x", 7, "slow, then fast; fine") for row in ROWS]
    table = [("Hernias, 2024; second try",), (), header, rows[0], [""] * 8, *rows[1:3], header, *rows[2:]]
    write_table(tmp_path / "annotations.csv", table)
    assert segments(tmp_path) == EXPECTED


@settings(max_examples=25)
@given(st.permutations([*ROWS, ("Hernia_2.MP4", 200, 210, " mesh,  FLAT")]))
def test_row_order_and_spelling_change_nothing(tmp_path_factory, rows):
    corpus = read_corpus(write_csv(tmp_path_factory.mktemp("cases"), rows))
    assert corpus.procedure.tracks["phase"].names == ("Préparation", "Dissection", "Mesh, flat")
    assert list(corpus.cases) == ["hernia 1", "hernia 2"]
    assert corpus.cases["hernia 2"].tracks["phase"].segments[-1][:3] == (200, 210, "Mesh, flat")


def test_cases_that_differ_in_where_their_numbers_part_stay_two(tmp_path):
    write_csv(tmp_path, [("1_11", 0, 5, "a"), ("11_1", 5, 9, "a")])
    assert list(segments(tmp_path)) == ["1_11", "11_1"]


def test_starts_only(tmp_path):
    header = ("case", "start", "label")
    rows = [("a", 9, "close"), ("a", 0, "open"), ("a", 5, "")]
    expected = {"a": [(0, 5, "open"), (9, 20, "close")]}
    assert "row 2: nothing says when 'close' ends" in refusal(write_csv(tmp_path, rows, header))
    assert segments(write_csv(tmp_path, [*rows, ("a", 20, "END")], header)) == expected
    write_video(tmp_path / "a.mp4", 20)
    assert segments(write_csv(tmp_path, rows, header)) == expected
    assert "the labels end at 1:01" in refusal(write_csv(tmp_path, [*rows, ("a", 60, "late")], header))


def test_a_timecode_counts_its_videos_frames(tmp_path):
    write_csv(tmp_path, [("a", "00:00:00:01", "00:00:03:03", "open")])
    assert "--label-fps" in refusal(tmp_path)
    write_video(tmp_path / "a.mp4", 4, rate=4)
    assert segments(tmp_path) == {"a": [(0.25, 3.75, "open")]}


def test_a_column_for_each_track(tmp_path):
    rows = [("a", 0, 5, "access", "cut"), ("a", 5, 9, "access", "spread"), ("a", 9, 12, "repair", "sew")]
    write_csv(tmp_path, rows, ("case", "start", "end", "Phase", "Step"))
    assert segments(tmp_path) == {"a": [(0, 9, "access"), (9, 12, "repair")]}
    assert segments(tmp_path, "step") == {"a": [(0, 5, "cut"), (5, 9, "spread"), (9, 12, "sew")]}


def test_instruments_may_overlap_and_a_gap_is_no_class(tmp_path):
    rows = [("a", 0, 9, "hook", "Tools"), ("a", 2, 5, "clip", "instrument"), ("a", 0, 4, "open", "")]
    rows += [("a", 4, 6, "", ""), ("a", 6, 9, "Unlabelled", "phase")]
    tracks = read_corpus(write_csv(tmp_path, rows, (*HEADER, "track"))).procedure.tracks
    found = {name: (track.exclusive, track.names) for name, track in tracks.items()}
    assert found == {"phase": (True, ("open",)), "instrument": (False, ("hook", "clip"))}


@pytest.mark.parametrize("time_format", ["h:mm:ss", "[h]:mm:ss", "mm:ss.0"])
def test_time_cells(tmp_path, time_format):
    write_xlsx(tmp_path, with_times(lambda time: datetime.timedelta(seconds=time)), time_format)
    assert segments(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("typed", "time_format", "cause"),
    [
        (datetime.time(2, 30), "h:mm", "holds 2:30 as hours and minutes"),
        (datetime.timedelta(hours=25, minutes=10), "[h]:mm:ss", "turned 25:10 into hours"),
        (datetime.datetime(2024, 5, 12), "d-mmm", "is not a time"),
    ],
)
def test_time_cells_that_a_spreadsheet_changed(tmp_path, typed, time_format, cause):
    message = refusal(write_xlsx(tmp_path, [("a", 0, typed, "open")], time_format))
    assert "row 2" in message and cause in message


def test_the_video_shows_that_minutes_became_hours(tmp_path):
    write_csv(tmp_path, [("a", "00:00:00", "00:20:00", "open"), ("a", "00:20:00", "01:00:00", "close")])
    assert segments(tmp_path)["a"][-1] == (1200, 3600, "close")
    write_video(tmp_path / "a.mp4", 60)
    assert "row 2: 00:20:00 is far past the video's end, as if a spreadsheet" in refusal(tmp_path)


def test_a_workbook_with_a_title_and_empty_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        (),
        ("Hernias",),
        (),
        (),
        (None, *HEADER),
        *((None, *row) for row in ROWS[:2]),
        (),
        (),
        ("",),
    ):
        book.active.append(row)
    for row in ROWS[2:]:
        book.active.append((None, *row, "a remark"))
    book.save(tmp_path / "annotations.xlsx")
    assert segments(tmp_path) == EXPECTED


def test_accents_and_a_last_dot_make_no_new_label(tmp_path):
    write_csv(tmp_path, [("a", 0, 1, "Pre\u0301pa"), ("a", 1, 2, "Pre\u0301pa"), ("a", 2, 3, "prépa.")])
    assert read_corpus(tmp_path).procedure.tracks["phase"].names == ("Prépa",)


def test_every_visible_sheet_of_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    for title, rows in {"one": ROWS[:3], "two": ROWS[3:], "old": [("hernia 1", 0, 1, "x")]}.items():
        sheet = book.create_sheet(title)
        for row in (HEADER, *rows):
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "annotations.xlsx")
    assert segments(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,0,9,open\na,5,12,close", "row 3: 'close' starts at 5 s and overlaps 'open' (row 2)"),
        ("a,9,5,open", "row 2: it ends at 5 s, before its start"),
        ("a,0,5,open\n,5,9,close", "row 3: it names no case"),
        ("a,,5,open", "row 2: it has no start"),
        ("a,1,5,2,5,open", "row 2: it has more cells than the header"),
        ('a,0,5,"open\na,5,9,close', "row 2: unexpected end of data"),
        ('a,300,900,open\na,"1,100","1,200",close', "row 3: 1,100 could be 1100 or 1.100"),
        ('a,"30,5",900,open\na,1.100,1.200,close', "row 3: 1.100 could be 1100 or 1.100"),
        ("", "holds no labelled time"),
    ],
)
def test_ambiguous_rows_are_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "annotations.csv").write_text(f"case,start,end,label\n{text}")
    message = refusal(tmp_path)
    assert cause in message and str(tmp_path) in message


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (("case", "start", "Start", "label"), "could be the start"),
        (("case", "start", "end (roughly)", "label"), "may hold the ends"),
        (("who", "start", "end", "label"), "no `case` column"),
        (("case", "when", "end", "label"), "No labels can be found"),
        (("case", "start frame", "end frame", "label"), "Give --label-fps"),
    ],
)
def test_ambiguous_headers(tmp_path, header, cause):
    assert cause in refusal(write_csv(tmp_path, [("a", 0, 5, "open")], header))


@given(st.text("'=+-@a\t", max_size=5))
def test_protection_from_spreadsheets_is_undone_exactly(text):
    assert not spreadsheet_safe(text).startswith(("=", "+", "-", "@", "\t"))
    assert undo_spreadsheet_safe(spreadsheet_safe(text)) == text


def test_a_reports_timeline_reads_back_as_a_prediction_and_never_as_the_truth(tmp_path):
    labels = ["=1+1", "+ve", "-", "@x", "'=quoted", "'plain"]
    rows = [
        ("'=a", n / 3, (n + 1) / 3, spreadsheet_safe(label), "step", 0.5) for n, label in enumerate(labels)
    ]
    table = [(*HEADER, "track", "confidence"), *rows, ("'=a", 2, 3, "", "step", "")]
    report = write_table(tmp_path / "timeline.csv", table)
    (tmp_path / "timeline.json").write_text('{"format_version": 1}')
    for data in (tmp_path, report, write_table(tmp_path / "copies" / "a.csv", table)):
        assert "is a model's prediction. Give it as --predictions" in refusal(data)
    corrected = [("'=a", n, n + 1, spreadsheet_safe(label), "step") for n, label in enumerate(labels)]
    write_csv(tmp_path, corrected, (*HEADER, "track"))
    assert segments(tmp_path, "step") == {"=a": [(n, n + 1, label) for n, label in enumerate(labels)]}
    _, predicted = read_with_predictions(tmp_path, [tmp_path])
    read = predicted[tmp_path].cases["=a"].tracks["step"].segments
    assert read == tuple((n / 3, (n + 1) / 3, label, 0.5) for n, label in enumerate(labels))


@pytest.mark.parametrize(
    ("label", "encoding"), [("Разрез", "cp1251"), ("切开", "gbk"), ("切開", "cp932"), ("Założenie", "cp1250")]
)
def test_a_name_in_another_code_page_is_refused_but_a_comment_is_not(tmp_path, label, encoding):
    assert "row 2" in (message := refusal(write_csv(tmp_path, [("a", 0, 5, label)], encoding=encoding)))
    assert "UTF-8" in message
    write_csv(tmp_path, [("a", 0, 5, "open", label)], (*HEADER, "comment"), encoding=encoding)
    assert segments(tmp_path) == {"a": [(0, 5, "open")]}


def test_other_tables_beside_the_annotations_are_only_noted(tmp_path):
    strays = {"notes.csv": '"a" said', "patients.xlsx": "locked", "log.csv": "start,end,event\n8:00,9:00,x"}
    for name, text in strays.items():
        (tmp_path / name).write_text(text)
    assert all(name in refusal(tmp_path) for name in strays)
    write_csv(tmp_path, ROWS)
    (note,) = read_corpus(tmp_path).notes
    assert all(name in note for name in strays) and segments(tmp_path) == EXPECTED
    (tmp_path / "more.csv").write_text('case,start,end,label\nb,0,5,"open')
    assert "more.csv, row 2" in refusal(tmp_path)


def test_a_numbered_sheet_is_not_taken_for_pitvis(tmp_path):
    write_csv(tmp_path, ROWS).rename(tmp_path / "annotations_01.csv")
    assert segments(tmp_path) == EXPECTED


def test_reading_stops_once_the_list_of_problems_is_full(tmp_path):
    (tmp_path / "annotations.csv").write_text("case,start,end,label\n" + "a,soon,5,open\n" * 300)
    assert refusal(tmp_path).startswith("The first 200 problems")
    table = Table(tmp_path, iter([(1, ["case", "start", "label"])]))
    rows = iter([(number, ["a", "soon", "open"]) for number in range(300)])
    read_sheet(table, rows, find_blocks(table, predicted=False), "", Findings(CaseVideos(tmp_path)))
    assert len(list(rows)) == 99
