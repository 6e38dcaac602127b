import json
import shutil

import pytest
from transformers import AutoModel

from modeling_surgant.checkpoint_files import payload
from surgant.analysis import load_analysis
from surgant.cli.main import main
from surgant.data.read import read_corpus
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.running_case import RunningCase
from tests.evaluation.folders import write_labels

QUICK, SLOW = "Dr Okonkwo", "Dr Lindqvist"


@pytest.fixture(scope="module")
def run(training_flags, operations, tmp_path_factory):
    """A run that also learnt from a slow surgeon's cases, which have no video."""
    data = shutil.copytree(operations, tmp_path_factory.mktemp("told") / "data")
    filmed = read_corpus(data).cases
    slow = {
        f"slow_{letter}": {each.label: (each.end - each.start) / 20 for each in case.tracks["phase"]}
        for letter, case in zip("abcde", filmed.values(), strict=True)
    }
    others = write_labels(data.with_name("others"), slow)
    for folder, names, surgeon in ((data, filmed, QUICK), (others, slow, SLOW)):
        rows = [f"{name},{surgeon},{surgeon == SLOW}" for name in names]
        (folder / "cases.csv").write_text("\n".join(["case,surgeon,duration over an hour", *rows]))
    flags = ["--data", str(data), str(others), "--train-cases", ",".join(["1-3", *slow])]
    assert main(["train", *training_flags, *flags, "--output-dir", str(data.with_name("run"))]) == 0
    return data.with_name("run")


@pytest.fixture
def video(operations):
    return operations / "synthetic_05.mp4"


def test_every_way_of_asking_takes_the_surgeon(run, video, tmp_path, capsys):
    def asked(*flags):
        assert main(["ask", str(run), str(video), "--at", "0", "--json", *flags]) == 0
        return next(
            each["value"] for each in json.loads(capsys.readouterr().out) if each["task"] == "surgery_left"
        )

    told = ["--with", f"Surgeon={SLOW.upper()}"]
    slow = asked(*told)
    assert slow > 1.5 * asked("--with", f"surgeon={QUICK}")
    assert asked("--with", "surgeon=Dr New", "--with", "duration over an hour=True") == asked()

    assert main(["watch", str(run), str(video), *told]) == 0
    first = json.loads(capsys.readouterr().out.partition("\n")[0])
    assert first["answers"]["surgery_left"]["value"] == pytest.approx(slow, abs=0.01)
    assert main(["narrate", str(run), str(video), "--out", str(tmp_path), *told]) == 0
    analysis = load_analysis(tmp_path / "timeline.json")
    assert analysis.forecasts.tasks["surgery_left"].values[0] == pytest.approx(slow, abs=0.01)
    assert analysis.metadata == {"Surgeon": SLOW.upper()}
    for label, until in first["until"]["phase"].items():
        assert analysis.forecasts.outlooks.until["phase"][label].values[0] == pytest.approx(
            until["minutes"], abs=0.02
        )
    assert "soonest phase to come" in (tmp_path / "report.html").read_text()

    features = RunningCase.of(load_checkpoint(run), video, 0).features[[0]]
    model = AutoModel.from_pretrained(run, trust_remote_code=True)
    forecast = model.forecast(video_features=features, times=[0], metadata={"surgeon": SLOW})
    assert forecast.surgery_left.median / 60 == pytest.approx(slow, abs=0.01)
    assert first["ends_within"]["15"] == pytest.approx(forecast.ends_within(900), abs=0.005)


def test_a_value_that_the_model_does_not_know_is_named(run, caplog):
    load_checkpoint(run).given({"surgeon": SLOW, "site": "Oslo"})
    assert "learnt nothing from site=Oslo," in caplog.text


def test_names_are_neither_published_nor_exported(run, tmp_path):
    def naming(paths):
        return [path.name for path in paths if b"lindqvist" in path.read_bytes().lower()]

    assert naming(path for path in run.rglob("*") if path.is_file()) == ["groups.json"]
    assert main(["export", str(run), "--out", str(tmp_path)]) == 0
    assert not naming([*(run / name for name in payload(run)), *tmp_path.iterdir()])
    assert load_checkpoint(tmp_path).given({"surgeon": SLOW}).workflow.used_metadata == {}
