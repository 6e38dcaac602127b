"""Writes a report's five files, and replaces nothing but an untouched earlier report of the same video."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from surgant import InputError
from surgant.analysis.content import Analysis
from surgant.analysis.document import json_bytes
from surgant.data.timeline import Timeline
from surgant.report import exports
from surgant.report.narrative import Narrative, tell
from surgant.report.page import render_page, video_link
from surgant.storage import atomic_path, leftovers, writing_to

PAGE, MANIFEST = "report.html", "timeline.json"
FILES = (PAGE, "narrative.md", "timeline.csv", "timeline.vtt", MANIFEST)


def write_report(
    analysis: Analysis,
    folder: Path,
    *,
    videos: Sequence[Path] = (),
    truth: Mapping[str, Timeline] | None = None,
    narrative: Narrative | None = None,
    thumbnails: Mapping[int, bytes] | None = None,
) -> Path:
    """Write the files and return the page's path.

    Only the page uses `videos`, the paths of the analysis's parts, `truth`, and `thumbnails`, which are JPEGs
    by sentence of the course.
    """
    refuse_overwriting(folder, analysis.fingerprint)
    narrative = narrative or tell(analysis)
    links = [video_link(video, folder) for video in videos]
    texts = {
        PAGE: render_page(analysis, narrative, links, truth or {}, thumbnails or {}),
        "narrative.md": exports.narrative_markdown(analysis, narrative),
        "timeline.csv": exports.timeline_csv(analysis),
        "timeline.vtt": exports.timeline_vtt(analysis),
    }
    # A file's name need not be valid Unicode.
    contents = {name: text.encode(errors="replace") for name, text in texts.items()}
    document = exports.timeline_document(analysis, narrative)
    checksums = {name: _checksum(content) for name, content in contents.items()}
    checksums[MANIFEST] = _checksum(json_bytes(document))
    contents[MANIFEST] = json_bytes(document | {"checksums": checksums})
    with writing_to(folder), ExitStack() as files:  # none is put in place until all are written
        for name, content in contents.items():
            for leftover in leftovers(folder, name):
                leftover.unlink()
            files.enter_context(atomic_path(folder / name)).write_bytes(content)
        # The manifest is replaced first. So wherever a kill falls, each file is absent or as it describes.
        for name in texts:
            (folder / name).unlink(missing_ok=True)
    return folder / PAGE


def refuse_overwriting(folder: Path, fingerprint: str) -> None:
    """Raise unless each of the five files is absent, or is as an earlier report of this video left it."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    earlier = _earlier_document(folder / MANIFEST)
    checksums = earlier.pop("checksums", {})
    for path in (folder / name for name in FILES):
        if not os.path.lexists(path):
            continue
        if not checksums or not path.is_file():
            cause = "is not part of an earlier report"
        elif earlier["video"]["fingerprint"] != fingerprint:
            cause = "belongs to the report of another video"
        elif checksums.get(path.name) != _checksum(
            json_bytes(earlier) if path.name == MANIFEST else path.read_bytes()
        ):
            cause = "has been changed since it was written"
        else:
            continue
        raise InputError(f"{path} {cause}, so it is not replaced. Move it, or choose another --out.")


def _earlier_document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    match document:
        case {"video": {"fingerprint": str()}, "checksums": dict()}:
            return document
    return {}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
