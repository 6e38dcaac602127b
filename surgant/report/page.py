"""report.html: one file, with the template, styles and scripts of `assets/` inlined."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from surgant.data.text import spreadsheet_safe
from surgant.data.timeline import Timeline
from surgant.report.colours import NO_LABEL, label_colours, text_colour
from surgant.report.comparison import compare
from surgant.report.content import CONFIDENT, COVERAGE, DISCLAIMER, Outlook, Report, tile
from surgant.report.exports import time_range
from surgant.report.narrative import Narrative
from surgant.report.phrases import Sentence, spoken, usual_range
from surgant.report.scores import scores
from surgant.times import format_time

_STYLES = ("layout.css", "timeline.css", "narrative.css", "narrow-and-print.css")
_SCRIPTS = ("helpers.js", "player.js", "ribbons.js", "outlook.js", "narrative.js", "editor.js", "main.js")
_WITHIN_DURATION = re.compile(r"(?<=\d) (?=(?:h|min|s)\b)|(?<=\d min) (?=\d)")
_OVERLAPPING_COLOUR = "#5B6B80"  # each label of such a track has its own named row


def render_page(report: Report, narrative: Narrative, folder: Path, thumbnails: Mapping[int, bytes]) -> str:
    """Return the page, which links to the video from `folder`."""
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "clock": format_time,
        "spoken": spoken,
        "usual_range": usual_range,
        "time_range": time_range,
        "emphasised": _emphasised,
        "base64": _base64,
    }
    script = _joined(_SCRIPTS)
    colours = {
        track: label_colours(report.procedure.tracks[track].names) for track in report.exclusive_tracks
    }
    return environment.get_template("report.html").render(
        report=report,
        narrative=narrative,
        disclaimer=DISCLAIMER,
        confident=CONFIDENT,
        coverage=COVERAGE,
        colours=colours,
        no_label=NO_LABEL,
        comparisons={track: list(compare(report, track).values()) for track in report.exclusive_tracks},
        scores=list(scores(report)),
        thumbnails=thumbnails,
        data=_script_data(report, folder, colours),
        style=_joined(_STYLES),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _script_data(report: Report, folder: Path, colours: dict[str, dict[str, str]]) -> dict[str, Any]:
    lanes = [_lane(report, track, colours[track]) for track in report.exclusive_tracks]
    for track in report.overlapping_tracks:
        lanes += [
            _lane(report, track, {name: _OVERLAPPING_COLOUR}) for name in report.procedure.tracks[track].names
        ]
    return {
        "caseCell": spreadsheet_safe(report.case),
        "duration": round(report.duration, 3),
        "confident": CONFIDENT,
        "parts": [
            {"name": path.name, "url": None if path.is_dir() else _link(path, folder), "start": start}
            for path, start in report.parts
        ]
        or [{"name": None, "url": None, "start": 0}],  # a decord reader does not tell its file
        "lanes": lanes,
        "outlook": report.outlook and _outlook(report.outlook),
    }


def _outlook(outlook: Outlook) -> dict[str, Any]:
    """Return the forecasts. An answer is [time, text, note], and its texts are places in `texts`."""
    texts: dict[str, int] = {}
    answers = [
        [[time, *(texts.setdefault(text, len(texts)) for text in words)] for time, *words in said]
        for said in outlook.answers.values()
    ]
    return {"texts": list(texts), "answers": answers, "timeLeft": outlook.time_left}


def _lane(report: Report, track: str, colours: dict[str, str]) -> dict[str, Any]:
    """Return one ribbon: an exclusive track, or one label of another. ribbons.js describes a segment."""
    ids = {name: index for index, name in enumerate(colours)}

    def segments(timeline: Timeline) -> list[tuple[float, int, float | None]]:
        tiles = tile((segment for segment in timeline if segment.label in ids), report.duration)
        return [
            (each.start, -1 if each.label is None else ids[each.label], each.confidence) for each in tiles
        ]

    return {
        "track": track,
        "trackCell": spreadsheet_safe(track),
        "exclusive": report.procedure.tracks[track].exclusive,
        "labels": [
            {"name": name, "cell": spreadsheet_safe(name), "colour": colour, "ink": text_colour(colour)}
            for name, colour in colours.items()
        ],
        "predicted": segments(report.timelines[track]),
        "truth": segments(report.truth[track]) if track in report.truth else None,
    }


def _link(video: Path, folder: Path) -> str:
    video, folder = video.parent.resolve() / video.name, folder.resolve()
    if video.drive != folder.drive:  # no relative path leads from one Windows drive to another
        return video.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(video, folder)).as_posix()))


def _emphasised(sentence: Sentence) -> Markup:
    """Return a sentence as HTML, with the labels that it names in bold and its durations on one line."""
    names = "|".join(map(re.escape, sorted(sentence.labels, key=len, reverse=True)))
    pieces = re.split(rf"(?i)(?<!\w)({names})(?!\w)", sentence.text) if names else [sentence.text]
    return Markup().join(
        Markup("<b>{}</b>").format(piece) if index % 2 else _WITHIN_DURATION.sub("\N{NO-BREAK SPACE}", piece)
        for index, piece in enumerate(pieces)
    )


def _joined(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((files(__package__) / "assets" / name).read_text("utf-8") for name in names))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
