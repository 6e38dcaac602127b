from types import SimpleNamespace

import numpy as np
import torch

from surgant.inference.encoders import load_encoder
from surgant.training.recogniser import patches
from tests import tiny


def test_patches_that_get_attention_are_kept_most_often_and_the_others_sometimes(tmp_path, monkeypatch):
    tiny.write_encoder("dinov2", tmp_path)
    recogniser, pictures = load_encoder(str(tmp_path))[0], 400
    paid = torch.ones(pictures, 2, 5, 5)  # at half size: the class token and 2x2 patches
    paid[:, :, 0, 2] = 3  # the upper right
    monkeypatch.setattr(
        patches, "encoder_tokens", lambda *_, **__: (SimpleNamespace(attentions=[paid]), None)
    )
    noise = torch.from_numpy(np.random.default_rng(0).gumbel(size=(pictures, 16)))
    kept = patches.chosen_patches(recogniser, torch.zeros(pictures, 3, 32, 32), noise, 4)
    counts = kept.flatten().bincount().view(4, 4)
    assert counts.argmax() == 3 and counts[:2, 2:].min() > 5 * counts[2:, :2].max() and counts.min() > 0
