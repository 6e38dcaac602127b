"""Where the cache lives, writes that leave either the whole file or none, and locks between runs."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from safetensors import SafetensorError

from surgant import InputError

LOCK_FILE = ".lock"
_UNFINISHED, _MOVING = ".unfinished", "moving.json"
# tokenizers and `torch.save` report a failed write as a plain error, which only its text gives away.
_FAILED_WRITE = re.compile(
    r"\(os error \d+\)|PytorchStreamWriter|unexpected pos|iostream error|open file failed"
)


def cache_folder() -> Path:
    """Return the folder for everything that can be computed again. `SURGANT_CACHE` moves it."""
    return Path(os.environ.get("SURGANT_CACHE") or user_cache_path("surgant"))


def cached_files() -> list[Path]:
    """Return the cache's own files, those left by a killed run included, and none of anyone else's."""
    hashed = "[0-9a-f]" * 32
    patterns = (f"features/{hashed}/*.safetensors*", f"videos/*{hashed}.*.safetensors*")
    return [path for pattern in patterns for path in cache_folder().glob(pattern)]


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a full disk or a forbidden folder into a message."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if not isinstance(error, OSError | SafetensorError) and not _FAILED_WRITE.search(str(error)):
            raise
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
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


def leftovers(folder: Path, name: str = "*") -> list[Path]:
    """Return the scratch files of writes that were killed, for a file of this name or for any."""
    return list(folder.glob(f".{name}.{'[0-9a-f]' * 32}.partial"))


def refuse_taken(folder: Path) -> None:
    """Raise unless the folder is new, empty, or holds only what an interrupted `new_folder` left."""
    if folder.is_file() or set(folder.glob("*")) - {folder / _UNFINISHED, *_half_moved(folder)}:
        raise InputError(f"{folder} is not empty. Choose a new or empty folder with --out.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `folder` once all are written. A kill allows a retry.

    It lies inside `folder`, which may be a mount point or the only place that can be written.
    """
    refuse_taken(folder)
    work = folder / _UNFINISHED
    with writing_to(folder):
        work.mkdir(parents=True, exist_ok=True)
        with locked(work, wait=False):
            scratch = work / "files"
            for path in _half_moved(folder):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
                names = sorted(path.name for path in scratch.iterdir())
                with atomic_path(work / _MOVING) as listing:
                    listing.write_text(json.dumps(names), "utf-8")
                for name in names:
                    (scratch / name).replace(folder / name)
            finally:
                shutil.rmtree(scratch)
        shutil.rmtree(work)


def _half_moved(folder: Path) -> list[Path]:
    listing = folder / _UNFINISHED / _MOVING
    names = json.loads(listing.read_bytes()) if listing.is_file() else ()
    return [path for path in folder.glob("*") if path.name in names]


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
