import numpy as np
import pytest

from processing_surgant.procedure import Procedure
from surgant.inference.clip_labels import TextBank
from surgant.procedures import builtin
from surgant.training.clip.draws import EpochSampler, balanced
from surgant.training.clip.views import View, label_frequencies
from tests.clip.tiny_clip import tokenizer

LABELS = np.repeat([0, 2, 3], [90, 10, 25])  # label 1 has no frames


def view(**labels):
    return View(None, None, {track: np.array(ids) for track, ids in labels.items()}, None)


@pytest.mark.parametrize(
    ("balance", "counts"), [("up", [90, 0, 90, 90]), ("down", [10, 0, 10, 10]), ("none", [90, 0, 10, 25])]
)
def test_balancing_matches_the_largest_or_the_smallest_class_that_has_frames(balance, counts):
    chosen = balanced(np.zeros_like(LABELS), LABELS, balance, np.random.default_rng(0))
    assert np.bincount(LABELS[chosen]).tolist() == counts
    assert len(set(chosen)) == min(len(chosen), len(LABELS))


def test_soft_balance_counts_videos_alike_and_labels_by_their_root():
    views, labels = np.repeat([0, 0, 1], [900, 100, 200]), np.repeat([0, 1, 2], [900, 100, 200])
    chosen = balanced(views, labels, "soft", np.random.default_rng(0))
    assert np.bincount(labels[chosen]) == pytest.approx([450, 150, 600], abs=15)


def test_draws_pair_labelled_frames_with_all_their_own_sentences_and_keep_tracks_apart():
    procedure = builtin("pitvis")
    views = [view(phase=[0, -1, 2] * 30, step=[1, -1, 5] * 30), view(phase=[1] * 20, step=[-1] * 20)]
    bank = TextBank(procedure, tokenizer(), 77)
    sampler = EpochSampler(views, bank, "none", batch_size=2, seed=0)
    first, sampler.epoch = list(sampler), 1
    draws, owner = np.array(first + list(sampler)), np.repeat(range(17), bank.sentence_counts)
    assert first != list(sampler)
    assert (owner[draws[:, 3]] == draws[:, 2]).all()
    assert set(draws[draws[:, 2] == 4, 3]) == set(np.flatnonzero(owner == 4))
    is_step = draws[:, 2] >= 3
    assert (is_step[::2] == is_step[1::2]).all()
    truth = [
        views[v].labels["step"][s] + 3 if label >= 3 else views[v].labels["phase"][s]
        for v, s, label, *_ in first
    ]
    assert truth == [draw.label for draw in first]
    assert len(first) == 60 + 20 + 60


def test_a_label_without_frames_is_rare_but_possible():
    shares = label_frequencies([view(gesture=LABELS)], builtin("jigsaws"))["gesture"]
    assert 0 < shares[1] < shares[2] < shares[0]
    assert sum(shares) == pytest.approx(1)


def test_a_sentence_too_long_for_clip_keeps_its_end_token_and_is_reported(caplog):
    procedure = Procedure.from_dict(
        {"tracks": {"phase": {"labels": {"a": {"sentences": ["hook " * 90]}, "b": {}}}}}
    )
    ids = TextBank(procedure, tokenizer(), 77).input_ids
    assert (ids.shape[1], ids[0, -1]) == (77, tokenizer().pad_token_id)
    assert 'first 77 tokens of "hook hook' in caplog.text
