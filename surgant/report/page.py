"""report.html: one file, with the template, styles and scripts of `assets/` inlined."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from surgant.analysis.content import COVERAGE, DISCLAIMER, Analysis
from surgant.analysis.stretches import CONFIDENT, tile
from surgant.data.text import spreadsheet_safe
from surgant.data.timeline import Timeline
from surgant.report.colours import NO_LABEL, label_colours, text_colour
from surgant.report.comparison import compare
from surgant.report.exports import time_range
from surgant.report.forecast_panel import ForecastPanel, forecast_panel
from surgant.report.narrative import Narrative
from surgant.report.phrases import Sentence, spoken, usual_range
from surgant.report.scores import shown_scores
from surgant.times import format_time

_STYLES = ("layout.css", "timeline.css", "narrative.css", "narrow-and-print.css")
_SCRIPTS = ("helpers.js", "player.js", "ribbons.js", "forecasts.js", "narrative.js", "editor.js", "main.js")
_WITHIN_DURATION = re.compile(r"(?<=\d) (?=(?:h|min|s)\b)|(?<=\d min) (?=\d)")
_OVERLAPPING_COLOUR = "#5B6B80"  # each label of such a track has its own named row


def render_page(
    analysis: Analysis,
    narrative: Narrative,
    links: Sequence[str | None],
    truth: Mapping[str, Timeline],
    thumbnails: Mapping[int, bytes],
) -> str:
    """Return the page. `links` lead to the video's parts, as far as their places are known."""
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
        track: label_colours(analysis.procedure.tracks[track].names) for track in analysis.exclusive_tracks
    }
    panel = forecast_panel(analysis.procedure, analysis.forecasts) if analysis.forecasts else None
    return environment.get_template("report.html").render(
        analysis=analysis,
        truth=truth,
        panel=panel,
        narrative=narrative,
        disclaimer=DISCLAIMER,
        confident=CONFIDENT,
        coverage=COVERAGE,
        colours=colours,
        no_label=NO_LABEL,
        comparisons={track: list(compare(analysis, track).values()) for track in analysis.exclusive_tracks},
        scores=list(shown_scores(analysis, truth)),
        thumbnails=thumbnails,
        data=_script_data(analysis, links, truth, colours, panel),
        style=_joined(_STYLES),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _script_data(
    analysis: Analysis,
    links: Sequence[str | None],
    truth: Mapping[str, Timeline],
    colours: dict[str, dict[str, str]],
    panel: ForecastPanel | None,
) -> dict[str, Any]:
    lanes = [_lane(analysis, truth, track, colours[track]) for track in analysis.exclusive_tracks]
    for track in analysis.overlapping_tracks:
        lanes += [
            _lane(analysis, truth, track, {name: _OVERLAPPING_COLOUR})
            for name in analysis.procedure.tracks[track].names
        ]
    return {
        "caseCell": spreadsheet_safe(analysis.case),
        "duration": round(analysis.duration, 3),
        "confident": CONFIDENT,
        "parts": [
            {"name": name, "url": link, "start": start}
            for (name, start), link in zip_longest(analysis.parts, links)
        ]
        or [{"name": None, "url": None, "start": 0}],  # a decord reader does not tell its file
        "lanes": lanes,
        "forecasts": panel and _packed(panel),
    }


def _packed(panel: ForecastPanel) -> dict[str, Any]:
    """Return the forecasts. An answer is [time, text, note], and its texts are places in `texts`."""
    texts: dict[str, int] = {}
    answers = [
        [[time, *(texts.setdefault(text, len(texts)) for text in words)] for time, *words in shown]
        for shown in panel.answers.values()
    ]
    return {"texts": list(texts), "answers": answers, "timeLeft": panel.time_left}


def _lane(
    analysis: Analysis, truth: Mapping[str, Timeline], track: str, colours: dict[str, str]
) -> dict[str, Any]:
    """Return one ribbon: an exclusive track, or one label of another. ribbons.js describes a segment."""
    ids = {name: index for index, name in enumerate(colours)}

    def segments(timeline: Timeline) -> list[tuple[float, int, float | None]]:
        tiles = tile((segment for segment in timeline if segment.label in ids), analysis.duration)
        return [
            (each.start, -1 if each.label is None else ids[each.label], each.confidence) for each in tiles
        ]

    return {
        "track": track,
        "trackCell": spreadsheet_safe(track),
        "exclusive": analysis.procedure.tracks[track].exclusive,
        "labels": [
            {"name": name, "cell": spreadsheet_safe(name), "colour": colour, "ink": text_colour(colour)}
            for name, colour in colours.items()
        ],
        "predicted": segments(analysis.timelines[track]),
        "truth": segments(truth[track]) if track in truth else None,
    }


def video_link(video: Path, folder: Path) -> str | None:
    """Return a video's URL from a page in `folder`, or None for a folder of frames, which cannot play."""
    if video.is_dir():
        return None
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
