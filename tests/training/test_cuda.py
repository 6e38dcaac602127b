import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from modeling_surgant import SurgAntModel
from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint

pytestmark = pytest.mark.cuda


def test_a_run_saves_and_resumes_its_gru(training_flags, tmp_path):
    flags = ["train", *training_flags, "--use-cpu", "false", "--max-steps", "4", "--save-steps", "2"]
    flags += ["--validation-cases", "none"]
    assert main([*flags, "--output-dir", str(tmp_path / "whole")]) == 0
    state = tmp_path / "whole" / "checkpoint-2"
    assert (
        main([*flags, "--output-dir", str(tmp_path / "resumed"), "--resume-from-checkpoint", str(state)]) == 0
    )
    halfway, whole, resumed = (
        load_file(f / "model.safetensors") for f in (state, tmp_path / "whole", tmp_path / "resumed")
    )
    assert not torch.equal(halfway["fusion.gru.weight_hh_l0"], whole["fusion.gru.weight_hh_l0"])
    assert_close(resumed, whole, atol=1e-4, rtol=1e-3)


def test_logits_agree_with_the_cpu(trained_run):
    model = SurgAntModel.from_pretrained(trained_run)
    inputs = {"input_ids": torch.tensor([[5, 6, 7]]), "pixel_values_videos": torch.randn(1, 8, 3, 32, 32)}
    expected = model(**inputs).logits
    logits = model.cuda()(**{name: value.cuda() for name, value in inputs.items()}).logits
    assert_close(logits.cpu(), expected, atol=2e-2, rtol=1e-2)


def test_scores_and_answers_agree_with_the_cpu(trained_run, operations, tmp_path, monkeypatch):
    results = []
    for device in ("cpu", "cuda"):
        monkeypatch.setenv("SURGANT_CACHE", str(tmp_path / device))
        checkpoint = load_checkpoint(trained_run, device)
        reading = checkpoint.read(operations / "synthetic_05.mp4")
        answers = checkpoint.answerer.answer(reading.features, [10], ["What is the next phase?"])
        results.append((reading.features[:], torch.tensor(reading.online["phase"]).exp(), answers))
    assert_close(results[0][:2], results[1][:2], atol=0.05, rtol=0.02, equal_nan=True)
    assert results[0][2] == results[1][2]
