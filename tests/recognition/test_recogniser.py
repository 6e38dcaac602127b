import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.profiler import profile
from torch.testing import assert_close

from modeling_surgant.modeling_recogniser import Recogniser, ScoreStream
from modeling_surgant.readout import CHUNK, RunningMean
from modeling_surgant.temporal import TemporalModel, WindowAttention
from tests.recognition.cases import BLANK, SIZE, fit, make_case
from tests.tiny import perturb

CLOSE = {"atol": 1e-4, "rtol": 0, "equal_nan": True}


@pytest.fixture(scope="module")
def model():
    """A fitted read-out under a random temporal model."""
    model = fit([make_case(number, look=0.3) for number in range(4)])
    model.config.update(
        {"temporal_layers": 2, "temporal_window": 3, "temporal_dilation": 2, "temporal_stride": 2}
    )
    torch.manual_seed(0)
    model.temporal = perturb(TemporalModel(model.config))
    return model.requires_grad_(False)


@pytest.fixture(scope="module")
def features():
    """A held-out case that is longer than a chunk, with blank frames at its start and in its middle."""
    frames = make_case(9, look=0.3, seconds=CHUNK // 2)[1]
    frames[[0, 1, *range(CHUNK - 5, CHUNK + 5)]] = BLANK.half()
    return frames


def test_the_running_mean_fades_and_has_a_prior():
    rows = torch.randn(2 * CHUNK + 7, 3, generator=torch.Generator().manual_seed(0)) + 1
    total, count, expected = 0, 0, []
    for row in rows:
        total, count = total * torch.e ** (-1 / 2) + row, count * torch.e ** (-1 / 2) + 1
        expected.append(total / (count + 4))
    assert_close(RunningMean(memory=2, prior=4)(rows), torch.stack(expected))


@pytest.mark.parametrize("size", [1, 7, 100])
def test_the_stream_gives_the_batch_scores(model, features, size):
    stream = ScoreStream(model)
    streamed = torch.cat([stream.in_time(stream.rows(part), causal=True) for part in features.split(size)])
    assert_close(model.by_track(streamed), model(video_features=features), **CLOSE)


@settings(max_examples=25)
@given(cut=st.integers(0, CHUNK + 40))
def test_cutting_the_input_changes_no_earlier_score(model, features, cut):
    whole = {track: rows[:cut] for track, rows in model(video_features=features).items()}
    assert_close(model(video_features=features[:cut]), whole, **CLOSE)


def test_frame_scores_owe_nothing_to_other_pictures(model, features):
    order = torch.randperm(len(features), generator=torch.Generator().manual_seed(0))
    alone, online = (model(video_features=features, mode=mode) for mode in ("frame", "online"))
    assert_close(
        model(video_features=features[order], mode="frame"), {t: r[order] for t, r in alone.items()}, **CLOSE
    )
    assert not torch.allclose(model(video_features=features[order])["phase"], online["phase"][order], **CLOSE)


@pytest.mark.parametrize("filler", [BLANK, -BLANK, torch.zeros(SIZE), torch.full((SIZE,), torch.nan)])
@pytest.mark.parametrize("mode", ["frame", "online", "offline"])
def test_frames_out_of_domain_get_nan_and_give_no_evidence(model, filler, mode):
    frames = make_case(9)[1].float()
    interrupted, blank = (
        torch.cat([frames[:60], each.repeat(30, 1), frames[60:]]) for each in (filler, BLANK)
    )
    scores = model(video_features=interrupted, mode=mode)
    assert np.flatnonzero(scores["phase"].isnan().any(1)).tolist() == list(range(60, 90))
    assert_close(scores, model(video_features=blank, mode=mode), **CLOSE)
    assert_close(scores["phase"][-1], model(video_features=frames, mode=mode)["phase"][-1], **CLOSE)


@pytest.mark.parametrize("causal", [True, False])
@pytest.mark.parametrize(("length", "spacing"), [(1, 1), (20, 1), (41, 3), (5, 8)])
def test_attention_in_blocks_equals_attention_under_a_mask(model, causal, length, spacing):
    torch.manual_seed(0)
    attention = WindowAttention(model.config)
    states, present = torch.randn(2, length, model.config.temporal_size), torch.rand(2, length) > 0.3
    apart = torch.arange(length) - torch.arange(length)[:, None]
    seen = (
        (apart % spacing == 0) & (apart.abs() <= attention.window * spacing) & ((apart <= 0) | (not causal))
    )
    seen = seen & present[:, None, None] | (apart == 0)
    queries, keys, values = (
        attention.qkv(states).unflatten(-1, (3, attention.heads, -1)).permute(2, 0, 3, 1, 4)
    )
    bias = attention.offset_bias((apart // spacing + attention.window).clamp(0, 2 * attention.window))
    affinity = queries @ keys.mT / queries.shape[-1] ** 0.5 + bias.permute(2, 0, 1)
    mixed = affinity.masked_fill(~seen, -torch.inf).softmax(-1) @ values
    expected = attention.out(mixed.transpose(1, 2).flatten(2))
    assert_close(attention(states, present, causal, spacing), expected, **CLOSE)


@pytest.mark.parametrize("causal", [True, False])
def test_a_frame_changes_the_scores_within_reach_and_earlier_ones_only_offline(model, causal):
    rows = -torch.rand(1, 80, 7, generator=torch.Generator().manual_seed(0))
    changed, reach = rows.clone(), 3 * (2 + 4)
    changed[0, 40] -= 1
    moved = (model.temporal(changed, causal) != model.temporal(rows, causal)).any(-1)[0]
    assert np.flatnonzero(moved).tolist() == list(range(40 if causal else 40 - reach, 41 + reach, 2))


def test_memory_grows_linearly_with_the_case(model):
    def allocated(count):
        with profile(profile_memory=True) as run:
            model.temporal(-torch.rand(1, count, 7), causal=False)
        return sum(max(0, event.self_cpu_memory_usage) for event in run.events())

    assert allocated(2000) < 11 * allocated(200)


def test_saving_and_loading_changes_no_score(model, features, tmp_path):
    model.save_pretrained(tmp_path)
    loaded = Recogniser.from_pretrained(tmp_path)
    for mode in ("frame", "online", "offline"):
        assert_close(*(each(video_features=features, mode=mode) for each in (loaded, model)), **CLOSE)


def test_several_recordings_or_an_unknown_mode_are_refused(model, features):
    with pytest.raises(ValueError, match="2 recordings"):
        model(video_features=torch.stack([features] * 2))
    with pytest.raises(ValueError, match="not causal"):
        model(video_features=features, mode="causal")
