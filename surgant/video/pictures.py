"""Turns decoded frames into the pictures that a player would show."""

from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import VideoReformatter

from surgant.video.base import Picture


class Display:
    """Applies a stream's colours, pixel aspect and orientation, at `size` or that of the first frame."""

    def __init__(
        self, stream: av.VideoStream, first: av.VideoFrame, size: tuple[int, int] | None = None
    ) -> None:
        self._reformatter = VideoReformatter()
        # The display matrix takes (x, y) to (ax + cy, bx + dy), which covers mirrors as well as turns.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._mirrored = tuple(axis for axis, sign in enumerate((down, across)) if sign < 0)
        turn = -1 if self._transposed else 1
        stored = (max(1, round(first.width * (stream.sample_aspect_ratio or 1))), first.height)
        self._width, self._height = size[::turn] if size else stored
        self.size = (self._height, self._width) if self._transposed else (self._width, self._height)

    def __call__(self, frame: av.VideoFrame) -> Picture:
        if frame.interlaced_frame:  # from one field alone, since the usual filters look at the next frame
            frame = _top_field(frame)
        rgb = self._reformatter.reformat(frame, self._width, self._height, "rgb24", threads=1)
        picture = np.asarray(rgb.to_ndarray(), np.uint8)
        if self._transposed:
            picture = picture.swapaxes(0, 1)
        return np.ascontiguousarray(np.flip(picture, self._mirrored))


def _top_field(frame: av.VideoFrame) -> av.VideoFrame:
    """The field is taken before the change to RGB, which would give its lines the other field's colours."""
    graph = Graph()
    source = graph.add_buffer(frame, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("field", "top"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()
