import pytest

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.read import read_corpus
from surgant.procedures import builtin
from tests.own_cases.files import HEADER, refusal, segments, write_csv

PROCEDURE = """
name: Hernienoperation für Erwachsene
tracks:
  step:
    labels:
      incision: {phase: access, aliases: [cut, 01], sentences: Opening the skin.}
      no: {phase: Access}
      haemostasis:
      mesh: {phase: repair}
  instrument:
    labels: [hook]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "procedure.yaml").write_text(PROCEDURE, "cp1252")
    return tmp_path


def test_aliases_sentences_and_phases_from_steps(folder):
    write_csv(
        folder, [("a", 0, 2, "CUT"), ("a", 2, 3, "haemostasis"), ("a", 3, 4, "no"), ("a", 5, 9, "Mesh")]
    )
    procedure = read_corpus(folder).procedure
    assert (procedure.name, list(procedure.tracks)) == ("Hernienoperation für Erwachsene", ["phase", "step"])
    assert procedure.tracks["step"].find("01").sentences == ("Opening the skin.",)
    assert segments(folder, "step")["a"][0] == (0, 2, "incision")
    assert [(start, end, label.lower()) for start, end, label in segments(folder)["a"]] == [
        (0, 4, "access"),
        (5, 9, "repair"),
    ]


def test_phases_of_the_sheet_are_kept(folder):
    write_csv(folder, [("a", 0, 9, "cut", "step"), ("a", 0, 9, "repair", "phase")], (*HEADER, "track"))
    assert segments(folder) == {"a": [(0, 9, "repair")]}


def test_an_unknown_label_comes_with_the_nearest(folder):
    write_csv(folder, [("a", 0, 2, "hemostasis"), ("b", 0, 2, "hemostasis")])
    message = refusal(folder)
    assert "row 2 (2 times in all): 'hemostasis'" in message and "the nearest is 'haemostasis'" in message


def test_without_a_procedure_a_likely_slip_is_noted(tmp_path):
    labels = ("haemostasis", "hemostasis", "anastomosis 1", "anastomosis 2")
    (note,) = read_corpus(
        write_csv(tmp_path, [("a", n, n + 1, label) for n, label in enumerate(labels)])
    ).notes
    assert "'haemostasis' and 'hemostasis' look alike" in note


def test_labels_take_a_known_procedures_spelling(tmp_path):
    write_csv(tmp_path, [("video_01", 0, 5, "Tumour_Excision"), ("video_01", 5, 9, "stop bleeding")])
    (tmp_path / "procedure.yaml").write_text(
        "tracks: {step: {labels: {Haemostasis: {aliases: stop bleeding}}}}"
    )
    known = {"procedure": builtin("pitvis")}
    assert segments(tmp_path, "step", **known) == {
        "video_01": [(0, 5, "tumour excision"), (5, 9, "haemostasis")]
    }
    assert segments(tmp_path, **known) == {"video_01": [(0, 9, "sellar")]}


def test_saving_and_loading(folder):
    procedure = Procedure.parse(PROCEDURE, "text")
    procedure.save(folder / "again.yaml")
    assert Procedure.load(folder / "again.yaml") == procedure


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format_version: 2", "Upgrade"),
        ("trakcs:", "unknown entry `trakcs`"),
        ("name: [a]", "must be one text"),
        ("tracks:\n  phase:\n    labels:\n      a:\n      a:", "line 5 repeats `a`"),
        ("tracks: {phase: , Phase: }", "twice"),
        ("tracks: {phase: {labels: {a: {aliases: B}, b: }}}", "names both"),
        ("tracks: {phase: {labels: [a]}, step: {labels: {s: {phase: b}}}}", "`b` of `s` is not in"),
        ("tracks: {gesture: {labels: {g: {phase: b}}}}", "only those of `step`"),
        ("tracks: {phase: {exclusive: maybe}}", "true or false"),
        ("tracks: [", "line 1"),
    ],
)
def test_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        Procedure.parse(text, "procedure.yaml")
