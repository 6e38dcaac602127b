import json

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from modeling_surgant.recognition import CHUNK, Look, RecognitionHead
from torch.testing import assert_close

from tests.recognition.cases import BLANK, SIZE, fit, make_case


@pytest.fixture(scope="module")
def fitted():
    return fit([make_case(number, look=0.3) for number in range(4)])


@pytest.fixture(scope="module")
def features():
    """A held-out case that is longer than a chunk, with blank frames at its start and in its middle."""
    frames = make_case(9, look=0.3, seconds=CHUNK // 2)[1]
    frames[[0, 1, *range(CHUNK - 5, CHUNK + 5)]] = BLANK.half()
    return frames


def test_the_look_is_a_fading_mean_with_a_prior():
    rows = torch.randn(2 * CHUNK + 7, 3, generator=torch.Generator().manual_seed(0)) + 1
    total, count, expected = 0, 0, []
    for row in rows:
        total, count = total * torch.e ** (-1 / 2) + row, count * torch.e ** (-1 / 2) + 1
        expected.append(total / (count + 4))
    assert_close(Look(memory=2, prior=4)(rows), torch.stack(expected))


def test_the_stream_gives_the_batch_scores(fitted, features):
    head = fitted[0]
    streamed = list(map(head.stream(), features))
    for track, rows in head(features).items():
        assert_close(torch.cat([one[track] for one in streamed]), rows, atol=1e-4, rtol=0, equal_nan=True)


@settings(max_examples=25)
@given(cut=st.integers(0, CHUNK + 40))
def test_cutting_the_input_changes_no_earlier_score(fitted, features, cut):
    whole = {track: rows[:cut] for track, rows in fitted[0](features).items()}
    assert_close(fitted[0](features[:cut]), whole, atol=1e-4, rtol=0, equal_nan=True)


@pytest.mark.parametrize("filler", [BLANK, -BLANK, torch.zeros(SIZE), torch.full((SIZE,), torch.nan)])
def test_unfamiliar_frames_get_nan_and_change_no_other_score(fitted, filler):
    head, frames = fitted[0], make_case(9)[1].float()
    interrupted = head(torch.cat([frames[:60], filler.repeat(30, 1), frames[60:]]))
    for track, rows in head(frames).items():
        assert interrupted[track][60:90].isnan().all()
        assert_close(torch.cat([interrupted[track][:60], interrupted[track][90:]]), rows, atol=1e-4, rtol=0)


def test_settings_and_weights_rebuild_the_head(fitted, features):
    head, config, _ = fitted
    rebuilt = RecognitionHead(SIZE, **json.loads(json.dumps(config, sort_keys=True)))
    rebuilt.load_state_dict(head.state_dict())
    assert_close(rebuilt(features), head(features), atol=0, rtol=0, equal_nan=True)
    assert_close(head(features[2:9])["phase"].exp().sum(1), torch.ones(7))
