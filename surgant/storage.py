"""Where the cache lives, writes that leave either the whole file or none, and locks between runs."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from safetensors import SafetensorError

from surgant import InputError

LOCK_FILE = ".lock"


def cache_folder() -> Path:
    """Return the folder for everything that can be computed again. `SURGANT_CACHE` moves it."""
    return Path(os.environ.get("SURGANT_CACHE") or user_cache_path("surgant"))


def cached_files() -> list[Path]:
    """Return the cache's own files, those left by a killed run included, and none of anyone else's."""
    hashed = "[0-9a-f]" * 32
    patterns = (
        f"features/{hashed}/*.safetensors*",
        f"videos/*{hashed}.*.safetensors*",
        f"questions/*{hashed}.safetensors*",
    )
    return [path for pattern in patterns for path in cache_folder().glob(pattern)]


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a full disk or a forbidden folder into a message."""
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path} cannot be written: {cause}. Free some space or choose another place."
        ) from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which becomes `path` only once it is whole and on disk."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Keep other processes from writing to a folder. The lock ends with the process, however that ends."""
    lock = FileLock(folder / LOCK_FILE, blocking=wait)
    with writing_to(folder):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{folder} is in use by another run. Wait for it, or choose another.") from None
    try:
        yield
    finally:
        lock.release()
