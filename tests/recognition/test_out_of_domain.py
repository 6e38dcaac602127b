from dataclasses import replace

import numpy as np
import pytest
import torch
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images

from modeling_surgant.out_of_domain import distance
from surgant.data.read import read_corpus
from surgant.features import FrameEncoder, corpus_features
from surgant.inference.encoders import load_encoder
from surgant.training.recogniser.out_of_domain import fit_out_of_domain, negative_pictures
from tests import tiny
from tests.recognition.cases import BLANK, SIZE, SURGERY, fit, make_case


def blanks():
    dim_noise = np.random.default_rng(1).integers(0, 6, (90, 160, 3), np.uint8)
    return [dim_noise, *(np.full((90, 160, 3), level, np.uint8) for level in (0, 4, 140, 250))]


def encoder_at(name, fps):
    recogniser, sampling = load_encoder(name)
    return FrameEncoder.of(recogniser, replace(sampling, fps=fps))


def encoded(encoder, pictures):
    return encoder(np.stack([encoder.sampling.resize(picture) for picture in pictures]))


def cloud(centre, seed):
    return centre + 0.3 * torch.randn(50, SIZE, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("kind", tiny.ENCODERS)
@pytest.mark.parametrize("training", [1, 3])
def test_blanks_are_out_of_domain_and_other_drawn_operations_are_not(kind, training, backbone, operations):
    corpus = read_corpus(operations)
    encoder = encoder_at(backbone(kind), 0.25)
    features = [frames[:] for frames in corpus_features(corpus.cases, encoder).values()]
    check = fit_out_of_domain(features[:training], encoder(negative_pictures(encoder.sampling.size)))
    assert not check(torch.cat(features[training:])).any()
    assert check(encoded(encoder, blanks())).all()


def test_a_picture_unlike_both_surgery_and_the_negatives_is_out_of_domain():
    check = fit_out_of_domain([cloud(SURGERY, 0), cloud(SURGERY, 1)], BLANK[None])
    assert not check(cloud(SURGERY, 2)).any()
    assert check(cloud(10 * torch.eye(SIZE)[0] + SURGERY / 10, 3)).all()


def test_no_one_frames_features_are_kept():
    cases = [cloud(SURGERY, 0), cloud(SURGERY, 1)]
    assert torch.cdist(fit_out_of_domain(cases, BLANK[None]).prototypes, torch.cat(cases)).min() > 0.3


@pytest.mark.parametrize("flicker", [0, 1e-3])
@pytest.mark.parametrize(("count", "paused"), [(1, np.s_[:]), (2, np.s_[20:60]), (2, np.s_[1:])])
def test_nothing_that_is_kept_equals_a_paused_picture(count, paused, flicker):
    made, picture = [make_case(number) for number in range(count)], make_case(9)[1][0]
    for _, frames in made:
        frames[paused] = picture + flicker * torch.randn(
            len(frames[paused]), SIZE, generator=torch.manual_seed(0)
        )
    model, frames = fit(made), torch.cat([frames for _, frames in made]).float()
    kept = {name: tensor for name, tensor in model.state_dict().items() if tensor.shape[-1:] == (SIZE,)}
    assert {"out_of_domain.prototypes", "readout.centre"} <= kept.keys()
    for name, tensor in kept.items():
        assert distance(tensor.reshape(-1, SIZE), frames).min() > 5e-4, name
    assert distance(kept["out_of_domain.prototypes"], frames).min() > 0.005
    assert not model.out_of_domain(frames).any()


def test_a_paused_picture_is_blended_with_others_like_any_frame():
    frames = SURGERY + 6 * cloud(0, 0)
    paused = torch.cat([frames, frames[:1].expand(30, -1)])
    without, with_pause = (fit_out_of_domain([case], BLANK[None]).prototypes for case in (frames, paused))
    assert distance(frames[:1], with_pause) == pytest.approx(distance(frames[:1], without), rel=0.05)


def test_cases_that_are_far_apart_widen_the_threshold():
    *training, held_out = (cloud(SURGERY + 15 * torch.eye(SIZE)[case], case) for case in range(4))
    assert not fit_out_of_domain(training, BLANK[None])(held_out).any()
    assert fit_out_of_domain(training[:1], BLANK[None])(held_out).all()


@pytest.mark.real_data
@pytest.mark.download
def test_on_cholec80_photographs_are_out_of_domain_and_held_out_operations_are_not(real_data, backbone):
    corpus = read_corpus(real_data / "cholec80")
    encoder = encoder_at("facebook/dinov2-small", 0.02)
    features = {name: frames[:] for name, frames in corpus_features(corpus.cases, encoder).items()}
    photographs = [*load_sample_images().images, Image.open(get_sample_data("grace_hopper.jpg", False))]
    negatives, foreign = (
        encoder(negative_pictures(encoder.sampling.size)),
        encoded(encoder, [*photographs, *blanks()]),
    )
    for name, held_out in features.items():
        check = fit_out_of_domain([features[other] for other in features if other != name], negatives)
        assert check(held_out).float().mean() < 0.05  # the rest is out of the body, or smeared
        assert check(foreign).all()
