"""Label Studio's JSON export of TimelineLabels, or of Labels on a video's sound.

A task is a case, and a control's name is a track.
"""

import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from surgant import InputError
from surgant.data.case_names import media_name
from surgant.data.importers.columns import quoted
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.text import read_text
from surgant.video import VIDEO_SUFFIXES

_EXPORT = "In Label Studio, label with TimelineLabels, submit, and choose Export > JSON (not JSON-MIN)."
_UPLOAD_HASH = re.compile(r"^[0-9a-f]{8}-")

_LABEL_KINDS = ("timelinelabels", "labels", "choices")


class _Range(NamedTuple):
    """A labelled region: in frames, which count from 1 and include the last, or else in seconds."""

    control: str
    start: float
    end: float
    label: str
    in_frames: bool


def read(path: Path, findings: Findings) -> bool:
    """Add the ranges of each task's annotation, and tell whether the file is Label Studio's."""
    text = read_text(path)
    if not re.search(r'"timelinelabels"|"completed_by"|"annotation_id"|"from_name"', text):
        return False
    try:
        tasks = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. {_EXPORT}") from error
    if not isinstance(tasks, list) or not all(
        isinstance(task, dict) and "annotations" in task for task in tasks
    ):
        raise InputError(f"{path} is not a list of tasks with their annotations. {_EXPORT}")
    unlabelled, rate, needs_rate, spans = 0, None, False, []
    unread: set[str] = set()
    for position, task in enumerate(tasks, 1):
        place = Place(f"{path}, task {position}", "its annotation")
        with findings.problems.collecting(place.source):
            try:
                url, ranges = _video_url(task), _agreed_ranges(task)
                unread |= _unread_controls(task)
            except InputError:
                raise
            except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
                raise InputError(f"it is not laid out like a task. {_EXPORT}") from error
            case = _case(url, "file_upload" in task or "/upload/" in url, findings)
            findings.videos.link(case, [url])
            unlabelled += not ranges
            for track, start, end, label, in_frames in ranges:
                spot = f"frames {start:.0f}-{end:.0f}" if in_frames else f"{start:g}-{end:g} s"
                if in_frames and (rate := findings.label_rate.take()):
                    start, end = (start - 1) / rate, end / rate
                needs_rate |= in_frames and not rate
                spans.append(Span(case, track, start, end, label, Place(place.source, spot)))
    if needs_rate:
        raise InputError(
            f"{path} counts frames at its project's rate, which the export leaves out. Give --label-fps the "
            "`frameRate` of the project's <Video> tag (24 if it has none), not the video's own rate."
        )
    findings.add(spans, rate)
    if unread:
        findings.notes.append(f"{path}: {quoted(sorted(unread))} marks no stretch of time, and is not read.")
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
    name = plain if findings.videos.has(plain) or uploaded else name
    in_folder = f"{PureWindowsPath(url).parent.name}/{name}"
    return in_folder if not findings.videos.has(name) and findings.videos.part(in_folder) else name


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
    return tuple(sorted({found for result in annotation["result"] for found in _result_ranges(result)}))


def _result_ranges(result: dict[str, Any]) -> list[_Range]:
    value = result.get("value") or {}
    if (kind := result.get("type")) not in _LABEL_KINDS:
        return []
    in_frames = "ranges" in value
    is_timed = "start" in value and "text" not in value  # else they count the letters of a text
    return [
        _Range(
            str(result.get("from_name", "")), float(each["start"]), float(each["end"]), str(label), in_frames
        )
        for each in (value["ranges"] or () if in_frames else [value] * is_timed)
        for label in value.get(kind) or ()
    ]


def _unread_controls(task: dict[str, Any]) -> set[str]:
    results = (result for annotation in task["annotations"] for result in annotation.get("result") or ())
    return {
        str(result["from_name"]) for result in results if "from_name" in result and not _result_ranges(result)
    }
