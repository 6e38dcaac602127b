"""Damaged files raise nothing but InputError, and those past a limit are refused in little memory."""

import json
import os
import random
import re
import subprocess
import sys
import zipfile

import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.summary import as_json, as_tables
from surgant.data.text import MAX_LABEL_BYTES
from tests.own_cases import files
from tests.own_cases.test_procedure_file import PROCEDURE

FUZZ_RUNS = int(os.environ.get("SURGANT_FUZZ_RUNS", 40))
ROWS = [("a", 0, 0.2, "incision"), ("a", 0.2, 0.4, "mesh"), ("b", 0.12, 0.4, "incision")]
ODD = [
    *(
        "",
        "-1",
        "0",
        "1e999",
        "NaN",
        "9" * 5000,
        "0:61",
        "1,234",
        "00:00:01:99",
        "²",
        "٣",
        "\\ud800",
        "\\U99999999",
    ),
    *(
        "null",
        "true",
        "[]",
        "{}",
        "[[1]]",
        '"',
        "'",
        ",",
        ";",
        "\t",
        "\n",
        "\r",
        "\0",
        "<",
        "&",
        "*a",
        ": ",
        "_",
    ),
    *("case", "start", "end", "step", "track", "Time", "STOP", "POINT", "frame", "hh:mm", "outside", "../.."),
    *("part", "fps", "duration", "file", "unit", "offset", "prediction", "1e99", "1.mp4"),
]


def mutated(content, rng):
    """Replace, swap, repeat or cut a few words or bytes."""
    pieces = re.findall(rb'"[\w. ]*"|[\w.]+|.' if rng.random() < 0.3 else rb"[\w.]+|.", content, re.DOTALL)
    words = [at for at, piece in enumerate(pieces) if len(piece) > 1 or piece.isalnum()]
    for _ in range(rng.randint(1, 3)):
        at = rng.choice(words if rng.random() < 0.8 else range(len(pieces)))
        odd = rng.choice(ODD).encode()
        pieces[at] = rng.choice([odd, odd, odd, rng.choice(pieces), pieces[at] * 2, rng.randbytes(2)])
    return b"".join(pieces[: None if rng.random() < 0.9 else at])


def repack(path, change):
    with zipfile.ZipFile(path) as book:
        members = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, content in members.items():
            book.writestr(name, change(content) if name.endswith("sheet1.xml") else content)


def write_procedure(folder, rows):
    files.write_csv(folder, rows)
    (path := folder / "procedure.yaml").write_text(PROCEDURE, "utf-8")
    return path


def write_samples(folder, rows):
    samples = [(frame, "ab"[frame > 5], "ab"[frame > 7], 25) for frame in range(14)]
    return files.write_table(folder / "op1.csv", [("frame", "label", "pred", "fps"), *samples])


def write_across(folder, rows):
    table = [("", "a", "", "b"), ("Phase", *("Start", "End") * 2), ("x", 0, 5, 0, 9), ("y", 5, 7, 9, 12)]
    return files.write_table(folder / "steps.csv", table)


def write_in_parts(folder, rows):
    for number in (1, 2):
        files.write_video(folder / "a" / f"{number}.mp4", 3)
    header = ("case", "start_part", "start", "end_part", "end", "label")
    return files.write_csv(folder, [("a", 1, 0, 1, 2, "x"), ("a", 1, 2, 2, 3, "y")], header)


def write_pictures(folder, rows):
    tag = '<image id="{0}" name="{0}1.png"><tag label="x"><attribute name="v">p{0}</attribute></tag></image>'
    text = files.cvat("a", "".join(map(tag.format, range(3))), "<stop_frame>2</stop_frame>")
    (path := folder / "annotations.xml").write_text(text)
    return path


@pytest.mark.parametrize(
    "write", [*files.WRITERS, write_procedure, write_samples, write_across, write_in_parts, write_pictures]
)
def test_fuzzing(tmp_path, write):
    path, rng, refused = write(tmp_path, ROWS), random.Random(0), 0
    content = path.read_bytes()
    for _ in range(FUZZ_RUNS):
        if path.suffix == ".xlsx" and rng.random() < 0.8:
            path.write_bytes(content)
            repack(path, lambda sheet: mutated(sheet, rng))
        else:
            path.write_bytes(mutated(content, rng))
        try:
            corpus = read_corpus(tmp_path, label_fps=files.RATE)
        except InputError:
            refused += 1
            continue
        as_tables(corpus, {}).encode()
        for case in json.loads(json.dumps(as_json(corpus, {}), allow_nan=False))["cases"].values():
            for track, held in case["segments"].items():
                names = corpus.procedure.tracks[track].names
                assert all(0 <= start < end and label in names for start, end, label in held)
    assert refused


def write_past_limits(root):
    """Return the words that each folder's refusal must hold."""

    def folder(name):
        (root / name).mkdir()
        return root / name

    expected = {}
    for suffix in ("csv", "xlsx", "json", "xml", "eaf"):
        with (folder(suffix) / f"annotations.{suffix}").open("wb") as file:
            file.truncate(20 * MAX_LABEL_BYTES)
        expected[suffix] = "limit of 100 MB"
    for write in (files.write_csv, files.write_elan, files.write_cvat_video, files.write_label_studio):
        write(folder(write.__name__), [("a", 0, 10**9, "open")])
        expected[write.__name__] = "limit of 12 hours"
    repack(files.write_xlsx(folder("unpacking"), ROWS), lambda sheet: sheet + b" " * MAX_LABEL_BYTES)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doctype = f'<!DOCTYPE a [<!ENTITY e0 "lol">{entities}]>'
    (folder("entities") / "annotations.xml").write_text(doctype + files.cvat("&e10;", ""))
    repack(
        files.write_xlsx(folder("sheet entities"), ROWS),
        lambda sheet: doctype.encode() + sheet.replace(b"<v>0", b"<v>&e10;"),
    )
    references = ", ".join(f"&r{n + 1} [{f'*r{n}, ' * 10}]" for n in range(10))
    write_procedure(folder("references"), ROWS).write_text(f"name: [&r0 a, {references}]")
    write_procedure(folder("brackets"), ROWS).write_text("[" * 500_000)
    write_procedure(folder("long"), ROWS).write_text("# comment\n" * 200_000)
    (folder("nested") / "export.json").write_text('["timelinelabels", ' + "[" * 500_000)
    return expected | {
        "unpacking": "limit of 100 MB",
        "entities": "DOCTYPE",
        "sheet entities": "damaged",
        "references": "reference",
        "brackets": "too many brackets",
        "long": "limit of 1 MB",
        "nested": "not valid JSON",
    }


CAPPED = """
import json, pathlib, resource, sys
import openpyxl
from surgant import InputError
from surgant.data.read import read_corpus

now = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (now + 64 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
refusals = {}
for folder in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_corpus(folder, label_fps=25)
    except InputError as error:
        refusals[folder.name] = "out of memory" if isinstance(error.__cause__, MemoryError) else str(error)
print(json.dumps(refusals))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_limits_are_refused_under_a_memory_cap(tmp_path):
    expected = write_past_limits(tmp_path)
    refusals = json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path]))
    assert {
        name: refusals.get(name) for name in expected if expected[name] not in refusals.get(name, "")
    } == {}


def test_a_workbook_that_claims_a_vast_or_tiny_size_is_read(tmp_path):
    for size in (b"A1:XFD1048576", b"A1"):
        repack(files.write_xlsx(tmp_path, ROWS), lambda sheet, size=size: sheet.replace(b"A1:D4", size))
        assert files.segments(tmp_path) == files.by_case(ROWS)
