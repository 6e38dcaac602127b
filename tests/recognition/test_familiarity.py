import numpy as np
import pytest
import torch
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images
from surgant.inference.surgant_checkpoint import frame_encoder
from surgant.training.recognition_familiarity import fit_familiarity, stranger_features

from surgant.data.read import read_corpus
from surgant.features import corpus_features
from tests import tiny
from tests.recognition.cases import BLANK, SIZE, SURGERY
from tests.tiny import build


def blanks():
    dim_noise = np.random.default_rng(1).integers(0, 6, (90, 160, 3), np.uint8)
    return [dim_noise, *(np.full((90, 160, 3), level, np.uint8) for level in (0, 4, 140, 250))]


def encoded(encoder, pictures):
    return encoder(np.stack([encoder.sampling.resize(picture) for picture in pictures]))


def cloud(centre, seed):
    return centre + 0.3 * torch.randn(50, SIZE, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("kind", tiny.ENCODERS)
@pytest.mark.parametrize("training", [1, 3])
def test_blanks_are_unfamiliar_and_other_drawn_operations_are_not(kind, training, backbone, operations):
    corpus = read_corpus(operations)
    encoder = frame_encoder(*build(backbone(kind), backbone("gpt2"), corpus.procedure, 0.25))
    features = [frames[:] for frames in corpus_features(corpus.cases, encoder).values()]
    familiarity = fit_familiarity(features[:training], stranger_features(encoder))
    assert familiarity(torch.cat(features[training:])).all()
    assert not familiarity(encoded(encoder, blanks())).any()


def test_a_picture_unlike_both_surgery_and_the_strangers_is_unfamiliar():
    familiarity = fit_familiarity([cloud(SURGERY, 0), cloud(SURGERY, 1)], BLANK[None])
    assert familiarity(cloud(SURGERY, 2)).all()
    assert not familiarity(cloud(10 * torch.eye(SIZE)[0] + SURGERY / 10, 3)).any()


def test_no_one_frames_features_are_kept():
    cases = [cloud(SURGERY, 0), cloud(SURGERY, 1)]
    assert torch.cdist(fit_familiarity(cases, BLANK[None]).typical, torch.cat(cases)).min() > 0.3


def test_cases_that_are_far_apart_widen_the_reach():
    *training, held_out = (cloud(SURGERY + 15 * torch.eye(SIZE)[case], case) for case in range(4))
    assert fit_familiarity(training, BLANK[None])(held_out).all()
    assert not fit_familiarity(training[:1], BLANK[None])(held_out).any()


@pytest.mark.real_data
@pytest.mark.download
def test_on_cholec80_photographs_are_unfamiliar_and_held_out_operations_are_not(real_data, backbone):
    corpus = read_corpus(real_data / "cholec80")
    encoder = frame_encoder(*build("facebook/dinov2-small", backbone("gpt2"), corpus.procedure, 0.02))
    features = {name: frames[:] for name, frames in corpus_features(corpus.cases, encoder).items()}
    photographs = [*load_sample_images().images, Image.open(get_sample_data("grace_hopper.jpg", False))]
    strangers, foreign = stranger_features(encoder), encoded(encoder, [*photographs, *blanks()])
    for name, held_out in features.items():
        familiarity = fit_familiarity([features[other] for other in features if other != name], strangers)
        assert familiarity(held_out).float().mean() > 0.95  # the rest is out of the body, or smeared
        assert not familiarity(foreign).any()
