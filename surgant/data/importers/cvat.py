"""CVAT 1.1: the tracks of an export "for video", or the tags of one "for images", zipped or not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from surgant import InputError
from surgant.data.case_names import media_name
from surgant.data.importers.columns import quoted
from surgant.data.importers.details import DetailedLabels, Details
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.importers.xml_file import read_xml, whole_number
from surgant.data.vocabulary import DEFAULT_TRACK

_Frames = tuple[float, float]  # the first, and the one after the last
_FOR_IMAGES = 'export "CVAT for images 1.1"'


class _Mark(NamedTuple):
    """A tag, or a track's shape."""

    frames: _Frames
    label: str
    details: Details
    owner: int = -1  # the number of a shape's track


def read(path: Path, findings: Findings) -> bool:
    """Add a span for each run of frames with one label, and tell whether the file is CVAT's."""
    if (root := read_xml(path, "annotations")) is None:
        findings.unread[str(path)] = 'it holds no XML of CVAT\'s formats "for video" or "for images"'
        return False
    _refuse_unusable(root, path)
    source = root.findtext("meta//source") or root.findtext("meta//task/name", "")
    case = findings.videos.case_of_file(path, source) or media_name(source) or path.stem
    findings.videos.link(case, [source])
    task = _Task(root, path)
    marks = [*task.tags(), *task.shapes()]
    reach = task.stop or max(mark.frames[1] for mark in marks) if marks else 0
    rate = findings.frame_rate(str(path), case, reach, are_the_videos=not task.is_of_pictures)
    detailed = DetailedLabels(((m.label, m.details) for m in marks), str(path), "attribute", findings.notes)
    stretches: dict[tuple[str, int], dict[str, list[_Frames]]] = defaultdict(lambda: defaultdict(list))
    for mark in marks:
        for track, label in detailed.labels("", mark.label, mark.details):
            stretches[track, mark.owner][label].append(mark.frames)
    spans = []
    for (track, owner), labels in stretches.items():
        if owner < 0 and _are_sparse(labels, task.every, task.stop):
            labels = _held(labels, task.stop or (findings.duration(case) or 0) * rate)
            findings.notes.append(f"{path} tags single frames, so each tag holds until the next.")
        spans += [
            Span(case, track, first / rate, after / rate, label, Place(str(path), f"frame {first:.0f}"))
            for label, frames in labels.items()
            for first, after in _runs(frames)
        ]
    _report_losses(root, path, _are_phases(spans, reach / rate), findings.notes)
    findings.add(spans, rate)
    return True


def _refuse_unusable(root: Element, path: Path) -> None:
    if root.find("image/tag") is None and root.find("track/*") is None:
        raise InputError(
            f"{path} has neither tags nor tracks. In CVAT, tag the frames and {_FOR_IMAGES}, "
            'or draw a track for each label and export "CVAT for video 1.1", which drops tags.'
        )
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise InputError(f"{path} holds a project of several videos. In CVAT, export each task on its own.")


def _report_losses(root: Element, path: Path, has_phases: bool, notes: list[str]) -> None:
    """Each kind of export leaves out what the other holds."""
    declared = root.findall("meta//labels/label")
    tags = [label.findtext("name", "") for label in declared if label.findtext("type") == "tag"]
    if tags and root.find("image") is None:
        lost = f'{path} was exported "for video", which drops the task\'s tags ({quoted(tags)})'
        if not has_phases:
            raise InputError(f"{lost}. In CVAT, {_FOR_IMAGES} or, if no tag was placed, delete those labels.")
        notes.append(f"{lost}. If they are the phases, {_FOR_IMAGES} instead.")
    if shapes := {shape.get("label", "") for shape in root.iterfind("image/*") if shape.tag != "tag"}:
        notes.append(f"{path}: the tags are read, and not the shapes {quoted(sorted(shapes))}.")


def _are_phases(spans: list[Span], duration: float) -> bool:
    """Tell whether the labels take turns through most of the task, as boxes around instruments do not."""
    if any(span.track == DEFAULT_TRACK for span in spans):
        return True
    times = [(span.start, span.end) for span in spans if not span.track]
    covered = _length(_runs(times))
    is_varied = len({span.label for span in spans if not span.track}) > 1
    return is_varied and covered >= 0.8 * duration and _length(times) <= 1.05 * covered


class _Task:
    """The frames that a task shows, and its marks on them."""

    def __init__(self, root: Element, path: Path) -> None:
        self._root, self._path = root, path
        last_frame = root.findtext("meta//stop_frame")
        self.stop = whole_number(last_frame, f"{path}: stop_frame") + 1 if last_frame else 0
        step = re.search(r"step\s*=\s*(\d{1,9})", root.findtext("meta//frame_filter", ""))
        self.every = max(int(step[1]), 1) if step else 1
        images = root.findall("image")
        ids = [whole_number(image.get("id"), f"{path}: an image's id") for image in images]
        names = [PurePosixPath(image.get("name", "")) for image in images]
        numbers = [int(found[-1]) for name in names if (found := re.findall(r"\d{1,12}", name.stem))]
        is_numbered = len(set(numbers)) == len(ids) and numbers != ids
        mode = root.findtext("meta//mode")
        self.is_of_pictures = mode == "annotation" or (
            mode != "interpolation" and (is_numbered or any(name.suffix for name in names))
        )
        # In a task of pictures, an id is only a place in the list, and the name has the frame.
        if self.is_of_pictures and is_numbered:
            self._count_by_names(ids, numbers)
            origin = int(min(numbers) == 1)
            ids = [number - origin for number in numbers]
        self._images = list(zip(ids, images, strict=True))

    def _count_by_names(self, ids: list[int], numbers: list[int]) -> None:
        first, last = min(numbers), max(numbers)
        shown = sorted(numbers)
        if len(ids) > 1 and len(ids) >= self.stop:  # all the pictures are listed
            steps = sorted(after - before for before, after in pairwise(shown))
            self.every = steps[len(steps) // 2]
            self.stop = last - (first == 1) + self.every
        else:
            self.every = max(round((last - first) / max(max(ids) - min(ids), 1)), 1)
            self.stop = last - (first == 1) + self.every * max(self.stop - max(ids), 1)

    def tags(self) -> Iterator[_Mark]:
        """A tag holds until the next frame that CVAT shows."""
        for frame, image in self._images:
            after = min(frame + self.every, self.stop) if self.stop > frame else frame + self.every
            for tag in image.iterfind("tag"):
                yield _Mark((frame, after), tag.get("label", ""), _attributes(tag))

    def shapes(self) -> Iterator[_Mark]:
        """A track's shape holds until its next one, and its last shape until the task ends."""
        for owner, track in enumerate(self._root.iterfind("track")):
            what = f"{self._path}: a frame of track {track.get('id')}"
            shapes = [(whole_number(s.get("frame"), what), s) for s in track if s.tag != "attribute"]
            shapes.sort(key=lambda pair: pair[0])
            ends = [frame for frame, _ in shapes[1:]]
            ends += [max(self.stop or frame + self.every, frame + 1) for frame, _ in shapes[-1:]]
            details = _attributes(track)
            for (frame, shape), end in zip(shapes, ends, strict=True):
                details = details | _attributes(shape)  # a value holds until it is changed
                if shape.get("outside") != "1":
                    yield _Mark((frame, end), track.get("label", ""), details, owner)


def _attributes(element: Element) -> dict[str, str]:
    return {item.get("name", ""): (item.text or "").strip() for item in element.iterfind("attribute")}


def _are_sparse(labels: dict[str, list[_Frames]], every: int, stop: int) -> bool:
    """Tell tags at the changes, or on a frame now and then, from tags on every frame of a label."""
    runs = [run for frames in labels.values() for run in _runs(frames)]
    singles = sum(after - first <= every for first, after in runs)
    return 2 * singles > len(runs) and 2 * _length(_runs(runs)) <= (stop or max(runs)[1])


def _length(runs: Iterable[_Frames]) -> float:
    return sum(after - first for first, after in runs)


def _held(labels: dict[str, list[_Frames]], end: float) -> dict[str, list[_Frames]]:
    firsts = sorted({first for stretches in labels.values() for first, _ in stretches})
    following = dict(zip(firsts, [*firsts[1:], end], strict=True))
    return {
        label: [(first, max(after, following[first])) for first, after in stretches]
        for label, stretches in labels.items()
    }


def _runs(stretches: Iterable[_Frames]) -> list[_Frames]:
    runs: list[_Frames] = []
    for first, after in sorted(stretches):
        if runs and first <= runs[-1][1]:
            first, after = runs[-1][0], max(after, runs.pop()[1])
        runs.append((first, after))
    return runs
