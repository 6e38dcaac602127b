import csv
import json
import subprocess
import sys

from PIL import Image

from surgant.cli.main import main
from tests.evaluation.folders import CASES, write_labels


def run(capsys, *arguments, status=0):
    assert main(["evaluate", *map(str, arguments), "--fps", "0.1"]) == status
    return capsys.readouterr()


def test_the_table_has_baselines_and_cases_and_withholds_the_intervals_of_few(data, capsys):
    out = run(capsys, "--data", data, "--train-cases", "1", "--test-cases", "3,4").out
    lines = [line.split() for line in out.splitlines()]
    assert ["constant", "clock"] in lines
    assert ["phase_accuracy", "62.50", "71.25"] in lines
    assert "intervals are withheld below 10 cases" in out and "*" not in out
    assert ["a4", "75.00", "62.50"] in lines


def test_ten_cases_get_intervals(tmp_path, capsys):
    data = write_labels(tmp_path, {f"c{n}": {"open": n, "cut": 20 - n} for n in range(1, 12)})
    flags = ("--data", data, "--test-cases", "2-11")
    low, high = json.loads(run(capsys, *flags, "--json").out)["intervals"]["constant"]["phase_accuracy"]
    assert 50 < low < 67.5 < high < 85
    assert f"67.50 [{low:.1f}, {high:.1f}]" in run(capsys, *flags).out


def test_json_and_the_comparison_agree(data, capsys):
    flags = ("--data", data, "--train-cases", "1", "--test-cases", "3,4")
    result = json.loads(run(capsys, *flags, "--json").out)
    assert result["rows"]["clock"]["phase_accuracy"] == 71.25
    assert result["differences"]["clock"]["constant"]["phase_accuracy"]["value"] == 8.75
    assert result["classes"]["phase"]["constant"]["cut"]["recall"] == 100
    lines = [line.split() for line in run(capsys, *flags, "--compare", "clock", "constant").out.splitlines()]
    assert ["phase_accuracy", "a4", "62.50", "75.00", "-12.50"] in lines
    assert "Choose from clock, constant" in run(capsys, *flags, "--compare", "clock", "x", status=2).err


def test_names_stay_text_in_every_file_and_nothing_is_overwritten(tmp_path, capsys):
    name, phases = r"=1+1 & 50% \x", {r"$\nonsense$": 1, "_b": 2}
    data = write_labels(tmp_path / "data", {name: phases, "other": phases}, "../up")
    out = tmp_path / "out"
    run(capsys, "--data", data, "--test-cases", name, "--out", out)
    with (out / "results.csv").open() as file:
        assert {row["case"] for row in csv.DictReader(file)} == {"", f"'{name}"}
    assert r"=1+1 \& 50\% \textbackslash{}x" in (out / "results.tex").read_text()
    plots = sorted(out.glob("*.png"))
    assert [path.name.split("-")[0] for path in plots] == [
        "___up_left",
        "confusion",
        "surgery_left",
        "timelines",
    ]
    assert all(len(Image.open(path).getcolors(10**6)) > 10 for path in plots)
    before = (out / "results.json").read_text()
    assert "not empty" in run(capsys, "--data", data, "--out", out, status=2).err
    assert (out / "results.json").read_text() == before


def test_without_a_model_torch_is_not_needed_and_notes_appear_once(data, tmp_path):
    predictions = write_labels(tmp_path / "p", {"a4": CASES["a4"], "stray": CASES["a1"]})
    code = (
        "import sys; from surgant.cli.main import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", code, "evaluate", "--data", data, "--predictions", predictions, "--json"]
    command += ["--fps", "0.1"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "offline" in json.loads(done.stdout)["rows"]
    assert done.stderr.count("no labels for stray") == 1


def test_two_processes_print_once_what_one_prints(data, launch, capsys):
    flags = ("--data", data, "--predictions", data, "--json")  # four folds, with no model to import
    out = launch("-m", "surgant", "evaluate", *flags, "--fps", "0.1")
    assert [line for line in out.splitlines() if line.startswith("{")] == run(capsys, *flags).out.splitlines()
