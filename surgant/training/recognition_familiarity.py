"""Fits "cannot tell" to an encoder and its training frames."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn.functional import normalize

from modeling_surgant.familiarity import Familiarity, distance
from surgant.features import FrameEncoder

TYPICAL_FRAMES, BLENDED = 256, 3
# Shares of the median distance from a training frame to the nearest stranger, which suits any encoder.
REACH = 0.52
BLANK = 0.25  # a training frame this near a stranger shows no surgery either
MARGIN = 1.5  # the reach is at least this many times the 90th percentile of the distance between cases


def fit_familiarity(features: Iterable[Any], strangers: Tensor) -> Familiarity:
    """Learn from each training case's features (samples, F), and from those of `stranger_features`."""
    spread = [(case, _spread(len(case))) for case in features]
    frames = torch.cat([case[samples] for case, samples in spread])
    # A short case repeats its frames, so that every case counts the same.
    is_first = np.concatenate([np.diff(samples, prepend=-1) > 0 for _, samples in spread])
    to_strangers = distance(frames, strangers).clamp(min=0)
    scale = to_strangers.median()
    usable = np.flatnonzero(to_strangers >= BLANK * scale)
    chosen = usable[_spread(len(usable))]
    typical, owners = frames[chosen], chosen // TYPICAL_FRAMES
    reach = REACH * scale
    if len(cases := np.unique(owners)) > 1:
        apart = torch.cat([distance(typical[owners == case], typical[owners != case]) for case in cases])
        reach = reach.maximum(MARGIN * apart.quantile(0.9))
    # A checkpoint is published, so it keeps blends of neighbours, and no one frame's features.
    pool = frames[usable[is_first[usable]]].float()
    nearest = (normalize(typical.float()) @ normalize(pool).T).topk(min(BLENDED, len(pool))).indices
    typical = pool[nearest].mean(1)
    familiarity = Familiarity(frames.shape[1], len(typical), len(strangers))
    familiarity.load_state_dict({"typical": typical, "strangers": strangers, "reach": reach})
    return familiarity


def _spread(count: int) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, TYPICAL_FRAMES, dtype=np.int64)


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
