import json
import shutil
from pathlib import Path

import pytest
import torch
from huggingface_hub import DatasetCard, ModelCard
from torch.testing import assert_close

from modeling_surgant import SurgAntModel
from surgant.cli.main import main
from surgant.inference import loading
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.model_files import load_model
from surgant.inference.pipeline import AnticipationPipeline
from tests.hub.loopback import Repository
from tests.hub.payloads import assert_clean, download, run_snippet

PATIENT = "Quimby_Ermintrude_19510203"


@pytest.fixture
def ward(operations, tmp_path):
    """The operations, with a folder and cases named like patients."""
    folder = shutil.copytree(operations, tmp_path / f"{PATIENT}_ward")
    for video in folder.glob("*.mp4"):
        video.rename(folder / video.name.replace("synthetic", PATIENT))
    labels = folder / "annotations.csv"
    labels.write_text(labels.read_text().replace("synthetic", PATIENT))
    (folder / "procedure.yaml").unlink()
    return folder


def test_every_way_of_publishing_sends_the_same_clean_payload(hub, training_flags, ward, tmp_path, capsys):
    run = tmp_path / PATIENT
    flags = ["--data", str(ward), "--output-dir", str(run), "--save-steps", "4", "--score-test-cases"]
    assert main(["train", *training_flags, *flags, "--push-to-hub", "--hub-model-id", "lab/trainer"]) == 0
    for stray in ("notes.py", "frame.png", "cases.json", "features.safetensors"):
        (run / stray).write_text(PATIENT)
    assert main(["publish", str(run), "lab/command", "--dry-run"]) == 0
    listed = capsys.readouterr().out.split()[1::2]
    assert list(hub) == ["lab/trainer"]
    assert main(["publish", str(run), "lab/command"]) == 0
    SurgAntModel.from_pretrained(run).push_to_hub("lab/model")
    SurgAntModel.from_pretrained(run).save_pretrained(
        tmp_path / "again", push_to_hub=True, repo_id="lab/saved"
    )
    AnticipationPipeline.load(run).push_to_hub("lab/pipeline")
    assert len(hub) == 5

    for repository in hub.values():
        assert_clean(repository, PATIENT, tmp_path.parent)
        assert sorted(repository.files) == listed
        assert [name for name in listed if repository.files[name] != (run / name).read_bytes()] == []
    published = download(hub["lab/model"], tmp_path / "downloaded")
    assert main(["evaluate", str(published), "--data", str(ward), "--test-cases", "1"]) == 2
    assert "trained or validated on" in capsys.readouterr().err


def test_a_public_repository_is_written_only_when_asked_for(hub, trained_run, capsys):
    hub["lab/open"] = Repository(private=False, files={"LICENSE": b"", "trained.safetensors": b"old"})
    assert main(["publish", str(trained_run), "lab/open"]) == 2
    assert "is public" in capsys.readouterr().err
    assert len(hub["lab/open"].files) == 2
    assert main(["publish", str(trained_run), "lab/open", "--public"]) == 0
    assert {"LICENSE", "model.safetensors"} <= set(hub["lab/open"].files) - {"trained.safetensors"}
    assert "trained.safetensors" not in hub["lab/open"].files


def test_the_card_of_a_model_that_was_trained_further_says_so(hub, trained_run):
    model = SurgAntModel.from_pretrained(trained_run)
    model.projection.bias.data += 1
    model.push_to_hub("lab/further")
    assert b"changed after this card" in hub["lab/further"].files["README.md"]


def test_the_card_has_metadata_scores_beside_baselines_and_a_snippet_that_runs(
    trained_run, operations, capsys
):
    card, scores = ModelCard.load(trained_run / "README.md"), load_checkpoint(trained_run).record.scores
    results = {result.metric_name: result.metric_value for result in card.data.eval_results}
    assert card.data.pipeline_tag == "video-text-to-text"
    assert results["phase_accuracy (online)"] == round(scores["online"]["phase_accuracy"], 2)
    assert f"| phase_accuracy | {scores['constant']['phase_accuracy']:.1f} |" in card.text
    assert "not a medical device" in card.text
    assert "synthetic drawings" in card.text
    run_snippet(trained_run, operations / "synthetic_05.mp4")
    assert "80% range" in capsys.readouterr().out


def test_the_benchmarks_card_is_valid():
    card = DatasetCard.load(Path(__file__).parents[2] / "model_cards" / "pitvqa_anticipation.md")
    assert card.data.license == "cc-by-nc-nd-4.0"


def test_exports_give_the_same_logits(trained_run, backbone, tmp_path, monkeypatch, capsys):
    def export(source, name, *flags, status=0):
        assert main(["export", str(source), "--out", str(tmp_path / name), *flags]) == status
        return tmp_path / name

    assert not export(trained_run, "refused", "--trained-only", status=2).exists()
    assert "not from the Hub" in capsys.readouterr().err
    run = shutil.copytree(trained_run, tmp_path / "run")
    record = json.loads((run / "training_record.json").read_text())
    sources = {"encoder": "dinov2", "language_model": "gpt2"}
    record["backbones"] = {role: {"name": f"lab/{kind}", "revision": kind} for role, kind in sources.items()}
    (run / "training_record.json").write_text(json.dumps(record))
    monkeypatch.setattr(loading, "model_info", lambda *args, **kwargs: None)
    monkeypatch.setattr(loading, "snapshot_download", lambda name, revision, **_: backbone(revision))

    small, merged = export(run, "small", "--trained-only"), export(run, "merged", "--merged")
    assert (small / "trained.safetensors").stat().st_size < (run / "model.safetensors").stat().st_size / 2
    inputs = {"input_ids": torch.tensor([[5, 6, 7]]), "video_features": torch.randn(1, 8, 64)}
    for folder in (small, merged, export(small, "whole")):
        assert_close(
            load_model(folder)(**inputs).logits, load_model(run)(**inputs).logits, atol=1e-4, rtol=1e-4
        )
    assert load_model(merged).config.lora_rank == 0
    assert (tmp_path / "whole" / "README.md").read_bytes() == (run / "README.md").read_bytes()
