import re
from pathlib import Path

import pytest

from surgant.cli.main import main
from surgant.data.read import read_corpus
from surgant.demo.tour import demo
from surgant.evaluation import evaluate


def run_readme_example(folder):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    exec(
        re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1].replace("surgant-demo", folder.as_posix()), {}
    )


def test_the_operations_vary_in_order_and_length(operations):
    cases = read_corpus([operations]).cases.values()
    assert len({tuple(segment.label for segment in case.tracks["phase"]) for case in cases}) == 5
    assert len({case.labelled_end for case in cases}) > 3


def test_the_demo_ends_with_a_report_and_can_be_run_again(backbone, tmp_path, capsys):
    tiny = ["--encoder", backbone("dinov2"), "--language-model", backbone("gpt2"), "--max-pairs", "16"]
    report = demo(tmp_path, tiny, pace=0.1)
    printed = capsys.readouterr().out
    assert "synthetic" in report.read_text("utf-8")
    assert printed.count("truth: ") == printed.count("no video: ") == 14
    run_readme_example(tmp_path)
    assert capsys.readouterr().out.startswith("[")
    assert demo(tmp_path, ["--no-such-flag"]) == report
    assert capsys.readouterr().out == printed


def test_the_demo_leaves_a_folder_of_other_files_alone(tmp_path, capsys):
    (tmp_path / "mine.txt").write_text("mine")
    assert main(["demo", "--out", str(tmp_path)]) == 2
    assert "other files" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


@pytest.mark.download
def test_the_real_demo_beats_its_no_video_baseline_and_its_language_model_sees(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    table = re.findall(
        r"^(\w+_(?:accuracy|mae)) +(\S+) +(\S+) +(\S+)$", capsys.readouterr().out, re.MULTILINE
    )
    assert len(table) == 7
    for metric, forecast, _, blind in table:
        assert (
            (float(forecast) < float(blind)) if metric.endswith("_mae") else (float(forecast) > float(blind))
        )

    run_readme_example(tmp_path)
    truth = read_corpus([tmp_path / "operations"]).cases["synthetic_06"].tracks["phase"]
    following = next(segment.label for segment in truth if segment.start > 180)
    assert capsys.readouterr().out == f"['The next phase is {following}']\n"

    rows = evaluate(tmp_path / "model", data=tmp_path / "operations", moments=16).board("language_model").rows
    for metric in ("phase_accuracy", "next_phase_accuracy", "instrument_accuracy"):
        assert rows["language_model"][metric] > rows["language_model_swapped"][metric] + 25
