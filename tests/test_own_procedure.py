"""A procedure that the product has never heard of, from a messy spreadsheet and a recorder's split videos."""

import json

import pytest

from surgant.cli.main import main
from tests import layouts
from tests.clip.tiny_clip import write_clip
from tests.hub.payloads import assert_clean, download, run_snippet

STEPS = ["Zugang", "Präparation", "Netz einlegen", "Verschluss"]
PATIENT = "Müller Hilde"


@pytest.fixture
def ward(tmp_path):
    folder, rows = tmp_path / "Station 3", []
    for number in range(1, 6):
        name, seconds = f"{PATIENT} {number}", []
        for step, label in enumerate(STEPS):
            start = len(seconds)
            seconds += [step] * (12 + (number * (step + 2)) % 9)
            spelling = [label, label.upper(), f" {label} "][(number + step) % 3 if number < 3 else 0]
            rows.append(f"{name};{start},0;{len(seconds) // 60}:{len(seconds) % 60:02};{spelling};ok")
        for part, labels in {9: seconds[:25], 10: seconds[25:]}.items():
            layouts.write_video(folder / name / f"ch1_video_{part}.mp4", labels, seed=100 * number + part)
    lines = ["Hernien 2026;;;;", ";;;;", "Video; BEGIN ;Stop;Phase;Notiz", *reversed(rows), ";;;;"]
    (folder / "annotations.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    return folder


def test_from_a_recorders_folder_to_reports_with_both_models(ward, backbone, hub, tmp_path, capsys):
    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 0
        return capsys.readouterr().out

    cases = json.loads(run("inspect", ward, "--json"))["cases"]
    assert [[label for *_, label in case["segments"]["phase"]] for case in cases.values()] == [STEPS] * 5

    common = ["--use-cpu", "--test-cases", 5, "--no-score-test-cases", "--crop", 2, 2, 28, 28, "--output-dir"]
    models = ["--encoder", backbone("dinov2"), "--language-model", backbone("gpt2")]
    run("train", "--data", ward, *models, "--max-steps", 2, *common, tmp_path / "surgant")
    clip = ["--clip", write_clip(tmp_path / "base"), "--learning-rate", 3e-3]
    run("train-clip", "--stages", ward, *clip, "--max-steps", 30, *common, tmp_path / "clip")

    unseen = ward / f"{PATIENT} 5"
    for kind in ("surgant", "clip"):
        model, report = tmp_path / kind, tmp_path / f"{kind} report"
        rows = json.loads(run("evaluate", model, "--data", ward, "--moments", 0, "--json"))["rows"]
        assert rows["offline"]["phase_accuracy"] > 80 > rows["constant"]["phase_accuracy"]
        # The eight frames before 0:27 span the join of the two parts.
        assert "The current phase is Präparation" in run("ask", model, unseen, "--at", "0:27")
        run("narrate", model, *unseen.iterdir(), "--parts", "--out", report)
        assert "Netz einlegen" in (report / "narrative.md").read_text("utf-8")

        run("publish", model, f"lab/{kind}")
        assert_clean(hub[f"lab/{kind}"], "Hilde", "Station 3", tmp_path.parent)
        published = download(hub[f"lab/{kind}"], tmp_path / f"{kind} download")
        assert run("ask", published, unseen, "--at", 40) == run("ask", model, unseen, "--at", 40)
        run_snippet(published, unseen)
        assert {"surgant": "80% range", "clip": "'score'"}[kind] in capsys.readouterr().out
