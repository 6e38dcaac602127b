import math

import pytest
import torch
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy, gelu
from torch.testing import assert_close

from modeling_surgant.fusion_rivals import FUSIONS
from modeling_surgant.modeling_surgant import SurgAntModel
from surgant.procedures import builtin
from tests import tiny
from tests.tiny import build

QUESTIONS = [
    "What is the next phase?",
    "How much longer?",
    "What is the estimated remaining time for the surgery?",
]
ANSWERS = ["The next phase is clipping", "About 3 minutes", "It is 12.5 minutes or so"]
CLOSE = {"atol": 2e-5, "rtol": 1e-4}


def gru_direction(gru, frames, suffix):
    w_input, w_hidden, b_input, b_hidden = (
        getattr(gru, f"{name}_l0{suffix}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state, states = torch.zeros(gru.hidden_size), []
    for frame in frames:
        x, h = (w_input @ frame + b_input).chunk(3), (w_hidden @ state + b_hidden).chunk(3)
        reset, update = (x[0] + h[0]).sigmoid(), (x[1] + h[1]).sigmoid()
        state = (1 - update) * (x[2] + reset * h[2]).tanh() + update * state
        states.append(state)
    return torch.stack(states)


def test_fusion_equals_the_papers_equations(built):
    fusion, frames, text = built[0].fusion, torch.randn(5, 32), torch.randn(7, 32)

    def affine(layer, x):
        return x @ layer.weight.T + layer.bias

    def norm(layer, x):
        centred = x - x.mean(-1, keepdim=True)
        return centred / (centred.pow(2).mean(-1, keepdim=True) + 1e-5).sqrt() * layer.weight + layer.bias

    video = gru_direction(fusion.gru, frames, "") + gru_direction(
        fusion.gru, frames.flip(0), "_reverse"
    ).flip(0)
    parts = fusion.attention
    projected = affine(parts.query, text), affine(parts.key, video), affine(parts.value, video)
    heads = zip(*(x.chunk(8, -1) for x in projected), strict=True)
    attended = affine(
        parts.output, torch.cat([(q @ k.T / math.sqrt(4)).softmax(-1) @ v for q, k, v in heads], -1)
    )
    hidden = norm(fusion.attention_norm, text + affine(fusion.gate, text).sigmoid() * attended)
    expected = norm(fusion.ffn_norm, hidden + affine(fusion.ffn[2], gelu(affine(fusion.ffn[0], hidden))))

    assert fusion.ffn[0].out_features == 4 * 32
    assert_close(fusion(text[None], fusion.encode_video(frames[None]))[0], expected, **CLOSE)


def test_lora_has_the_papers_settings_and_starts_as_no_change(backbone):
    for kind, targets in {"gpt2": {"c_attn", "c_proj"}, "qwen3": {"q_proj", "k_proj", "v_proj"}}.items():
        model, _ = build(backbone("vit"), backbone(kind), builtin("cholec80"), fps=1)
        layers = {name: layer for name, layer in model.named_modules() if hasattr(layer, "lora_B")}
        assert {name.rpartition(".")[2] for name in layers} == targets
        for layer in layers.values():
            assert (layer.r["default"], layer.scaling["default"], layer.lora_dropout["default"].p) == (
                8,
                2,
                0.1,
            )
            assert not layer.lora_B["default"].weight.any()


def test_features_equal_pixels(built, clips):
    model, processor = built
    inputs = processor(clips, QUESTIONS)
    from_pixels = model(**inputs).logits
    pixels = inputs.pop("pixel_values_videos")
    one_by_one = torch.stack(
        [torch.stack([model.get_frame_features(frame) for frame in clip]) for clip in pixels]
    )
    assert_close(model(**inputs, video_features=one_by_one).logits, from_pixels, **CLOSE)
    assert not torch.allclose(model(**inputs, video_features=one_by_one.flip(1)).logits, from_pixels, **CLOSE)


def test_later_tokens_change_no_earlier_logit(built, clips):
    model, processor = built
    inputs = processor(clips[0], QUESTIONS[2])
    before = model(**inputs).logits
    inputs["input_ids"][:, 4:] += 1
    after = model(**inputs).logits
    assert_close(after[:, :4], before[:, :4], **CLOSE)
    assert not torch.allclose(after[:, 4], before[:, 4], **CLOSE)


def generated_logits(model, inputs, **options):
    settings = {
        "max_new_tokens": 5,
        "min_new_tokens": 5,
        "output_logits": True,
        "return_dict_in_generate": True,
    }
    return torch.stack(model.generate(**inputs, **settings, **options).logits, 1)


@pytest.mark.parametrize("beams", [1, 3])
def test_cached_equals_uncached_and_batched_equals_single(built, clips, beams):
    model, processor = built
    batched = generated_logits(model, processor(clips, QUESTIONS), num_beams=beams)
    uncached = generated_logits(model, processor(clips, QUESTIONS), num_beams=beams, use_cache=False)
    single = [
        generated_logits(model, processor(*one), num_beams=beams)
        for one in zip(clips, QUESTIONS, strict=True)
    ]
    assert_close(batched, uncached, **CLOSE)
    assert_close(batched, torch.cat(single), **CLOSE)


def test_one_clip_serves_several_questions(built, clips):
    model, processor = built
    shared = generated_logits(model, processor(clips[0], QUESTIONS))
    assert_close(shared, generated_logits(model, processor([clips[0]] * 3, QUESTIONS)), **CLOSE)


def loss_and_gradients(model, loss):
    return loss, torch.autograd.grad(loss, [weight for weight in model.parameters() if weight.requires_grad])


def test_packed_and_padded_losses_and_gradients_equal_the_plain_ones(built):
    model, processor = built
    features = torch.randn(2, 8, model.config.feature_size)
    pairs = [
        (processor.prompt_ids(q), processor.answer_ids(a)) for q, a in zip(QUESTIONS, ANSWERS, strict=True)
    ]
    by_clip = [[*pairs, (pairs[0][0], pairs[1][1])], pairs[1:]]  # one question has two answers
    assert all(answer.count(processor.tokenizer.eos_token_id) == 1 for _, answer in pairs)

    losses = []
    for clip, clip_pairs in zip(features, by_clip, strict=True):
        for prompt, answer in clip_pairs:
            logits = model(torch.tensor([prompt + answer]), video_features=clip[None]).logits[0]
            losses.append(cross_entropy(logits[len(prompt) - 1 : -1], torch.tensor(answer), reduction="none"))
    plain = loss_and_gradients(model, torch.cat(losses).mean())

    packed = model(**processor.pack(by_clip), video_features=features)
    padded = model(
        **processor.pad(*zip(*by_clip[0], *by_clip[1], strict=True)),
        video_features=features[[0] * 4 + [1] * 2],
    )
    assert packed.logits.shape[1] == sum(len(answer) for _, answer in by_clip[0])
    assert_close(loss_and_gradients(model, packed.loss), plain, **CLOSE)
    assert_close(loss_and_gradients(model, padded.loss), plain, **CLOSE)


def moved_by_a_step(model, inputs):
    before = {name: weight.clone() for name, weight in model.state_dict().items()}
    model.train()(**inputs).loss.backward()
    torch.optim.AdamW(model.parameters(), lr=0.1).step()
    return {name for name, weight in model.state_dict().items() if not torch.equal(weight, before[name])}


def test_only_projection_fusion_and_lora_move_also_after_loading(built, clips, tmp_path):
    model, processor = built
    model.save_pretrained(tmp_path)
    loaded, inputs = SurgAntModel.from_pretrained(tmp_path), processor(clips, QUESTIONS, ANSWERS)
    assert_close(loaded(**inputs).logits, model(**inputs).logits)
    expected = {
        name for name in model.state_dict() if name.startswith(("projection", "fusion")) or "lora_" in name
    }
    assert moved_by_a_step(model, inputs) == moved_by_a_step(loaded, inputs) == expected


def test_the_weights_names_do_not_depend_on_the_folders(built, tmp_path):
    for name in ("final", "checkpoint-1"):
        built[0].save_pretrained(tmp_path / name)
    assert_close(*(load_file(tmp_path / name / "model.safetensors") for name in ("final", "checkpoint-1")))


def test_merging_lora_changes_no_logit_also_after_loading(built, clips, tmp_path):
    model, processor = built
    inputs = processor(clips, QUESTIONS)
    before = model(**inputs).logits
    model.merge_lora().save_pretrained(tmp_path)
    assert not any("lora" in name for name in model.state_dict())
    assert_close(SurgAntModel.from_pretrained(tmp_path)(**inputs).logits, before, **CLOSE)


@pytest.mark.parametrize("fusion", FUSIONS)
def test_each_fusion_learns_from_the_video_and_reloads(fusion, backbone, clips, tmp_path):
    plain = {"use_gru": False, "use_gate": False}
    model, processor = build(
        backbone("vit"), backbone("gpt2"), builtin("cholec80"), fps=1, fusion=fusion, **plain
    )
    tiny.perturb(model).save_pretrained(tmp_path)
    inputs = processor(clips, QUESTIONS, ANSWERS)
    logits = model(**inputs).logits
    assert_close(SurgAntModel.from_pretrained(tmp_path)(**inputs).logits, logits)
    assert not torch.allclose(model(**processor(clips[::-1], QUESTIONS, ANSWERS)).logits, logits, **CLOSE)
    moved = moved_by_a_step(model, inputs)
    assert moved == {name for name, weight in model.named_parameters() if weight.requires_grad}
    assert ("fusion.attention.query.weight" in moved) == (fusion != "lora_enhanced")


def test_a_model_from_a_config_alone_is_finite(built):
    model = SurgAntModel(built[0].config)
    assert all(weight.isfinite().all() for weight in model.parameters())
    assert model.fusion.gru.weight_hh_l0.abs().max() <= 32**-0.5
