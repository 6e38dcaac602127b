"""Decodes a feed's packets, and leaves out every frame that may rest on damage."""

from collections.abc import Iterable, Iterator
from itertools import chain

import av
from av.video.frame import PictureType


def sound_frames(stream: av.VideoStream, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame | None]:
    """Yield the frames in the order of showing. At damage yield None, and go on from the next key frame."""
    decoder = stream.codec_context
    decoder.thread_count = 1  # with more, FFmpeg can hand out a concealed frame before it has marked it
    held: list[av.VideoFrame] = []  # B-frames, which rest on a frame that comes out after them
    is_sound = True
    for packet in chain(packets, [None]):
        if not (is_sound or (packet is not None and packet.is_keyframe)):
            continue
        frames = _decoded(decoder, packet)
        is_sound = frames is not None
        if frames is None:
            held.clear()
            decoder.flush_buffers()
            yield None
        for frame in frames or ():
            held.append(frame)
            if frame.pict_type != PictureType.B:
                yield from held
                held.clear()
    yield from held


def _decoded(decoder: av.VideoCodecContext, packet: av.Packet | None) -> list[av.VideoFrame] | None:
    if packet is not None and packet.is_corrupt:
        return None
    try:
        frames = decoder.decode(packet)
    except av.FFmpegError:
        return None
    return None if any(frame.is_corrupt for frame in frames) else frames
