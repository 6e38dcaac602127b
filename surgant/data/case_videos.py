"""Which video in a user's folder belongs to which case."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from surgant import InputError
from surgant.data.case import Case
from surgant.data.case_names import ByCase, case_key, without_video_suffix
from surgant.data.checks import VideoFacts, video_facts
from surgant.video.parts import FRAME_SUFFIXES, VIDEO_SUFFIXES, find_parts, reading


def visible_entries(folder: Path) -> list[Path]:
    """Return what a folder holds, without hidden files and a spreadsheet's lock files."""
    if not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():  # such as a drive's lost+found
        return []
    with reading(folder):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


class CaseVideos:
    """The video files, and the folders of parts or frames, in a folder and in its `videos` folder.

    Predictions come without videos, and borrow the names and videos of the cases that they are `about`.
    """

    def __init__(self, folder: Path, about: Iterable[Case] = ()) -> None:
        self._recordings: list[Path] = []
        self._frame_folders: list[Path] = []
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._linked: dict[tuple[str, ...], Sequence[str]] = {}
        self._facts: dict[str, VideoFacts | str | None] = {}
        self._add(folder, is_top=True)
        self._videos = ByCase((path.name, path) for path in self._recordings)
        self._frames = ByCase((path.name, path) for path in self._frame_folders)
        self._about = ByCase((case.name, case) for case in about)

    def _add(self, folder: Path, is_top: bool = False) -> None:
        for entry in visible_entries(folder):
            if is_top and entry.name.casefold() in ("video", "videos", "frames") and entry.is_dir():
                self._add(entry)
                continue
            inside = visible_entries(entry) if entry.is_dir() else [entry]
            if files := [path for path in inside if path.suffix.casefold() in VIDEO_SUFFIXES]:
                self._recordings.append(entry)
            elif entry.is_dir() and any(path.suffix.casefold() in FRAME_SUFFIXES for path in inside):
                self._frame_folders.append(entry)
            for path in files:
                self._files[path.name.casefold()].append(path)

    def _named(self, case: str) -> list[Path]:
        # Beside a video of the same name, a folder of pictures holds its snapshots.
        return self._videos.matches(case) or self._frames.matches(case)

    def has(self, case: str) -> bool:
        """Tell whether a video, a folder of parts or a predicted case has this name."""
        return bool(self._named(case) or self._about.matches(case))

    def name(self, case: str) -> str | None:
        """Return the case's name as its video spells it, which is also what a report calls it."""
        if predicted := self._about.only(case):
            return predicted.name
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
            predicted = self._about.only(case)
            try:
                parts = predicted.parts if predicted and predicted.parts else self.parts(case)
                self._facts[case] = video_facts(parts) if parts else None
            except InputError as error:
                self._facts[case] = str(error)  # or each of the case's rows would scan a damaged video
        if isinstance(facts := self._facts[case], str):
            raise InputError(facts)
        return facts

    def duration(self, case: str) -> float | None:
        """Return how long the case's video lasts or, for a prediction without one, its true labels."""
        if video := self.facts(case):
            return video.duration
        return predicted.labelled_end if (predicted := self._about.only(case)) else None

    def unused(self, used: set[Path]) -> list[Path]:
        """Return the videos and folders of parts of which no file is in `used`."""
        taken = used | {path.parent for path in used}
        return [entry for entry in self._recordings if entry not in taken]
