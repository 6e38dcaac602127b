"""Remembers what took a pass over a video's files, for as long as they stay unchanged."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from modeling_surgant.checksums import verify, with_checksum
from surgant import InputError
from surgant.storage import atomic_path, cache_folder

FORMAT_VERSION = 5

Arrays = Mapping[str, Any]


def remembered(kind: str, files: Sequence[Path], compute: Callable[[], Arrays]) -> Arrays:
    """Return `compute()`, from the cache if these files have not changed since it last ran."""
    place = hashlib.sha256(os.fsencode(files[0].absolute())).hexdigest()[:32]
    entry = cache_folder() / "videos" / f"{place}.{kind}.safetensors"
    stamp = _stamp(files)
    with suppress(OSError, ValueError, SafetensorError):
        arrays = load_file(entry) if verify(entry) else {}
        if np.array_equal(arrays.pop("stamp", ()), stamp):
            return arrays
    arrays = {name: np.asarray(value, order="C") for name, value in compute().items()}
    # A cache that cannot be written costs time only, so reading goes on without it.
    with suppress(InputError), atomic_path(entry) as scratch:
        scratch.write_bytes(with_checksum(save(arrays | {"stamp": stamp})))
    return arrays


def _stamp(files: Sequence[Path]) -> np.ndarray:
    digest = hashlib.sha256(b"%d" % FORMAT_VERSION)
    for file in files:
        status = file.stat()
        # The change time catches a replacement that kept the size and the modification time.
        facts = (file.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        digest.update(ascii(facts).encode())
    return np.frombuffer(digest.digest(), np.uint8)
