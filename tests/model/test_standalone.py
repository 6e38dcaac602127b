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
from surgant.video import open_video


def test_a_checkpoint_stands_alone_also_after_saving_again(trained_run, operations, tmp_path):
    """SURGANT_BARE_PYTHON names another interpreter for it, such as one with the oldest transformers."""
    frames = open_video(operations / "synthetic_05.mp4").frames_at(np.arange(0, 62, 4))
    np.save(tmp_path / "frames.npy", frames)
    python = os.environ.get("SURGANT_BARE_PYTHON", sys.executable)
    command = [python, "-I", Path(__file__).with_name("standalone.py"), trained_run, "frames.npy", tmp_path]
    subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"HF_MODULES_CACHE": str(tmp_path / "modules")}, check=True
    )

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
