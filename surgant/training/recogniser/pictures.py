"""The pictures that tune the encoder: which are drawn, where they are kept, and how each is varied."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample
from torch.utils.data import Dataset
from tqdm.auto import tqdm

from configuration_surgant.configuration_recogniser import TrackSettings
from processing_surgant.frames import FrameSampling
from surgant.storage import writing_to
from surgant.training.recogniser.targets import LabelledCase, track_columns
from surgant.training.sampling import evenly_drawn
from surgant.video import open_video

ZOOM = 0.7, 1.15  # the share of the picture's side that is shown
TURN = math.radians(20)
SHIFT = 0.12  # of half the side
# The largest changes, as natural logarithms of factors. Stronger changes of colour cost accuracy.
ASPECT, SATURATION, BRIGHTNESS, TINT, GAMMA = 0.15, 0.16, 0.12, 0.05, 0.12
VARIATIONS = 12  # random numbers that `augment` takes for a picture


class Draw(NamedTuple):
    """One training picture."""

    case: LabelledCase
    sample: int


def draw_pictures(
    cases: Sequence[LabelledCase], tracks: Sequence[TrackSettings], count: int, seed: int
) -> list[Draw]:
    """Draw in training order. Every case counts alike, and rare phases and instruments are drawn more."""
    overall = np.nan_to_num(torch.stack([case.targets.nanmean(0) for case in cases]).nanmean(0).numpy())
    weights = []
    for case in cases:
        # A phase is as rare as it is in its own case, and an instrument as it is in all.
        rarity = (case.targets.nanmean(0).nan_to_num().numpy() + 1e-9) ** -0.5
        for track, columns in track_columns(tracks):
            if not track["exclusive"]:
                rarity[columns] = (overall[columns] + 0.003) ** -0.6
        known = ~case.targets.isnan().all(1).numpy()
        own = known * (case.targets.nan_to_num().numpy() * rarity).max(1).clip(min=1)
        weights.append(own / own.sum())
    random, starts = np.random.default_rng(seed), np.cumsum([0, *map(len, weights)])
    drawn = random.permutation(evenly_drawn(np.concatenate(weights), count, random))
    owners = np.searchsorted(starts, drawn, "right") - 1
    return [Draw(cases[owner], int(row - starts[owner])) for owner, row in zip(owners, drawn, strict=True)]


class PictureStore:
    """Resized pictures as JPEG files, so that memory does not grow with the video."""

    def __init__(self, folder: Path, cases: Sequence[LabelledCase], sampling: FrameSampling) -> None:
        self._folders = {case.name: folder / str(number) for number, case in enumerate(cases)}
        self._sampling = sampling

    def keep(self, case: LabelledCase, samples: Iterable[int]) -> None:
        """Decode and write some of a case's samples."""
        wanted, folder = sorted(samples), self._folders[case.name]
        with open_video(case.case.parts) as video, writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            frames = video.sweep(np.array(wanted) / self._sampling.fps)
            progress = tqdm(wanted, f"Reading {video.name}", unit="frame", leave=False, delay=1)
            for sample, frame in zip(progress, frames, strict=True):
                picture = Image.fromarray(self._sampling.resize(frame))
                picture.save(folder / f"{sample}.jpg", quality=97, subsampling=0)

    def __getitem__(self, draw: Draw) -> NDArray[np.uint8]:
        with Image.open(self._folders[draw.case.name] / f"{draw.sample}.jpg") as picture:
            return np.array(picture)


class Pictures(Dataset):
    """Each example's chance follows from its place, so a resumed or distributed run sees the same."""

    def __init__(self, store: PictureStore, draws: Sequence[Draw], patches: int, seed: int) -> None:
        self._store, self._draws, self._patches, self._seed = store, draws, patches, seed

    def __len__(self) -> int:
        return len(self._draws)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        draw, random = self._draws[index], np.random.default_rng([self._seed, index])
        return {
            "pictures": torch.from_numpy(self._store[draw]),
            "targets": draw.case.targets[draw.sample],
            "variations": torch.from_numpy(random.uniform(-1, 1, VARIATIONS)).float(),
            "patch_noise": torch.from_numpy(random.gumbel(size=self._patches)).float(),
        }


def augment(pictures: Tensor, variations: Tensor) -> Tensor:
    """Move and recolour uint8 (N, H, W, 3), by numbers from -1 to 1, into floats (N, 3, H, W)."""
    zoom, turn, mirror, aspect, across, down, saturation, brightness, gamma = variations[:, :-3].T
    zoom = ZOOM[0] + (ZOOM[1] - ZOOM[0]) * (zoom + 1) / 2
    cos, sin = zoom * (TURN * turn).cos(), zoom * (TURN * turn).sin()
    mirror, aspect = torch.where(mirror < 0, -1.0, 1.0), (ASPECT * aspect).exp()
    matrix = [cos * mirror * aspect, -sin, SHIFT * across, sin * mirror, cos / aspect, SHIFT * down]
    pixels = pictures.permute(0, 3, 1, 2).contiguous() / 255
    grid = affine_grid(torch.stack(matrix, 1).view(-1, 2, 3), list(pixels.shape), align_corners=False)
    pixels = grid_sample(pixels, grid, align_corners=False)

    def factor(logarithms: Tensor) -> Tensor:
        return logarithms.exp().view(len(pixels), -1, 1, 1)

    pixels = pixels.mean(1, keepdim=True).lerp(pixels, factor(SATURATION * saturation))
    pixels *= factor(BRIGHTNESS * brightness[:, None] + TINT * variations[:, -3:])
    return pixels.clamp_(1e-4, 1).pow_(factor(GAMMA * gamma))
