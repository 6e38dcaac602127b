import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from torch.testing import assert_close

from modeling_surgant import SurgAntModel
from processing_surgant import SurgAntProcessor
from surgant.inference.pipeline import AnticipationPipeline
from surgant.procedures import builtin
from surgant.video import open_video
from tests import tiny
from tests.tiny import build


def run_elsewhere(folder, *arguments):
    """SURGANT_BARE_PYTHON names another interpreter for it, such as one with the oldest transformers."""
    command = [os.environ.get("SURGANT_BARE_PYTHON", sys.executable), "-I", *arguments]
    subprocess.run(
        command, cwd=folder, env=os.environ | {"HF_MODULES_CACHE": str(folder / "modules")}, check=True
    )


LOGITS_OF_EACH = """
import sys, torch, transformers
inputs = torch.load("inputs.pt")
models = (transformers.AutoModel.from_pretrained(name, trust_remote_code=True) for name in sys.argv[1:])
torch.save([model(**inputs).logits.detach() for model in models], "logits.pt")
"""


def test_every_kind_of_backbone_loads_elsewhere(backbone, tmp_path):
    inputs = {"input_ids": torch.tensor([[5, 6, 7]]), "pixel_values_videos": torch.randn(1, 2, 3, 32, 32)}
    torch.save(inputs, tmp_path / "inputs.pt")
    expected = {}
    for encoder, language in zip(tiny.ENCODERS, ("qwen3", "gpt2", "qwen3"), strict=True):
        model = tiny.perturb(build(backbone(encoder), backbone(language), builtin("cholec80"), fps=1)[0])
        model.save_pretrained(tmp_path / encoder)
        expected[encoder] = model(**inputs).logits
    run_elsewhere(tmp_path, "-c", LOGITS_OF_EACH, *expected)
    assert_close(torch.load(tmp_path / "logits.pt"), list(expected.values()))


def test_a_checkpoint_stands_alone_also_after_saving_again(trained_run, operations, tmp_path):
    frames = open_video(operations / "synthetic_05.mp4").frames_at(np.arange(0, 62, 4))
    np.save(tmp_path / "frames.npy", frames)
    run_elsewhere(tmp_path, Path(__file__).with_name("standalone.py"), trained_run, "frames.npy", tmp_path)

    model, processor = (
        SurgAntModel.from_pretrained(trained_run),
        SurgAntProcessor.from_pretrained(trained_run),
    )
    inputs = processor(videos=frames[-8:], text=["What is the next phase?", "How much longer?"])
    asked = AnticipationPipeline.load(trained_run)(frames, at=60)
    for found in torch.load(tmp_path / "results.pt"):
        assert_close(found["logits"], model(**inputs).logits)
        assert found["answers"] == processor.decode_answers(model.generate(**inputs), inputs)
        assert [answer["answer"] for answer in found["forecast"].values()] == [one["answer"] for one in asked]
        assert found["learning"] == sorted(
            n for n, weight in model.named_parameters() if weight.requires_grad
        )
