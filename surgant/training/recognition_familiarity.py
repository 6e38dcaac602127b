"""Fits "cannot tell" to an encoder and its training frames."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from torch import Tensor

from modeling_surgant.familiarity import Familiarity, distance
from surgant.features import FrameEncoder

TYPICAL_FRAMES = 256
REACH = 0.8  # of the way from the training frames to the strangers
ALIKE = 0.1  # of that way: a training frame this near a stranger is itself blank


def fit_familiarity(features: Iterable[Any], strangers: Tensor) -> Familiarity:
    """Learn from each training case's features (samples, F), and from the features of `stranger_pictures`."""
    frames = torch.cat([case[np.linspace(0, len(case) - 1, TYPICAL_FRAMES, dtype=int)] for case in features])
    way = distance(strangers, frames).median()
    frames = frames[
        distance(frames, strangers) >= (ALIKE * way).minimum(distance(frames, strangers).median())
    ]
    typical = frames[np.linspace(0, len(frames) - 1, TYPICAL_FRAMES, dtype=int)]
    familiarity = Familiarity(frames.shape[1], len(typical), len(strangers))
    familiarity.load_state_dict({"typical": typical, "strangers": strangers, "reach": REACH * way})
    return familiarity


def stranger_pictures(size: int) -> NDArray[np.uint8]:
    """Draw what a recorder shows in place of surgery: blanks, noise, colour bars and text."""
    random = np.random.default_rng(0)
    shape = (size, size, 3)
    colours = [(0, 0, 0), (16, 16, 16), (128, 128, 128), (255, 255, 255), (0, 0, 255), (0, 255, 0)]
    pictures = [np.full(shape, colour) for colour in colours]
    pictures += [random.integers(0, top, shape) for top in (16, 256)]
    bars = 255 * (np.arange(size)[:, None] * 8 // size >> np.array([1, 2, 0]) & 1 ^ 1)
    pictures.append(np.broadcast_to(bars, shape))
    for paper, ink in (("black", "white"), ("white", "black")):
        page = Image.new("RGB", (size, size), paper)
        ImageDraw.Draw(page).text(
            (size / 8, size / 8), "No signal\nCheck the cable", ink, font_size=size / 10
        )
        pictures.append(np.asarray(page))
    return np.stack(pictures).astype(np.uint8)


def stranger_features(encoder: FrameEncoder) -> Tensor:
    """Encode the stranger pictures."""
    return encoder(stranger_pictures(encoder.sampling.size))
