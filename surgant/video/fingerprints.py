"""Hashes of a video's content, which know it again under any name."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from surgant.video.memo import remembered
from surgant.video.parts import frame_files, playable_parts, reading


def fingerprint(parts: str | PathLike[str] | Sequence[str | PathLike[str]]) -> str:
    """Return a hash of the files' content, without decoding anything. The second time is free."""
    fingerprints = [_part_fingerprint(part) for part in playable_parts(parts)]
    if len(fingerprints) == 1:
        return fingerprints[0]
    return hashlib.sha256(" ".join(fingerprints).encode()).hexdigest()


def _part_fingerprint(part: Path) -> str:
    files = frame_files(part) if part.is_dir() else {0: part}

    def digest() -> dict[str, np.ndarray]:
        whole = hashlib.sha256()
        for number, path in files.items():
            with path.open("rb") as file:
                whole.update(b"%d " % number + hashlib.file_digest(file, "sha256").digest())
        return {"digest": np.frombuffer(whole.digest(), np.uint8)}

    with reading(part):
        return remembered("hash", list(files.values()), digest)["digest"].tobytes().hex()
