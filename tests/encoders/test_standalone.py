import pytest
import torch
from torch.testing import assert_close

from surgant.inference.model_files import load_model
from tests.encoders.backbones import TIMM, TRANSFORMERS, pictures
from tests.model.test_standalone import run_elsewhere

FEATURES_OF_EACH = """
import sys, torch, transformers
for name in ("surgant", "configuration_surgant", "modeling_surgant", "processing_surgant"):
    sys.modules[name] = None
found = []
for run, pixels in torch.load("inputs.pt").items():
    transformers.AutoModel.from_pretrained(run, trust_remote_code=True).save_pretrained(f"again{len(found)}")
    model = transformers.AutoModel.from_pretrained(f"again{len(found)}", trust_remote_code=True)
    found.append(getattr(model, "recogniser", model).get_frame_features(pixels))
torch.save(found, "features.pt")
"""


@pytest.mark.parametrize("kinds", [TRANSFORMERS, pytest.param(TIMM, marks=pytest.mark.timm)])
def test_every_kind_loads_and_saves_without_this_project(kinds, frozen_run, tuned_run, tmp_path):
    inputs = {str(frozen_run(kind)): pictures(size=64) for kind in kinds}
    inputs |= {str(tuned_run(kind)): pictures() for kind in kinds}
    torch.save(inputs, tmp_path / "inputs.pt")
    run_elsewhere(tmp_path, "-c", FEATURES_OF_EACH)
    for (run, pixels), found in zip(inputs.items(), torch.load(tmp_path / "features.pt"), strict=True):
        model = load_model(tmp_path / run)
        expected = getattr(model, "recogniser", model).get_frame_features(pixels)
        assert_close(found, expected, atol=1e-4, rtol=1e-4)
