import math

import pytest
import torch
from transformers import CLIPModel, XCLIPConfig, XCLIPModel

from modeling_surgant.clip_cached import CachedCLIP
from modeling_surgant.clip_contrastive import MultiPositiveCLIP
from modeling_surgant.clip_loading import load_clip
from modeling_surgant.contrastive_loss import multi_positive_loss
from tests.clip.tiny_clip import END, TOWER
from tests.tiny import perturb

SENTENCES = torch.tensor([[0, 5, 6, 7, 8, END], [0, 9, END, END, END, END], [0, 7, 5, 9, END, END]])


def frames(count):
    return torch.randn(count, 3, 24, 24, generator=torch.Generator().manual_seed(0))


def loaded(folder, kind, blocks):
    model = perturb(load_clip(folder, kind))
    model.train_last_blocks(blocks)
    return model


def test_with_all_labels_different_the_loss_is_clips_own(tiny_clip):
    stock = CLIPModel.from_pretrained(tiny_clip)(SENTENCES, frames(3), return_loss=True).loss
    ours = load_clip(tiny_clip, MultiPositiveCLIP)(frames(3), SENTENCES, torch.tensor([4, 0, 2])).loss
    torch.testing.assert_close(ours, stock)


def test_every_pair_of_one_class_is_a_positive_in_both_directions():
    logits, labels = torch.randn(5, 5, generator=torch.Generator().manual_seed(0)), [0, 1, 0, 0, 2]
    terms = [
        -side[i].log_softmax(0)[[j for j in range(5) if labels[j] == labels[i]]].mean()
        for side in (logits, logits.T)
        for i in range(5)
    ]
    torch.testing.assert_close(multi_positive_loss(logits, torch.tensor(labels)), torch.stack(terms).mean())


@pytest.mark.parametrize("size", [1, 4])
def test_a_batch_of_one_class_has_a_finite_loss_and_gradients(tiny_clip, size):
    model = loaded(tiny_clip, MultiPositiveCLIP, 2)
    loss = model(frames(size), SENTENCES[[0] * size], torch.zeros(size, dtype=torch.long)).loss
    loss.backward()
    assert math.log(size) <= loss.item() < math.inf
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


def test_the_temperature_is_clamped_and_still_learns(tiny_clip):
    model = loaded(tiny_clip, MultiPositiveCLIP, 1)
    model.logit_scale.data.fill_(9)
    model(frames(3), SENTENCES, torch.arange(3)).loss.backward()
    assert model.logit_scale.exp().item() == pytest.approx(100)
    assert model.logit_scale.grad != 0


@pytest.mark.parametrize("blocks", [1, 2, 3])
@pytest.mark.parametrize("end_token", [END, 2])
def test_the_fast_path_has_the_plain_paths_loss_and_gradients(tiny_clip, blocks, end_token):
    plain, fast = loaded(tiny_clip, MultiPositiveCLIP, blocks), loaded(tiny_clip, CachedCLIP, blocks)
    plain.text_model.eos_token_id = fast.text_model.eos_token_id = end_token
    drawn, labels = torch.tensor([2, 1, 2, 1, 1]), torch.tensor([0, 1, 0, 1, 3])
    fast.set_sentences(SENTENCES)
    expected = plain(frames(5), SENTENCES[drawn], labels).loss
    found = fast(fast.frozen_frame_states(frames(5)), drawn, labels).loss
    (expected + found).backward()
    torch.testing.assert_close(found, expected)
    gradients = [{name: weight.grad for name, weight in model.named_parameters()} for model in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)
    assert sum(gradient is not None for gradient in gradients[0].values()) == 1 + 2 * 16 * blocks


def test_xclips_towers_load_and_are_saved_as_stock_clip(tmp_path):
    vision = TOWER | {"image_size": 24, "patch_size": 8, "mit_hidden_size": 16, "mit_intermediate_size": 16}
    text = TOWER | {"vocab_size": 12, "bos_token_id": 0, "eos_token_id": 2}
    xclip = perturb(XCLIPModel(XCLIPConfig(text_config=text, vision_config=vision, projection_dim=16)))
    xclip.save_pretrained(tmp_path)
    source = {
        name.replace("pre_layernorm", "pre_layrnorm"): value for name, value in xclip.state_dict().items()
    }
    load_clip(tmp_path).save_pretrained(tmp_path / "again")
    weights = CLIPModel.from_pretrained(tmp_path / "again").state_dict()
    torch.testing.assert_close(weights, {name: source[name] for name in weights})


def test_a_model_that_lacks_weights_is_refused(tiny_clip, tmp_path):
    model = load_clip(tiny_clip)
    del model.text_projection
    model.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="text_projection"):
        load_clip(tmp_path)
