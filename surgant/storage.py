"""Where the cache lives, and writes that leave either the whole file or none."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from surgant import InputError


def cache_folder() -> Path:
    """Return the folder for everything that can be computed again. `SURGANT_CACHE` moves it."""
    return Path(os.environ.get("SURGANT_CACHE") or user_cache_path("surgant"))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which becomes `path` only once it is whole and on disk."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. Free some space or choose another place."
        ) from error
