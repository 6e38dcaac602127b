"""Which files make up a video, and in what order, going by their names."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, zip_longest
from os import PathLike
from pathlib import Path

from natsort import natsorted

from surgant import InputError
from surgant.video.operations import CAMERA, by_operation

logger = logging.getLogger(__name__)

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".mxf"}
    | {".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts"}
)
FRAME_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp"})

# A date or a time of day puts parts in order, but does not count them.
_CLOCK = re.compile(
    r"""(?<!\d) (?: (?:19|20)\d{6} [_t -]? \d{4,}                                        # 20240131_101500
                  | (?!000) \d{6,}                                                       # 101500
                  | (?:\d{4}([-_.])\d\d\1\d\d.)? \d\d [-_.:h] \d\d [-_.:m] \d\d (?!\d)   # 2024-01-31 10-15-00
                )""",
    re.VERBOSE,
)


def find_parts(folder: Path) -> tuple[Path, ...]:
    """Return the parts of the recording in a folder, in order; the folder itself if it holds frames; or ().

    Raises InputError if a part is missing, or if the files are not all of one recording.
    """
    videos = video_files(folder)
    if not videos:
        return (folder,) if frame_files(folder) else ()
    if len(operations := by_operation(videos)) > 1:
        raise InputError(
            f"{folder} holds {len(operations)} cases, such as {operations[0][0].name} and "
            f"{operations[1][0].name}. Give one of them or, if they are parts of one recording, name them so "
            "(part_1, part_2)."
        )
    return as_one_recording(videos)


def video_files(folder: Path) -> list[Path]:
    """Return the video files directly in a folder."""
    return _files(folder, VIDEO_SUFFIXES)


def as_one_recording(videos: Sequence[Path]) -> tuple[Path, ...]:
    """Return in order the files of a folder that are known to show one case."""
    if stranger := _stranger(videos):
        raise InputError(
            f"{stranger.parent}: {videos[0].name} and {stranger.name} are not named as parts of one "
            "recording, so one may be a second camera or a copy. Move it away, or name the parts alike "
            "(part_1, part_2)."
        )
    return order_parts(videos)


def order_parts(paths: Iterable[str | PathLike[str]]) -> tuple[Path, ...]:
    """Return numbered parts in natural order; files whose names show no order stay as they were given.

    Raises InputError for a gap in the numbering or a second camera.
    """
    parts = list(map(_path, paths))
    for one, other in pairwise(parts):
        if _camera(one) != _camera(other):
            raise _second_camera(one, other)
    if len(parts) < 2 or _stranger(parts):
        return tuple(parts)
    if len({part.parent for part in parts}) > 1 and len({part.name for part in parts}) < len(parts):
        return tuple(parts)  # the numbering starts again in each folder
    parts = natsorted(parts, key=lambda part: part.stem.casefold())
    _check_numbering(parts)
    return tuple(parts)


def frame_files(folder: Path) -> dict[int, Path]:
    """Return a folder's pictures by the last number in their names, ascending."""
    frames: dict[int, Path] = {}
    for path in _files(folder, FRAME_SUFFIXES):
        numbers = re.findall(r"\d+", path.stem)
        if numbers and (first := frames.setdefault(int(numbers[-1]), path)) != path:
            raise InputError(
                f"{folder}: {first.name} and {path.name} are both frame {int(numbers[-1])}. "
                "Keep one picture for each number."
            )
    return dict(sorted(frames.items()))


def playable_parts(source: str | PathLike[str] | Sequence[str | PathLike[str]]) -> list[Path]:
    """Return the video files and folders of frames that a source names, in the order given."""
    paths = [_path(source)] if isinstance(source, str | PathLike) else list(map(_path, source))
    if not paths:
        raise InputError("No video was given. Name a video file, its parts, or a folder of frames.")
    parts: list[Path] = []
    for path in paths:
        with reading(path):
            if not path.is_file() and not path.is_dir():
                cause = "is not a regular file" if path.exists() else "does not exist"
                raise InputError(f"{path} {cause}. Give the path of a video file or a folder of frames.")
            found = find_parts(path) if path.is_dir() else (path,)
        if not found:
            raise InputError(
                f"{path} holds neither video files nor numbered frames such as 00001.png. Check the path."
            )
        parts += found
    return parts


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read a file into one message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror or error}. Check the file and its permissions."
        ) from error


def _path(path: str | PathLike[str]) -> Path:
    return path if isinstance(path, Path) else Path(path)  # a folder of frames keeps its rate


def part_numbers(parts: Sequence[Path]) -> list[int | None]:
    """Return the one number that differs between the names, or None for a name without it."""
    numbers = [map(int, re.findall(r"\d+", _CLOCK.sub(" ", part.stem.casefold()))) for part in parts]
    varying = [column for column in zip_longest(*numbers) if len(set(column)) > 1]
    if len(varying) > 1:
        other = next(part for part, number in zip(parts, varying[0], strict=True) if number != varying[0][0])
        raise _second_camera(parts[0], other)
    return list(varying[0]) if varying else [None] * len(parts)


def _files(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    with reading(folder):
        paths = sorted(folder.iterdir())
    return [path for path in paths if path.suffix.lower() in suffixes and not path.name.startswith(".")]


def _camera(path: Path) -> list[str]:
    return CAMERA.findall(path.stem.casefold())


def _stranger(parts: Sequence[Path]) -> Path | None:
    """Return a file whose name differs from the first one's in more than numbers and punctuation."""
    words = [re.sub(r"[\W\d_]|part", "", part.stem.casefold()) for part in parts]
    return next((part for part, word in zip(parts, words, strict=True) if word != words[0]), None)


def _check_numbering(parts: Sequence[Path]) -> None:
    counts = part_numbers(parts)
    for (one, before), (other, after) in pairwise(zip(parts, counts, strict=True)):
        if after == before:
            if after is None and _CLOCK.search(one.stem) and one.stem != other.stem:
                continue
            raise InputError(f"{one} and {other.name} are the same part. Keep one of them.")
        if after is None or after < (before or 0):
            raise _second_camera(one, other)
        before = 1 if before is None else before  # video.mp4 may be followed by video_1.mp4 or video_2.mp4
        if after > before + 1:
            raise InputError(
                f"{one.parent}: part {before + 1} is missing between {one.name} and {other.name}, so all "
                "later times would be wrong. Add it, or renumber the files if nothing is missing."
            )
    if (counts[0] or 0) > 1:
        logger.warning("%s is taken as the first part, although its number is not 1.", parts[0])


def _second_camera(one: Path, other: Path) -> InputError:
    return InputError(
        f"{other} looks like a second camera or another recording, not a later part of {one.name}. "
        "Keep the files of one camera together, and move the others away."
    )
