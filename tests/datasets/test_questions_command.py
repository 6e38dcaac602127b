import subprocess
import sys

import datasets
import pytest

from surgant.cli.main import main
from tests.layouts import write_cholec80, write_pitvis_change_points


@pytest.mark.parametrize(("suffix", "loader"), [("jsonl", "json"), ("parquet", "parquet")])
def test_the_file_opens_in_datasets_and_is_counted(tmp_path, capsys, monkeypatch, suffix, loader):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    write_pitvis_change_points(tmp_path / "data", [1], script=[(1, 9), (5, 3), (-1, 1)])
    write_pitvis_change_points(tmp_path / "data", [2], script=[(1, 9), (-1, 1)])
    out = tmp_path / f"questions.{suffix}"
    assert main(["questions", str(tmp_path / "data"), "--out", str(out), "--labels", "paper"]) == 0
    counts = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert counts[0] == ["task", "train", "test", "total"] and counts[-1] == ["total", "35", "14", "49"]
    rows = datasets.load_dataset(loader, data_files=str(out), cache_dir=tmp_path / "cache", split="train")
    assert len(rows) == 49
    assert rows[0] == {
        "case": "video_01",
        "time": 7.0,
        "split": "train",
        "task": "next_phase",
        "question": "What is the next phase?",
        "answer": "The next phase is sellar",
    }


@pytest.mark.parametrize(
    ("out", "flags", "message"),
    [
        ("kept.jsonl", [], "exists already"),
        ("new.csv", [], ".jsonl or .parquet"),
        ("new.jsonl", ["--test-cases", "9"], "`9` is not a case"),
        ("new.jsonl", ["--labels", "paper", "--fps", "0.01"], "give no questions"),
        ("new.jsonl", ["--fps", "1e9"], "past the limit"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(tmp_path, capsys, out, flags, message):
    data = write_cholec80(tmp_path / "data", [1, 2], video=False)
    (tmp_path / "kept.jsonl").write_text("kept")
    assert main(["questions", str(data), "--out", str(tmp_path / out), *flags]) == 2
    assert message in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"data", "kept.jsonl"}
    assert (tmp_path / "kept.jsonl").read_text() == "kept"


def test_it_does_not_import_torch(tmp_path):
    data = write_cholec80(tmp_path / "data", [1, 2], video=False)
    code = "import sys; from surgant.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "questions", data, "--out", tmp_path / "questions.jsonl"]
    assert subprocess.run(command, capture_output=True).returncode == 0
