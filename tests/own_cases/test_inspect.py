import json
import subprocess
import sys

import pytest
from PIL import Image

from surgant.cli.main import main
from surgant.data.contact_sheet import FRAME_SIZE
from tests.own_cases.files import write_csv, write_video


@pytest.fixture
def folder(tmp_path):
    write_video(tmp_path / "a" / "part_1.mp4", 10, level=lambda time: 40)
    write_video(tmp_path / "a" / "part_2.mp4", 10, level=lambda time: 200)
    write_csv(
        tmp_path,
        [("a", 0, 10, "dark"), ("a", 10, 14, "light"), ("a", 19, 22, "light"), ("007", 0, 5, "dark")],
    )
    return tmp_path


def test_json(folder, capsys):
    assert main(["inspect", str(folder), "--json"]) == 0
    output = capsys.readouterr()
    cases = json.loads(output.out)["cases"]
    assert {name: case["duration"] for name, case in cases.items()} == {"007": 5, "a": 20}
    assert cases["a"]["segments"] == {"phase": [[0, 10, "dark"], [10, 14, "light"], [19, 20, "light"]]}
    assert "trimmed" in output.err


def test_tables(folder, capsys):
    assert main(["inspect", str(folder)]) == 0
    lines = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
    assert "a 2 0:20 1 32x16 75% in 3 segments, 1 gap (longest 0:14-0:19)" in lines
    assert {"007 0 0:05 - - 100% in 1 segment", "dark 2 2 0:15 0:07"} <= lines


def test_a_problem_leaves_the_tables_but_no_json(folder, capsys):
    (folder / "007.mp4").write_bytes(b"no video")
    assert main(["inspect", str(folder)]) == 2
    output = capsys.readouterr()
    assert "32x16" in output.out and "007.mp4" in output.err
    assert main(["inspect", str(folder), "--json"]) == 2
    assert not capsys.readouterr().out


def test_the_contact_sheet_shows_both_sides_of_a_change(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("sheets")
    assert main(["inspect", str(folder), "--contact-sheet", str(out)]) == 0
    (path,) = out.iterdir()
    with Image.open(path) as page:
        levels = [page.convert("L").getpixel((int(FRAME_SIZE[0] * frames), 60)) for frames in (0.5, 1.5)]
    assert levels == pytest.approx([40, 200], abs=10)


def test_it_needs_no_torch(folder):
    code = "import sys; sys.modules['torch'] = None; from surgant.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "inspect", folder, "--contact-sheet", folder / "sheets"]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_videos_that_have_no_labels_yet(tmp_path, capsys):
    lengths = {"case 1.mp4": 2, "case 2.mp4": 3, "c/part_1.mp4": 1, "c/part_2.mp4": 3}
    lengths |= {"may/2024-05-02.mp4": 5, "may/2024-05-03.mp4": 6}
    for name, seconds in lengths.items():
        write_video(tmp_path / name, seconds)
    (tmp_path / "README.txt").write_text("To be labelled.")

    def durations(data):
        assert main(["inspect", str(data), "--json"]) == 0
        return {name: case["duration"] for name, case in json.loads(capsys.readouterr().out)["cases"].items()}

    assert durations(tmp_path) == {"case 1": 2, "case 2": 3, "c": 4, "2024-05-02": 5, "2024-05-03": 6}
    assert (durations(tmp_path / "case 2.mp4"), durations(tmp_path / "c")) == ({"case 2": 3}, {"c": 4})
    assert main(["inspect", str(tmp_path)]) == 0 and "no labels yet" in capsys.readouterr().err
    assert main(["questions", str(tmp_path), "--out", str(tmp_path / "q.jsonl")]) == 2
    write_csv(tmp_path, [])
    assert len(durations(tmp_path)) == 5
    write_csv(tmp_path, [("case 1", 0, 2, "open")], ("case", "when", "until", "label"))
    assert main(["inspect", str(tmp_path)]) == 2 and "none for the time" in capsys.readouterr().err
