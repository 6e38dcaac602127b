"""MultiBypass140: `labels/{bern,strasbourg}/labels_by70/BBP01.mp4.json`, with `videos/` or `frames/`."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from processing_surgant.procedure import Procedure, Track
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.readers.files import VIDEO_SUFFIX, numbered
from surgant.data.readers.options import ReadOptions
from surgant.data.text import read_text
from surgant.data.timeline import Segment, Timeline
from surgant.procedures import builtin
from surgant.times import MAX_CASE_SECONDS, format_time
from surgant.video.folder import timed_frames
from surgant.video.parts import frame_files

_SITES = {"BBP": "bern", "SBP": "strasbourg"}
_LABEL_FOLDERS = ("", "labels_by70/", "*/labels_by70/", "labels/*/labels_by70/")
_LABEL_FILE = r"([0-9]+)(?:\.mp4)?\.json"
# The authors' scripts put these in datasets/MultiBypass140/BernBypass70/.
_MEDIA_FOLDERS = ("", *("*/" * depth + name for depth in range(4) for name in ("videos/", "frames/")))
_OUT_OF_BODY = "out of body"
_ON_TOP = (_OUT_OF_BODY, "severe index")  # listed among the phases, and lying on top of them
_OVERLAP = 2  # seconds by which neighbours may overlap without remark


def recognises(data: Path) -> bool:
    """Return whether this is a label file, or a folder with this layout."""
    paths = _label_files(data).values()
    return any(re.search(r'"label_(?:id|name)"', read_text(path)) for path in paths)


def read(data: Path, options: ReadOptions) -> Corpus:
    """Read every case that has a label file. Its site follows from its name."""
    procedure, labels = builtin("multibypass140"), _label_files(data)
    videos = _videos(data if data.is_dir() else data.parent, options.frames_fps)
    unlabelled = [path for name, path in videos.items() if name not in labels and data.is_dir()]
    notes = [f"{path} has no label file, and is left out." for path in unlabelled]
    cases = {}
    for name, path in labels.items():
        spans, tracks = _spans(path, procedure), {}
        for track, found in spans.items():
            if timeline := _exclusive([each for each in found if each.label not in _ON_TOP], path, notes):
                tracks[track] = timeline
        if not tracks:
            raise InputError(f"{path} holds no labels. Restore it, or remove it.")
        outside = _exclusive([each for each in spans["phase"] if each.label == _OUT_OF_BODY], path, [])
        parts = (videos[name],) if name in videos else ()
        cases[name] = Case(name, tracks, parts, metadata={"site": _SITES[name[:3]]}, out_of_view=outside)
    return Corpus(procedure, cases, notes=notes)


def _spans(path: Path, procedure: Procedure) -> dict[str, list[Segment]]:
    try:
        document = json.loads(read_text(path))
        entries = {name: list(document.get(f"{name}s") or ()) for name in procedure.tracks}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON with `phases` and `steps` ({error}). Restore it.") from error
    return {name: [_span(each, procedure.tracks[name], path) for each in entries[name]] for name in entries}


def _named(paths: list[Path], ending: str) -> dict[str, Path]:
    return {f"{site}{n:02}": path for site in _SITES for n, path in numbered(paths, site + ending).items()}


def _label_files(data: Path) -> dict[str, Path]:
    paths = (
        [data] if data.is_file() else [path for place in _LABEL_FOLDERS for path in data.glob(f"{place}*")]
    )
    return _named(sorted(paths), _LABEL_FILE)


def _videos(folder: Path, frames_fps: float | None) -> dict[str, Path]:
    """Return each case's video or else its folder of frames."""
    paths = sorted(path for place in _MEDIA_FOLDERS for path in folder.glob(f"{place}[BSbs][Bb][Pp]*"))
    frames = _named([path for path in paths if path.is_dir() and frame_files(path)], "([0-9]+)")
    timed = {name: timed_frames(path, frames_fps) for name, path in frames.items()}
    return timed | _named(paths, f"([0-9]+){VIDEO_SUFFIX}")


def _span(entry: Any, track: Track, path: Path) -> Segment:
    """Read one entry, whose name counts where it has one, and otherwise its id."""
    names = (*track.names, *(_ON_TOP if track.name == "phase" else ()))
    try:
        start, end = float(entry["start"]) / 1000, float(entry["end"]) / 1000
        if text := str(entry.get("label_name") or ""):
            name = label.name if (label := track.find(text)) else text.replace("_", " ").casefold().strip()
        else:
            name = dict(enumerate(names))[int(entry["label_id"])]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: the {track.name} {str(entry)[:100]} needs a start and an end in milliseconds, and a "
            f"label_name or a label_id from 0 to {len(names) - 1}. Correct it."
        ) from error
    if name not in names:
        raise InputError(f"{path}: {text[:40]!r} is not a {track.name}. Use one of: {', '.join(names)}.")
    if not 0 <= start <= end <= MAX_CASE_SECONDS:
        raise InputError(
            f"{path}: {name} runs from {entry['start']} to {entry['end']}. Give milliseconds from 0 to "
            "12 hours, the limit, with the end after the start."
        )
    return Segment(start, end, name)


def _exclusive(segments: Iterable[Segment], path: Path, notes: list[str]) -> Timeline:
    """Where segments overlap, the one that began last holds."""
    ordered = sorted(
        (each for each in segments if each.end > each.start), key=lambda each: (each.start, -each.end)
    )
    for before, after in pairwise(ordered):
        if min(before.end, after.end) - after.start > _OVERLAP:
            notes.append(
                f"{path}: {after.label} overlaps {before.label} from {format_time(after.start)}, and is kept."
            )
    bounds = sorted({time for each in ordered for time in each[:2]})
    waiting, begun, labels = ordered[::-1], [], []
    for time in bounds[:-1]:
        while waiting and waiting[-1].start <= time:
            begun.append(waiting.pop())
        while begun and begun[-1].end <= time:
            begun.pop()
        labels.append(begun[-1].label if begun else None)
    return Timeline.from_samples(bounds[:-1], labels, max(bounds, default=0.0))
