"""Fits "cannot tell" to an encoder and its training frames."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw
from torch import Tensor
from torch.nn.functional import normalize

from modeling_surgant.out_of_domain import ROUNDING, OutOfDomain, distance

PROTOTYPES, BLENDED = 256, 3
# Shares of the median distance from a training frame to the nearest negative, which suits any encoder.
THRESHOLD = 0.52
BLANK = 0.25  # a training frame this near a negative shows no surgery either
MARGIN = 1.5  # the threshold is at least this many times the 90th percentile of the distance between cases
GAP = 0.02  # about how far a prototype is kept from every training frame; nearer frames count as one
_BARS = "white", "yellow", "cyan", "lime", "magenta", "red", "blue", "black"


def fit_out_of_domain(features: Iterable[Any], negatives: Tensor) -> OutOfDomain:
    """Learn from each training case's features (samples, F), and the pooled `negative_pictures`."""
    spread = [(case, _spread(len(case))) for case in features]
    frames = torch.cat([case[samples][:, : negatives.shape[1]] for case, samples in spread])
    # A short case repeats its frames, so that every case counts the same.
    is_first = np.concatenate([np.diff(samples, prepend=-1) > 0 for _, samples in spread])
    to_negatives = distance(frames, negatives).clamp(min=0)
    scale = to_negatives.median()
    usable = np.flatnonzero(to_negatives >= BLANK * scale)
    chosen = usable[_spread(len(usable))]
    prototypes, owners = frames[chosen], chosen // PROTOTYPES
    threshold = THRESHOLD * scale
    if len(cases := np.unique(owners)) > 1:
        apart = torch.cat(
            [distance(prototypes[owners == case], prototypes[owners != case]) for case in cases]
        )
        threshold = threshold.maximum(MARGIN * apart.quantile(0.9))
    # A checkpoint is published, so it keeps blends of neighbours, and no one frame's features.
    pool = frames[usable[is_first[usable]]].float()
    gap = GAP * float(scale)
    prototypes = apart_from_frames(_blends(prototypes, pool, gap, THRESHOLD * float(scale)), pool, gap)
    check = OutOfDomain(frames.shape[1], len(prototypes), len(negatives))
    check.load_state_dict({"prototypes": prototypes, "negatives": negatives, "threshold": threshold})
    return check


def _blends(seeds: Tensor, frames: Tensor, gap: float, radius: float) -> Tensor:
    """Return the mean of each seed's nearest frames, which are `gap` apart if `radius` holds enough such."""
    units, chosen = normalize(frames), []
    distances = 1 - normalize(seeds.float()) @ units.T
    for _ in range(BLENDED):
        chosen.append(nearest := distances.argmin(1))
        is_repeat = 1 - units[nearest] @ units.T <= max(gap, ROUNDING)
        distances[is_repeat] = distances[is_repeat].clamp(min=radius)
    return frames[torch.stack(chosen)].mean(0)


def apart_from_frames(means: Tensor, frames: Tensor, gap: float) -> Tensor:
    """Move those means that lie within the cosine distance `gap` of a frame to about that far from it.

    The mean of a picture that has no near neighbour is that picture. All move one way, so averaging
    them does not undo it, and that way comes from figures that no checkpoint holds.
    """
    units, aside = normalize(means), frames.float().amax(0).roll(1)
    aside = normalize(aside - (units @ aside)[:, None] * units)
    shortfall = (1 - distance(means, frames) / max(gap, ROUNDING)).clamp(0, 1)
    return means + (math.sqrt(2 * gap) * shortfall * means.norm(dim=1))[:, None] * aside


def _spread(count: int) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, PROTOTYPES, dtype=np.int64)


def negative_pictures(size: int) -> NDArray[np.uint8]:
    """Draw what a recorder shows in place of surgery: blanks, noise, colour bars and text."""
    random = np.random.default_rng(0)
    shape = (size, size, 3)
    colours = [(0, 0, 0), (16, 16, 16), (128, 128, 128), (255, 255, 255), (0, 0, 255), (0, 255, 0)]
    pictures = [np.full(shape, colour) for colour in colours]
    pictures += [random.integers(0, top, shape) for top in (16, 256)]
    bars = np.array([ImageColor.getrgb(name) for name in _BARS])[np.arange(size) * len(_BARS) // size]
    pictures.append(np.broadcast_to(bars, shape))
    for paper, ink in (("black", "white"), ("white", "black")):
        page = Image.new("RGB", (size, size), paper)
        ImageDraw.Draw(page).text(
            (size / 8, size / 8), "No signal\nCheck the cable", ink, font_size=size / 10
        )
        pictures.append(np.asarray(page))
    return np.stack(pictures).astype(np.uint8)
