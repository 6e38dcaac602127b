import datetime

import openpyxl
import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.splits import folds_for
from tests.layouts import write_cholec80

LABELS = "case,start,end,label\n" + "".join(f"op{n},0,5,open\nop{n},5,9,close\n" for n in (1, 2, 3))
CASES = "case,surgeon,date\nop1,Ana,2024-01-31\nop2,Bo,2024-02-01\nop3,Ana,\n"
EXPECTED = [
    {"surgeon": "Ana", "date": "2024-01-31"},
    {"surgeon": "Bo", "date": "2024-02-01"},
    {"surgeon": "Ana"},
]


def read(folder, **files):
    for name, text in ({"annotations": LABELS} | files).items():
        if text:
            (folder / f"{name}.csv").write_text(text)
    return read_corpus(folder)


def metadata(corpus):
    return [case.metadata for case in corpus.cases.values()]


@pytest.mark.parametrize(
    "cases",
    [
        CASES,
        CASES.replace("2024-01-31", "31 Jan 2024").replace("2024-02-01", "2024/02/01"),
        "Our cases\n\nVideo; Surgeon ;DATE\nOP1.mp4;Ana;31/01/2024\n;;\nop 2; Bo;01/02/2024\nop3;Ana;n/a\n",
        "surgeon\tdate\tCase ID\nAna\t1/31/2024\t1\nBo\t2/1/2024\t2\nAna\t\t3\nAna\t\t3\n",
    ],
)
def test_a_table_of_cases_as_people_save_it(tmp_path, cases):
    corpus = read(tmp_path, cases=cases)
    assert (metadata(corpus), corpus.notes) == (EXPECTED, [])


def test_a_workbook_beside_a_public_dataset(tmp_path):
    book = openpyxl.Workbook()
    for row in (["case", "date", "BMI"], [1, datetime.date(2024, 1, 31), 41.5], [9, None, 30]):
        book.active.append(row)
    book.save(write_cholec80(tmp_path, [1, 2], video=False) / "cases.xlsx")
    corpus = read_corpus(tmp_path)
    assert metadata(corpus) == [{"date": "2024-01-31", "bmi": "41.5"}, {}]
    assert [note.partition("xlsx ")[2] for note in corpus.notes] == [
        "lists cases that have no labels here: 9.",
        "does not list video02.",
    ]


def test_a_sheets_columns_count_if_they_keep_to_one_value_a_case(tmp_path):
    rows = ["case,start,end,label,Surgeon,comment,site", "a,0,5,open,Ana,fine,X", "a,5,9,close,,slow,Y"]
    corpus = read(tmp_path, annotations="\n".join([*rows, "b,0,5,open,Bo,,X"]), cases="case,surgeon\nb,Cy\n")
    assert metadata(corpus) == [{"surgeon": "Ana"}, {"surgeon": "Cy"}]
    assert any("`site` changes within a" in note for note in corpus.notes)


def test_labels_may_be_called_cases_and_cases_may_have_a_start_time(tmp_path):
    assert list(read(tmp_path, annotations="", cases=LABELS).cases) == ["op1", "op2", "op3"]
    diary = "case,start time,description,surgeon\nop1,08:30,hernia,Ana\nop2,11:00,hernia,Bo\n"
    corpus = read(tmp_path, annotations="", cases=diary, phases=LABELS)
    assert corpus.cases["op2"].metadata["surgeon"] == "Bo" and corpus.cases["op2"].labelled_end == 9


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (CASES + "op1,Bo,\n", "row 5 gives op1 a second surgeon"),
        (CASES + ",Bo,\n", "row 5 names no case"),
        (CASES + "op4,Lee, Bo,2024-02-02\n", "row 5 has more cells"),
        ("who,when\nAna,today\n", "no `case` column"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, cases, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, cases=cases)


def test_cross_validation_leaves_out_each_value_of_a_column(tmp_path):
    corpus = read(tmp_path, cases=CASES.replace("op3,Ana", "op3,ANA"))
    assert [split.test for split in folds_for(corpus, "Surgeon")] == [("op1", "op3"), ("op2",)]
    with pytest.raises(InputError, match="op3 has no date"):
        folds_for(corpus, "date")
    with pytest.raises(InputError, match="Their columns are: date, surgeon"):
        folds_for(corpus, "site")
