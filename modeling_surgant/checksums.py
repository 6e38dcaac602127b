"""A CRC-32 of a safetensors file's data, in the file's own metadata.

Other tools write no such entry, so weights that they save again have no checksum, and never a stale one.
"""

import json
import os
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

_KEY = "crc32"
_BLOCK = 2**20
_LONGEST_HEADER = 100_000_000  # safetensors' own limit


def with_checksum(content: bytes) -> bytes:
    """Return the content of a safetensors file, with a checksum."""
    _copy_with_checksum(BytesIO(content), copy := BytesIO())
    return copy.getvalue()


def add_checksums(folder: Path, pattern: str = "model*.safetensors") -> None:
    """Give saved files a checksum, and the usual permissions in place of safetensors' 0600."""
    for path in sorted(folder.glob(pattern)):
        scratch = path.with_name(f".{path.name}.partial")
        try:
            with path.open("rb") as source:
                if _KEY in _header(source)[0]:
                    continue
                with scratch.open("wb") as target:
                    _copy_with_checksum(source, target)
                    target.flush()
                    os.fsync(target.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def verify(path: Path) -> bool:
    """Raise `ValueError` for a file that is cut off or damaged. Return whether it has a checksum."""
    with path.open("rb") as file:
        try:
            metadata, tensors = _header(file)
            end = file.tell() + max((each["data_offsets"][1] for each in tensors.values()), default=0)
            is_whole = end == path.stat().st_size and (_KEY not in metadata or metadata[_KEY] == _crc(file))
        except (ValueError, LookupError, TypeError, AttributeError):
            is_whole = False
    if not is_whole:
        raise ValueError(f"{path} is cut off or damaged. Copy or download it again.")
    return _KEY in metadata


def is_whole(path: Path) -> bool:
    """Say whether a file exists and passes `verify`."""
    try:
        verify(path)
    except (FileNotFoundError, ValueError):
        return False
    return True


def _header(file: BinaryIO) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the metadata and the table of tensors, and leave the file at the start of the data."""
    file.seek(0)
    tensors = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), _LONGEST_HEADER)))
    return tensors.pop("__metadata__", None) or {}, tensors


def _crc(file: BinaryIO) -> str:
    total = 0
    while block := file.read(_BLOCK):
        total = zlib.crc32(block, total)
    return f"{total:08x}"


def _copy_with_checksum(source: BinaryIO, target: BinaryIO) -> None:
    metadata, tensors = _header(source)
    start = source.tell()
    header = json.dumps({"__metadata__": metadata | {_KEY: _crc(source)}, **tensors}, separators=(",", ":"))
    header += " " * (-len(header) % 8)  # the data stays aligned
    target.write(len(header).to_bytes(8, "little") + header.encode())
    source.seek(start)
    while block := source.read(_BLOCK):
        target.write(block)
