"""Which video in a user's folder belongs to which case."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from surgant import InputError
from surgant.data.case import Case
from surgant.data.case_names import ByCase, case_key, media_name, without_role, without_video_suffix
from surgant.data.checks import VideoFacts, video_facts
from surgant.video.folder import has_unknown_rate, timed_frames
from surgant.video.operations import COLLECTIONS, by_operation, operation_name
from surgant.video.parts import FRAME_SUFFIXES, VIDEO_SUFFIXES, as_one_recording, frame_files, reading


def visible_entries(folder: Path) -> list[Path]:
    """Return what a folder holds, without hidden files and a spreadsheet's lock files."""
    if not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():  # such as a drive's lost+found
        return []
    with reading(folder):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


class Recording(NamedTuple):
    """A video file, the parts of one, or a folder of frames, under the name that a case would have."""

    name: str
    path: Path  # the folder that gives it its name, or else its first file
    files: Sequence[Path] = ()  # none for a folder of frames


class CaseVideos:
    """The video files, and the folders of parts or frames, in a folder and in its `videos` folder.

    Predictions come without videos, and borrow the names and videos of the cases that they are `about`.
    A case is given in any spelling. One part of a case is given by its file's name, or as `folder/name`.
    """

    def __init__(self, folder: Path, about: Iterable[Case] = (), frames_fps: float | None = None) -> None:
        self.recordings: list[Recording] = []  # each operation once
        self._frames_fps = frames_fps
        self._other_names: list[Recording] = []  # the same files, grouped otherwise
        self._nested: list[Recording] = []  # in a subfolder that holds several cases
        self._linked: dict[tuple[str, ...], Sequence[str]] = {}
        self._facts: dict[str, VideoFacts | str | None] = {}
        self._add(folder, is_top=True)
        named = [*self.recordings, *self._other_names]
        nested = {each.path for each in self._nested}
        self._videos = ByCase((each.name, each) for each in named if each.files and each.path not in nested)
        self._frames = ByCase((each.name, each) for each in named if not each.files)
        self._in_subfolders = ByCase((each.name, each) for each in self._nested)
        # Beside a video of the same name, a folder of pictures holds its snapshots.
        self.recordings = [r for r in self.recordings if r.files or not self._videos.spelt_as(r.name)]
        self._about = ByCase((case.name, case) for case in about)
        self._files: dict[str, list[Path]] = defaultdict(list)
        for path in (path for each in self.recordings for path in each.files):
            self._files[path.name.casefold()].append(path)
        owners = [(each.name, each.files) for each in named if each.path.is_dir() or len(each.files) > 1]
        owners += [(case.name, case.parts) for case in about]
        self._owners = {path: name for name, files in owners for path in files if path.is_file()}
        self._parts = ByCase((path.stem, path) for path in self._owners)

    def _add(self, folder: Path, is_top: bool = False) -> None:
        entries = visible_entries(folder)
        for operation in _operations(_videos_among(entries), of_cases=True):
            self.recordings.append(operation)
            # Unless they are called parts, its files may yet be labelled as cases of their own.
            if len(operation.files) > 1 and "part" not in operation.files[-1].stem.casefold():
                self._other_names += [Recording(path.stem, path, [path]) for path in operation.files]
        for entry in filter(Path.is_dir, entries):
            inside = visible_entries(entry)
            if is_top and entry.name.casefold() in COLLECTIONS:
                self._add(entry)
            elif files := _videos_among(inside):
                whole, operations = Recording(entry.name, entry, files), _operations(files)
                if len(operations) > 1:  # unless labels say that the folder is one case
                    self._other_names.append(whole)
                    self._nested += operations
                self.recordings += operations if len(operations) > 1 else [whole]
            elif any(path.suffix.casefold() in FRAME_SUFFIXES for path in inside):
                self.recordings.append(Recording(entry.name, entry))

    def _spelt_as(self, case: str) -> list[Recording]:
        return (
            self._videos.spelt_as(case) or self._frames.spelt_as(case) or self._in_subfolders.spelt_as(case)
        )

    def _named(self, case: str) -> list[Recording]:
        found = self._spelt_as(case) or self._videos.matches(case) or self._frames.matches(case)
        if len({each.path for each in found}) == 1:  # a file, and the parts that would be named after it
            return found[-1:]
        return found

    def has(self, case: str) -> bool:
        """Tell whether a video, a folder of parts or a predicted case has this name."""
        return bool(self._named(case) or self._about.matches(case))

    def name(self, case: str) -> str | None:
        """Return the case's name as its video spells it, which is also what a report calls it."""
        if predicted := self._about.only(case):
            return predicted.name
        entries = self._named(case)
        return without_video_suffix(entries[0].name) if len(entries) == 1 else None

    def case_of_file(self, path: Path, media: str = "") -> str | None:
        """Return the case or part that a label file is named after, or the case among whose parts it lies."""
        folder = path.absolute().parent.name
        names = list(filter(None, (path.stem, without_role(path.stem))))
        for name in names:
            if self._spelt_as(name) or self._about.spelt_as(name):
                return name
            if self.part(f"{folder}/{name}"):
                return f"{folder}/{name}"
        if not self._spelt_as(folder) and (name := next(filter(self.has, names), "")):
            return name
        if not self._videos.spelt_as(folder) and not self._frames.spelt_as(folder):
            return folder if self._about.spelt_as(folder) else None
        return part if media and self.part(part := f"{folder}/{media_name(media)}") else folder

    def part(self, spelling: str) -> tuple[str, Path] | None:
        """Return the case and the file, if this names one of a case's files rather than the case."""
        if self.has(spelling) or len(self._linked.get(case_key(spelling), ())) > 1:
            return None
        files = self._parts.spelt_as(media_name(spelling))
        # Recorders give every case's files the same names, so a folder that is named must match too.
        if len(files) > 1:
            folder = case_key(PureWindowsPath(spelling).parent.name)
            files = [
                path for path in files if folder in map(case_key, (path.parent.name, self._owners[path]))
            ]
        return (self._owners[files[0]], files[0]) if len(files) == 1 else None

    def link(self, case: str, media: Sequence[str]) -> None:
        """Remember the files that an export names, for a case that has no video of its own name."""
        self._linked[case_key(case)] = media

    def parts(self, case: str) -> tuple[Path, ...]:
        """Return the case's video files in order, or none."""
        match self._named(case):
            case [recording]:
                return self.parts_of(recording)
            case [one, other, *_]:
                raise InputError(
                    f"Both {one.path} and {other.path} could be the video of {case}. Move one away."
                )
        if part := self.part(case):
            return (part[1],)
        media = self._linked.get(case_key(case), ())
        found = {location: self._file(location) for location in media}
        if any(found.values()) and (missing := [location for location in found if not found[location]]):
            raise InputError(f"{case} was labelled on {missing[0]} too, which is not there. Add it.")
        return tuple(path for path in found.values() if path)

    def parts_of(self, recording: Recording) -> tuple[Path, ...]:
        """Return what plays as a recording's video."""
        if recording.files:
            return as_one_recording(recording.files)
        return (timed_frames(recording.path, self._frames_fps),) if frame_files(recording.path) else ()

    def _file(self, location: str) -> Path | None:
        named = PureWindowsPath(location.casefold())
        files = self._files.get(named.name, [])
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

    def timed_facts(self, case: str) -> VideoFacts | None:
        """Open the case's video, unless it is a folder of frames whose rate would be a guess."""
        predicted = self._about.only(case)
        return (
            None if has_unknown_rate(predicted.parts if predicted else self.parts(case)) else self.facts(case)
        )

    def duration(self, case: str, assume_rate: bool = False) -> float | None:
        """Return how long the case's video lasts or, for a prediction without one, its true labels."""
        if video := self.facts(case) if assume_rate else self.timed_facts(case):
            return video.duration
        return predicted.labelled_end if (predicted := self._about.only(case)) else None

    def label_fps(self, case: str) -> float | None:
        """Return the rate at which a predicted case's true labels count frames, if they do."""
        return predicted.label_fps if (predicted := self._about.only(case)) else None

    def unused(self, used: set[Path]) -> list[Path]:
        """Return the video files, and the folders of parts, that are not in `used`."""
        unused = []
        for recording in self.recordings:
            files = [path for path in recording.files if path not in used]
            if not recording.path.is_dir():
                unused += files
            elif files and len(files) == len(recording.files):
                unused.append(recording.path)
        return unused


def _videos_among(entries: Iterable[Path]) -> list[Path]:
    return [path for path in entries if path.suffix.casefold() in VIDEO_SUFFIXES and not path.is_dir()]


def _operations(files: Sequence[Path], of_cases: bool = False) -> list[Recording]:
    return [Recording(operation_name(parts), parts[0], parts) for parts in by_operation(files, of_cases)]
