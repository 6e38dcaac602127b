"""Tells from a container's own framing whether the file was cut off, which FFmpeg passes over."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av

TS_SYNC = 0x47
TS_PACKET_BYTES = (188, 204)  # without and with error correction
MPEG_PACK = 0xBA
NAME_BYTES = 4  # with fewer, a block cannot be recognised
HEADER_BYTES = 25  # enough for the name and the size of any block

Block = tuple[bytes, int]  # its name, and how many bytes on the next one starts


class _Walk(NamedTuple):
    names: set[bytes]  # of the outermost blocks
    last: bytes
    start: int  # of the last
    end: int


def is_cut_off(path: Path, stream: av.VideoStream) -> bool:
    """Say whether the file stops inside a block, or without the block that its writer ends with."""
    container, size = stream.container, path.stat().st_size
    kind = container.format.name.partition(",")[0]
    with path.open("rb") as file:
        if kind == "mpegts":
            file.seek(max(0, size - max(TS_PACKET_BYTES)))
            tail = file.read().rjust(max(TS_PACKET_BYTES))
            return all(tail[-length] != TS_SYNC for length in TS_PACKET_BYTES)
        if kind not in _BLOCKS:
            return False
        names, last, _, end = _walk(file, size, _BLOCKS[kind])
    if end == size and b"moof" in names:
        # A recorder that is killed stops between fragments. FFmpeg, unlike some, always ends with an index.
        by_ffmpeg = container.metadata.get("encoder", "").startswith("Lavf")
        return last == b"moof" or (by_ffmpeg and b"mfra" not in names)
    return end > size or 0 < size - end < NAME_BYTES


def cut_fragment(path: Path) -> int | None:
    """Return where an MP4's last fragment starts, if the file stops inside that fragment's table."""
    size = path.stat().st_size
    with path.open("rb") as file:
        _, last, start, end = _walk(file, size, _mp4_box)
    return start if last == b"moof" and end > size else None


def _walk(file: BinaryIO, size: int, block: Callable[[bytes], Block | None]) -> _Walk:
    """Go from block to block, up to the file's end or to other data."""
    names, last, start, end = set(), b"", 0, 0
    while end < size:
        file.seek(end)
        # Filling a header that was itself cut makes its block reach past the end.
        if (found := block(file.read(HEADER_BYTES).ljust(HEADER_BYTES, b"x"))) is None:
            break
        last, start, end = found[0], end, end + found[1]
        names.add(last)
    return _Walk(names, last, start, end)


def _mp4_box(header: bytes) -> Block | None:
    name, length = header[4:8], int.from_bytes(header[:4])
    if length == 1:
        length = int.from_bytes(header[8:16])
    return (name, length) if name.isalnum() and length >= 8 else None


def _avi_chunk(header: bytes) -> Block | None:
    length = int.from_bytes(header[4:8], "little")
    return (b"RIFF", 8 + length) if header.startswith(b"RIFF") else None


def _asf_object(header: bytes) -> Block | None:
    name, length = header[:4], int.from_bytes(header[16:24], "little")
    is_header_or_data = name in (b"\x30\x26\xb2\x75", b"\x36\x26\xb2\x75")
    return (name, length) if is_header_or_data and length >= HEADER_BYTES else None


def _matroska_element(header: bytes) -> Block | None:
    """The first set bit of a name or a size says how many bytes it has."""
    start = 9 - header[0].bit_length()
    width = 9 - header[start].bit_length()
    if start > 4 or width > 8:
        return None
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(header[start : start + width]) & unknown
    # A live recording leaves sizes open, and is then walked from the inside.
    return header[:start], start + width + (0 if length == unknown else length)


def _mpeg_packet(header: bytes) -> Block | None:
    name = header[:4]
    if not name.startswith(b"\0\0\1") or name[3] < MPEG_PACK:
        return None
    if name[3] == MPEG_PACK:
        return name, 14 + header[13] % 8 if header[4] >> 6 else 12  # MPEG-2, or MPEG-1
    return name, 6 + int.from_bytes(header[4:6])


def _mxf_item(header: bytes) -> Block | None:
    if not header.startswith(b"\x06\x0e\x2b\x34"):
        return None
    width = max(0, header[16] - 128)
    return header[:16], 17 + width + (int.from_bytes(header[17 : 17 + width]) if width else header[16])


_BLOCKS = {
    "mov": _mp4_box,
    "avi": _avi_chunk,
    "asf": _asf_object,
    "matroska": _matroska_element,
    "mpeg": _mpeg_packet,
    "mxf": _mxf_item,
}
