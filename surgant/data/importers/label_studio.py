"""Label Studio's JSON export of TimelineLabels. A task is a case, and a control's name is a track."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from surgant import InputError
from surgant.data.case_names import media_name
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.text import read_text
from surgant.video import VIDEO_SUFFIXES

_EXPORT = "In Label Studio, label with TimelineLabels, submit, and choose Export > JSON (not JSON-MIN)."
_UPLOAD_HASH = re.compile(r"^[0-9a-f]{8}-")

_Range = tuple[str, float, float, str]  # the control, the first and last frame, the label


def read(path: Path, findings: Findings) -> bool:
    """Add the ranges of each task's annotation, and tell whether the file is Label Studio's."""
    text = read_text(path)
    if not re.search(r'"timelinelabels"|"completed_by"|"annotation_id"', text):
        return False
    try:
        tasks = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. {_EXPORT}") from error
    if not isinstance(tasks, list) or not all(
        isinstance(task, dict) and "annotations" in task for task in tasks
    ):
        raise InputError(f"{path} is not a list of tasks with their annotations. {_EXPORT}")
    if not (rate := findings.label_fps):
        raise InputError(
            f"{path} counts frames at its project's rate, which the export leaves out. Give --label-fps the "
            "`frameRate` of the project's <Video> tag (24 if it has none), not the video's own rate."
        )
    unlabelled = 0
    for position, task in enumerate(tasks, 1):
        place = Place(f"{path}, task {position}", "its annotation")
        with findings.problems.collecting(place.source):
            try:
                url, ranges = _video_url(task), _agreed_ranges(task)
            except InputError:
                raise
            except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
                raise InputError(f"it is not laid out like a task. {_EXPORT}") from error
            case = _case(url, "file_upload" in task or "/upload/" in url, findings)
            findings.videos.link(case, [url])
            unlabelled += not ranges
            for track, first, last, label in ranges:
                # Frames count from 1, and the last one is included.
                spot = place._replace(spot=f"frames {first:.0f}-{last:.0f}")
                findings.add(Span(case, track, (first - 1) / rate, last / rate, label, spot))
    if unlabelled == len(tasks):
        raise InputError(f"{path} has no labelled ranges. {_EXPORT}")
    if unlabelled:
        findings.notes.append(f"{path}: {unlabelled} tasks have no labelled ranges and are left out.")
    return True


def _video_url(task: dict[str, Any]) -> str:
    urls = [unquote(value) for value in task["data"].values() if isinstance(value, str)]
    # Local storage gives the file in the query, as `?d=`; cloud storage follows it with a signature.
    urls = [re.sub(r"^.*\?d=|\?.*", "", url[:2000]) for url in urls]
    videos = [url for url in urls if url.casefold().endswith(tuple(VIDEO_SUFFIXES))]
    return videos[0] if videos else unquote(task["data"]["video"])


def _case(url: str, uploaded: bool, findings: Findings) -> str:
    """Return the video's name without the hash that an upload puts before it."""
    name = media_name(url)
    plain = _UPLOAD_HASH.sub("", name)
    return plain if findings.videos.has(plain) or uploaded else name


def _agreed_ranges(task: dict[str, Any]) -> list[_Range]:
    annotations = [item for item in task["annotations"] if not item.get("was_cancelled")]
    starred = [item for item in annotations if item.get("ground_truth")]
    versions = {ranges for item in starred or annotations if (ranges := _ranges(item))}
    if len(versions) > 1:
        raise InputError(
            f"it has {len(versions)} annotations that differ. "
            "Keep one, or star one as ground truth, and export again."
        )
    return list(versions.pop()) if versions else []


def _ranges(annotation: dict[str, Any]) -> tuple[_Range, ...]:
    return tuple(
        sorted(
            (str(result.get("from_name", "")), float(frames["start"]), float(frames["end"]), str(label))
            for result in annotation["result"]
            if result.get("type") == "timelinelabels"
            for frames in result["value"].get("ranges") or ()
            for label in result["value"].get("timelinelabels") or ()
        )
    )
