"""The separate recordings among the files and folders that a user names."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from surgant import InputError
from surgant.video.folder import is_frame_folder, timed_frames
from surgant.video.operations import by_operation
from surgant.video.parts import as_one_recording, frame_files, order_parts, reading, video_files

logger = logging.getLogger(__name__)


def recordings(sources: Iterable[Path]) -> list[tuple[Path, ...]]:
    """Return each recording: a file, a folder of parts or frames, or its files in a folder of cases."""
    found = (recording for source in sources for recording in _recordings_in(source))
    return list(dict.fromkeys(found))


def joined(sources: Iterable[Path]) -> tuple[Path, ...]:
    """Return the parts of one recording, where the user says that all these files and folders show one."""
    parts: list[Path] = []
    for source in order_parts(sources):
        files = video_files(source) if source.is_dir() else []
        parts += as_one_recording(files) if len(by_operation(files)) > 1 else [source]
    return tuple(parts)


def at_frame_rate(videos: Sequence[tuple[Path, ...]], rate: float | None) -> list[tuple[Path, ...]]:
    """Apply `--frames-fps` to the folders of frames among the videos, or say which rate is assumed."""
    folders = dict.fromkeys(part for parts in videos for part in parts if is_frame_folder(part))
    if rate and not folders:
        raise InputError("--frames-fps is for folders of frames, and none is given. Leave it out.")
    if not rate and (first := next(filter(frame_files, folders), None)):
        logger.warning("%s is taken as a picture a second. Give any other rate with --frames-fps.", first)
    return [
        tuple(timed_frames(part, rate) if part in folders else part for part in parts) for parts in videos
    ]


def single_video(source: Path, frames_fps: float | None) -> Path:
    """Return the one video of a command, with its `--frames-fps`."""
    [[video]] = at_frame_rate([(source,)], frames_fps)
    return video


def _recordings_in(source: Path) -> list[tuple[Path, ...]]:
    if not source.is_dir():
        return [(source,)]
    operations = by_operation(video_files(source))
    if not operations and frame_files(source):
        return [(source,)]
    with reading(source):
        folders = sorted(path for path in source.glob("[!.]*") if path.is_dir())
    if len(operations) == 1:  # then a subfolder is a case only beside its like: `case 2/` by `case 1.mp4`
        name = operations[0][0].stem
        folders = [path for path in folders if path.name != name and _letters(path.name) == _letters(name)]
    cases = [path for path in folders if video_files(path) or (not operations and frame_files(path))]
    if len(operations) < 2 and not cases:
        return [(source,)]
    inner = [found for path in cases for found in (_recordings_in(path) if video_files(path) else [(path,)])]
    return [*map(as_one_recording, operations), *inner]


def _letters(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name.casefold())
