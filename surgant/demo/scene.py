"""Draws an endoscope's view of an invented operation. No picture here comes from a patient."""

from collections.abc import Collection, Mapping

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

WIDTH, HEIGHT = 480, 270
_MARGIN = 60  # of tissue beyond the picture, for the camera to wander over
_CYST, _ROOT = np.array([275.0, 105.0]), np.array([205.0, 215.0])
# Where each instrument enters, and the colour and width of its shaft.
_SHAFTS = {
    "grasper": ((-30, 20), (58, 60, 66), 17),
    "hook": ((510, 250), (228, 228, 220), 13),
    "clip applier": ((500, 290), (176, 150, 84), 26),
    "scissors": ((520, 150), (120, 128, 142), 16),
    "irrigator": ((380, -30), (186, 200, 212), 20),
}


class Scene:
    """One patient's tissue, light and camera, which differ from every other's."""

    def __init__(self, random: np.random.Generator) -> None:
        self._offsets = random.uniform(0, 7, 8)
        self._cyst_colour = tuple((np.array([128, 150, 110]) + random.normal(0, 12, 3)).astype(int))
        self._radius = random.uniform(38, 50)
        self._tissue = _tissue(random)
        self._fat = _ROOT + (_CYST - _ROOT) * random.uniform(0, 0.75, (46, 1)) + random.normal(0, 17, (46, 2))
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        distance = np.hypot(x - WIDTH / 2, y - HEIGHT / 2) / random.uniform(205, 230)
        light = (1.05 - 0.6 * distance**2) * np.clip((1 - distance) * 40, 0, 1)
        self._light = Image.fromarray((255 * light.clip(0, 1)).astype(np.uint8)).convert("RGB")

    def draw(
        self, time: float, phase: str, done: Mapping[str, float], instruments: Collection[str]
    ) -> Image.Image:
        """Draw one moment. `done` is the share of each phase that has passed."""
        sway = np.sin(time / np.array([9, 13, 1.7, 2.3, 1.1, 1.4, 0.9, 3.1]) + self._offsets)
        shift = sway[:2] * (50 if phase == "inspection" else 14)
        left, top = (_MARGIN - shift).astype(int).tolist()
        picture = self._tissue.crop((left, top, left + WIDTH, top + HEIGHT))
        pen = ImageDraw.Draw(picture, "RGBA")
        cyst = _CYST + shift + done.get("retrieval", 0) * np.array([-70, -45])
        site = (_ROOT + _CYST) / 2 + shift + (-8, 12)
        self._draw_anatomy(pen, shift, cyst, site, done)
        if phase == "irrigation":
            _ball(pen, site + 8 * sway[2:4], 85, (170, 205, 230), alpha=45)
        if "bag" in instruments:
            _ball(pen, cyst, 1.55 * self._radius, (235, 238, 245), alpha=70)
        for number, name in enumerate(name for name in _SHAFTS if name in instruments):
            target = cyst - (24, 8) if name == "grasper" else site
            _instrument(pen, name, target + 13 * sway[2 + 2 * number :][:2], opening=9 + 6 * sway[6])
        if "hook" in instruments and sway[7] > 0.3:  # smoke
            pen.rectangle((0, 0, WIDTH, HEIGHT), (215, 215, 215, int(70 * (sway[7] - 0.3))))
        picture = ImageChops.multiply(picture.filter(ImageFilter.BoxBlur(0.6)), self._light)
        ImageDraw.Draw(picture).text((6, HEIGHT - 16), "SYNTHETIC", (200, 200, 200))
        return picture

    def _draw_anatomy(
        self,
        pen: ImageDraw.ImageDraw,
        shift: np.ndarray,
        cyst: np.ndarray,
        site: np.ndarray,
        done: Mapping[str, float],
    ) -> None:
        cut = done.get("resection", 0)
        if cut:
            _ball(pen, site, 12 + 24 * cut, (110, 8, 16), alpha=90)
        _tube(pen, _ROOT + shift, cyst if cut < 1 else site, int(24 - 10 * cut), (205, 160, 150))
        _ball(pen, cyst, self._radius, self._cyst_colour)
        for lobule in self._fat[int(len(self._fat) * 0.92 * done.get("dissection", 0)) :]:
            _ball(pen, lobule + shift, 12, (214, 168, 78), steps=3)
        for clip in range(int(3.5 * done.get("clipping", 0))):
            middle = site + clip * np.array([-7, 11])
            _tube(pen, middle - (17, 10), middle + np.array([17, 10]), 5, (190, 195, 205))


def _tissue(random: np.random.Generator) -> Image.Image:
    size = WIDTH + 2 * _MARGIN, HEIGHT + 2 * _MARGIN

    def noise(cells: int) -> np.ndarray:
        coarse = Image.fromarray(random.normal(size=(cells, 3 * cells // 2)).astype(np.float32))
        return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))[..., None]

    folds = noise(4) + 0.5 * noise(9) + 0.2 * noise(26) + 0.08 * noise(90)
    colour = np.array([178, 84, 80]) + random.normal(0, 9, 3) + folds * (24, 21, 17)
    for cells in (6, 13):  # vessels follow the contours of a smooth field
        colour -= np.exp(-((noise(cells) + 0.2 * noise(30)) ** 2) * 220) * (30, 42, 32)
    colour += 150 * np.clip(np.gradient(folds + 0.25 * noise(60), axis=0) * 14 - 1.7, 0, 1)  # wet highlights
    return Image.fromarray(colour.clip(0, 255).astype(np.uint8))


def _shade(colour: tuple[int, ...], light: float) -> tuple[int, ...]:
    return tuple(min(255, int(value * light)) for value in colour)


def _ball(
    pen: ImageDraw.ImageDraw,
    centre: np.ndarray,
    radius: float,
    colour: tuple[int, ...],
    alpha: int = 255,
    steps: int = 9,
) -> None:
    for step in np.arange(steps) / steps:
        middle, size = centre - 0.3 * radius * step, radius * (1 - step) * np.array([1.15, 0.9])
        pen.ellipse([*(middle - size), *(middle + size)], (*_shade(colour, 0.75 + 0.6 * step), alpha))


def _tube(
    pen: ImageDraw.ImageDraw, start: np.ndarray, end: np.ndarray, width: int, colour: tuple[int, ...]
) -> None:
    for share, light in ((1, 0.6), (0.7, 0.9), (0.3, 1.3)):
        pen.line([*start, *end], _shade(colour, light), max(1, round(width * share)))


def _instrument(pen: ImageDraw.ImageDraw, name: str, tip: np.ndarray, opening: float) -> None:
    port, colour, width = _SHAFTS[name]
    along = (tip - port) / np.linalg.norm(tip - port)
    across, wrist, steel = along[::-1] * (1, -1), tip - 38 * along, (188, 192, 200)
    _tube(pen, np.array(port), tip if name == "irrigator" else wrist, width, colour)
    if name == "hook":
        pen.line([*wrist, *tip, *(tip + 15 * across)], steel, 4)
    elif name != "irrigator":
        for side in (-1, 1):
            _tube(
                pen,
                wrist,
                tip + side * opening * across * (1.6 if name == "scissors" else 1),
                width // 3 + 1,
                steel,
            )
