"""CVAT 1.1: the tracks of an export "for video", or the tags of one "for images"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from surgant import InputError
from surgant.data.case_names import media_name
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.importers.xml_file import read_xml, whole_number

_Frames = tuple[int, int]  # the first, and the one after the last


def read(path: Path, findings: Findings) -> bool:
    """Add a span for each run of frames with one label, and tell whether the file is CVAT's."""
    if (root := read_xml(path, "annotations")) is None:
        return False
    if root.find("image/tag") is None and root.find("track/*") is None:
        raise InputError(
            f'{path} has neither tags nor tracks. In CVAT, tag the frames and export "CVAT for images 1.1", '
            'or draw a track for each label and export "CVAT for video 1.1", which drops tags.'
        )
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise InputError(f"{path} holds a project of several videos. In CVAT, export each task on its own.")
    source = root.findtext("meta//source") or root.findtext("meta//task/name", "")
    case = findings.videos.case_of_file(path) or media_name(source) or path.stem
    findings.videos.link(case, [source])
    if not (rate := findings.frame_rate(case)):
        raise InputError(
            f"{path} counts frames and stores no frame rate. Put the video {case} beside it, "
            "or give --label-fps."
        )
    last_frame = root.findtext("meta//stop_frame")
    stop = whole_number(last_frame, f"{path}: stop_frame") + 1 if last_frame else None
    step = re.search(r"step\s*=\s*(\d{1,9})", root.findtext("meta//frame_filter", ""))
    every = int(step[1]) if step else 1
    runs = [*_tagged(root, every, stop, path), *_tracked(root, every, stop, path)]
    for label, (first, after) in runs:
        findings.add(Span(case, "", first / rate, after / rate, label, Place(str(path), f"frame {first}")))
    return True


def _tagged(root: Element, every: int, stop: int | None, path: Path) -> Iterator[tuple[str, _Frames]]:
    """A tag holds until the next frame that CVAT shows."""
    tagged = defaultdict(list)
    for image in root.iterfind("image"):
        for tag in image.iterfind("tag"):
            frame = whole_number(image.get("id"), f"{path}: an image's id")
            after = min(frame + every, stop) if stop and stop > frame else frame + every
            tagged[tag.get("label", "")].append((frame, after))
    for label, frames in tagged.items():
        yield from ((label, run) for run in _runs(frames))


def _tracked(root: Element, every: int, stop: int | None, path: Path) -> Iterator[tuple[str, _Frames]]:
    """A track's shape holds until its next one, and its last shape until the task ends."""
    for track in root.iterfind("track"):
        shapes = sorted(
            (
                whole_number(shape.get("frame"), f"{path}: a frame of track {track.get('id')}"),
                shape.get("outside") == "1",
            )
            for shape in track
        )
        ends = [frame for frame, _ in shapes[1:]] + [
            max(stop or frame + every, frame + 1) for frame, _ in shapes[-1:]
        ]
        inside = [(frame, end) for (frame, outside), end in zip(shapes, ends, strict=True) if not outside]
        yield from ((track.get("label", ""), run) for run in _runs(inside))


def _runs(stretches: Iterable[_Frames]) -> list[_Frames]:
    runs: list[_Frames] = []
    for first, after in sorted(stretches):
        if runs and first <= runs[-1][1]:
            first = runs.pop()[0]
        runs.append((first, after))
    return runs
