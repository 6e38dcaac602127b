"""Small pictures for the course's sentences. A report holds them only on request: video can show faces."""

import io
import math
from collections.abc import Sequence

from PIL import Image

from surgant.report.phrases import Sentence
from surgant.video import Video

SIZE = (160, 120)
MOST_THUMBNAILS = 80


def make_thumbnails(video: Video, course: Sequence[Sentence], crop: Sequence[int] | None) -> dict[int, bytes]:
    """Return a JPEG of each sentence's middle, by its place. It shows no more than the model's crop."""
    # Where the model cannot tell, the camera is often outside the patient.
    middles = sorted(
        ((sentence.start + sentence.end) / 2, place)
        for place, sentence in enumerate(course)
        if sentence.labels and "cannot tell" not in sentence.marks
    )
    middles = middles[:: math.ceil(len(middles) / MOST_THUMBNAILS) or 1]
    thumbnails = {}
    for (_, place), frame in zip(middles, video.sweep([time for time, _ in middles]), strict=True):
        left, top, width, height = crop or (0, 0, *video.size)
        picture, jpeg = Image.fromarray(frame[top : top + height, left : left + width]), io.BytesIO()
        picture.thumbnail(SIZE)
        picture.save(jpeg, "JPEG", quality=70, optimize=True)
        thumbnails[place] = jpeg.getvalue()
    return thumbnails
