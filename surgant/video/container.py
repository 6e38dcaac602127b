"""Opens a video file in FFmpeg, as a file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from surgant import InputError
from surgant.video.base import MAX_SIDE, check_size
from surgant.video.endings import cut_fragment

# Formats that hold their own pictures. A playlist, whatever its suffix, would open the files that it lists.
CONTAINERS = "mov,matroska,avi,asf,flv,mxf,mpeg,mpegts,nut,ogg,dv"
FILE_ONLY = {"protocol_whitelist": "file", "format_whitelist": CONTAINERS}
DECODER_LIMITS = {"max_pixels": str(MAX_SIDE * MAX_SIDE)}


@contextmanager
def open_file(path: Path) -> Iterator[av.VideoStream]:
    """Yield the picture stream of a file. Its name is never read as a URL or a protocol."""
    try:
        with _opened(path) as file:
            yield picture_stream(file, str(path))
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged, unfinished or not a video"
        raise InputError(f"{path} cannot be read: {cause}. Copy or export it again.") from error


def _opened(path: Path) -> InputContainer:
    # With "sortdts" an AVI is read by its index, so that damage cannot shift the frames after it.
    url, options = f"file:{path.absolute()}", FILE_ONLY | {"fflags": "+sortdts"}
    try:
        return av.open(url, container_options=options)
    except (av.InvalidDataError, av.EOFError):
        if not (end := cut_fragment(path)):
            raise
    # FFmpeg refuses the whole file for that one fragment, so it is shown only the others.
    url, options = f"subfile,,start,0,end,{end},,:{url}", options | {"protocol_whitelist": "file,subfile"}
    return av.open(url, container_options=options)


def picture_stream(container: InputContainer, name: str) -> av.VideoStream:
    """Return the first stream of moving pictures, passing over cover art."""
    for stream in container.streams.video:
        if not stream.disposition & Disposition.attached_pic and stream.codec_context is not None:
            check_size(name, (stream.codec_context.width, stream.codec_context.height))
            stream.codec_context.options = dict(DECODER_LIMITS)
            return stream
    raise InputError(f"{name} holds no video that can be decoded. Export it again, for example as H.264.")


def packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """Yield the stream's packets that hold data, from where the file stands."""
    return (packet for packet in input_of(stream).demux(stream) if packet.size)


def input_of(stream: av.VideoStream) -> InputContainer:
    assert isinstance(stream.container, InputContainer)
    return stream.container


def is_broadcast(stream: av.VideoStream) -> bool:
    """Say whether the format is a plain run of packets (.ts, .mpg), with no index and a clock that jumps."""
    return stream.container.format.name in ("mpeg", "mpegts")


def stores_order_only(stream: av.VideoStream) -> bool:
    """Say whether the format's times are those of decoding, not of showing."""
    return stream.container.format.name in ("avi", "asf")
