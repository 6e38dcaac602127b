"""Pictures of the frames around each change of label, to see by eye that labels and video agree."""

import logging
import textwrap
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image, ImageDraw, ImageFont, ImageOps
from tqdm import tqdm

from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.problems import Problems
from surgant.storage import atomic_path
from surgant.times import format_time
from surgant.video import open_video

logger = logging.getLogger(__name__)

MARGIN_SECONDS = 1.0
FRAME_SIZE = (240, 136)
_CAPTION_HEIGHT, _GUTTER = 36, 12
_ACROSS, _PER_PAGE = 3, 60
_PAIR_SIZE = (2 * FRAME_SIZE[0] + _GUTTER, FRAME_SIZE[1] + _CAPTION_HEIGHT)


class Shot(NamedTuple):
    """A frame to show, and its label."""

    time: float
    caption: str


def write_contact_sheets(corpus: Corpus, filmed: Collection[str], folder: Path, problems: Problems) -> None:
    """Write `CASE-contact-sheet-1.jpg`, and further pages as needed, for each of the `filmed` cases."""
    if not filmed:
        raise InputError(
            "A contact sheet needs video, and no case has one. Put the videos beside the labels."
        )
    tracks = corpus.procedure.exclusive_tracks or tuple(corpus.procedure.tracks)
    for name in tqdm(filmed, "Contact sheets", leave=False, disable=None, delay=1):
        with problems.collecting(name):
            _write_case(corpus.cases[name], tracks, folder)
    logger.info("The contact sheets are in %s.", folder)


def boundary_shots(case: Case, tracks: Sequence[str], duration: float) -> list[Shot]:
    """Return a shot before and a shot after each time at which a label starts or ends."""
    shots = []
    for track in filter(case.tracks.__contains__, tracks):
        timeline = case.tracks[track]
        ending = {segment.end: segment for segment in timeline}
        starting = {segment.start: segment for segment in timeline}
        for time in sorted(time for time in {*ending, *starting} if 0 < time < duration):
            for side, segment in ((-1, ending.get(time)), (1, starting.get(time))):
                # The frame must lie inside even the shortest segment.
                margin = min(MARGIN_SECONDS, (segment.end - segment.start) / 2) if segment else MARGIN_SECONDS
                label = segment.label if segment else "(unlabelled)"
                shots.append(Shot(min(max(time + side * margin, 0), duration), f"{track}: {label}"))
    return shots


def _write_case(case: Case, tracks: Sequence[str], folder: Path) -> None:
    with open_video(case.parts) as video:
        remaining = iter(boundary_shots(case, tracks, video.duration))
        pages = iter(lambda: list(islice(remaining, 2 * _PER_PAGE)), [])
        for number, shots in enumerate(pages, 1):
            times = sorted({shot.time for shot in shots})
            frames = (ImageOps.pad(Image.fromarray(frame), FRAME_SIZE) for frame in video.sweep(times))
            page = _page(shots, dict(zip(times, frames, strict=True)))
            with atomic_path(folder / f"{quote(case.name, safe=' ')}-contact-sheet-{number}.jpg") as path:
                page.save(path, "JPEG", quality=85)


def _page(shots: Sequence[Shot], frames: dict[float, Image.Image]) -> Image.Image:
    import matplotlib  # for its font, as Pillow's own has no accents

    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 11)
    rows = -(-len(shots) // (2 * _ACROSS))
    page = Image.new("RGB", (_ACROSS * _PAIR_SIZE[0], rows * _PAIR_SIZE[1]), "white")
    draw = ImageDraw.Draw(page)
    for position, shot in enumerate(shots):
        row, column = divmod(position // 2, _ACROSS)
        left, top = column * _PAIR_SIZE[0] + position % 2 * FRAME_SIZE[0], row * _PAIR_SIZE[1]
        page.paste(frames[shot.time], (left, top))
        lines = textwrap.wrap(f"{format_time(shot.time)}  {shot.caption}", 38, max_lines=2, placeholder="...")
        draw.text((left + 3, top + FRAME_SIZE[1] + 2), "\n".join(lines), "black", font, spacing=2)
    return page
