import subprocess
import sys

import numpy as np
import pytest
import torch
from configuration_surgant.configuration_sequence import SequenceConfig
from modeling_surgant.modeling_sequence import SequenceModel
from torch.profiler import profile

from surgant.training.clip.recogniser import helps
from tests.tiny import perturb


@pytest.fixture
def model():
    torch.manual_seed(0)
    return perturb(SequenceModel(SequenceConfig(embedding_size=8, track_sizes=[3, 4], window=2, dilation=2)))


def embeddings(count):
    return torch.randn(1, count, 8, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("causal", [True, False])
def test_a_frame_changes_the_scores_within_reach_and_earlier_ones_only_offline(model, causal):
    changed, reach = embeddings(60), model.config.reach
    changed[0, 30] *= -1
    moved = (model(changed, causal=causal).logits != model(embeddings(60), causal=causal).logits).any(-1)[0]
    assert np.flatnonzero(moved).tolist() == list(range(30 if causal else 30 - reach, 31 + reach))


def test_padding_changes_nothing(model):
    padded = model(embeddings(40), torch.arange(40)[None] < 25, causal=False).logits
    torch.testing.assert_close(padded[:, :25], model(embeddings(40)[:, :25], causal=False).logits)


def test_memory_grows_linearly_with_the_case(model):
    def allocated(count):
        with torch.no_grad(), profile(profile_memory=True) as run:
            model(embeddings(count), causal=False)
        return sum(max(0, event.self_cpu_memory_usage) for event in run.events())

    assert allocated(2000) < 11 * allocated(200)


def test_it_is_kept_only_if_something_gains_and_nothing_loses():
    assert helps([50, 70], [60, 70])
    assert not helps([50, 70], [50, 70])
    assert not helps([50, 70], [90, 69])


def test_it_loads_through_automodel_and_saves_again_without_our_packages(model, tmp_path):
    model.save_pretrained(tmp_path / "first")
    torch.save((embeddings(20), model(embeddings(20)).logits.detach()), tmp_path / "expected.pt")
    script = """
import sys
for prefix in ("", "modeling_", "configuration_", "processing_"):
    sys.modules[f"{prefix}surgant"] = None
import torch
from transformers import AutoModel
AutoModel.from_pretrained("first", trust_remote_code=True).save_pretrained("second")
inputs, expected = torch.load("expected.pt")
model = AutoModel.from_pretrained("second", trust_remote_code=True)
torch.testing.assert_close(model(inputs).logits, expected)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
