"""Which video in a user's folder belongs to which case."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from surgant import InputError
from surgant.data.checks import VideoFacts, video_facts
from surgant.video.parts import VIDEO_SUFFIXES, find_parts, reading


def without_video_suffix(name: str) -> str:
    """Return `case 1` for `case 1.mp4`, and leave other dots alone."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.casefold() in VIDEO_SUFFIXES else name


def media_name(location: str) -> str:
    """Return the name of the video at a path or URL from any system."""
    return without_video_suffix(PureWindowsPath(location).name)


@lru_cache(maxsize=4096)
def case_key(name: str) -> tuple[str, ...]:
    """Return what the spellings of one case share: `Case 1` is `case_1`, but `1_11` is not `11_1`."""
    folded = unicodedata.normalize("NFKC", without_video_suffix(name)).casefold()
    return tuple(re.findall(r"\d+|[^\d\s_-]", folded))


def visible_entries(folder: Path) -> list[Path]:
    """Return what a folder holds, without hidden files and a spreadsheet's lock files."""
    if not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():  # such as a drive's lost+found
        return []
    with reading(folder):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


class CaseVideos:
    """The video files, and the folders of parts, in a folder and in its `videos` folder."""

    def __init__(self, folder: Path) -> None:
        self._entries: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._unpadded: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._linked: dict[tuple[str, ...], Sequence[str]] = {}
        self._facts: dict[str, VideoFacts | str | None] = {}
        self._add(folder, is_top=True)

    def _add(self, folder: Path, is_top: bool = False) -> None:
        for entry in visible_entries(folder):
            if is_top and entry.name.casefold() in ("video", "videos") and entry.is_dir():
                self._add(entry)
                continue
            inside = visible_entries(entry) if entry.is_dir() else [entry]
            if files := [path for path in inside if path.suffix.casefold() in VIDEO_SUFFIXES]:
                self._entries[case_key(entry.name)].append(entry)
                self._unpadded[_unpadded_key(entry.name)].append(entry)
            for path in files:
                self._files[path.name.casefold()].append(path)

    def _named(self, case: str) -> list[Path]:
        # A spreadsheet turns the case 007 into 7.
        return self._entries.get(case_key(case)) or self._unpadded.get(_unpadded_key(case), [])

    def has(self, case: str) -> bool:
        """Tell whether a video or a folder of parts has this name."""
        return bool(self._named(case))

    def name(self, case: str) -> str | None:
        """Return the case's name as its video spells it, which is also what a report calls it."""
        entries = self._named(case)
        return without_video_suffix(entries[0].name) if len(entries) == 1 else None

    def case_of_file(self, path: Path) -> str | None:
        """Return the case that a label file is named after, or among whose parts it lies."""
        if self.has(path.stem):
            return path.stem
        return path.parent.name if path.parent in self._named(path.parent.name) else None

    def link(self, case: str, media: Sequence[str]) -> None:
        """Remember the files that an export names, for a case that has no video of its own name."""
        self._linked[case_key(case)] = media

    def parts(self, case: str) -> tuple[Path, ...]:
        """Return the case's video files in order, or none."""
        match self._named(case):
            case [entry]:
                return find_parts(entry) if entry.is_dir() else (entry,)
            case [one, other, *_]:
                raise InputError(f"Both {one} and {other} could be the video of {case}. Move one away.")
        media = self._linked.get(case_key(case), ())
        found = {location: self._file(location) for location in media}
        if any(found.values()) and (missing := [location for location in found if not found[location]]):
            raise InputError(f"{case} was labelled on {missing[0]} too, which is not there. Add it.")
        return tuple(path for path in found.values() if path)

    def _file(self, location: str) -> Path | None:
        named = PureWindowsPath(location.casefold())
        files = self._files.get(named.name, [])
        # Recorders give every case's files the same names, so a folder that is named must match too.
        if len(files) > 1:
            files = [path for path in files if path.parent.name.casefold() == named.parent.name]
        return files[0] if len(files) == 1 else None

    def facts(self, case: str) -> VideoFacts | None:
        """Open the case's video, if it has one."""
        if case not in self._facts:
            try:
                self._facts[case] = video_facts(parts) if (parts := self.parts(case)) else None
            except InputError as error:
                self._facts[case] = str(error)  # or each of the case's rows would scan a damaged video
        if isinstance(facts := self._facts[case], str):
            raise InputError(facts)
        return facts

    def unused(self, used: set[Path]) -> list[Path]:
        """Return the videos and folders of parts of which no file is in `used`."""
        taken = used | {path.parent for path in used}
        return [entry for entries in self._entries.values() for entry in entries if entry not in taken]


def _unpadded_key(name: str) -> tuple[str, ...]:
    return tuple(token.lstrip("0") for token in case_key(name))
