"""The timeline as JSON, CSV and subtitles, and the narrative as Markdown."""

import csv
import html
import io
import re
from dataclasses import asdict
from typing import Any

from surgant.analysis.content import DISCLAIMER, Analysis
from surgant.analysis.document import to_document
from surgant.data.importers.tables import REPORT_HEADER
from surgant.data.text import spreadsheet_safe
from surgant.report.narrative import Narrative
from surgant.report.phrases import Sentence
from surgant.times import format_time

# An underscore within a word is no markup.
_MARKDOWN = re.compile(r"[\\`*\[\]#|~$]|(?<![^\W_])_|_(?![^\W_])")


def timeline_document(analysis: Analysis, narrative: Narrative) -> dict[str, Any]:
    """Return the content of timeline.json: the saved analysis, and its narrative."""
    return to_document(analysis) | {
        "summary": [asdict(sentence) for sentence in narrative.summary],
        "course": [asdict(sentence) for sentence in narrative.course],
    }


def timeline_csv(analysis: Analysis) -> str:
    """Return the timeline as predictions. Where the model cannot tell, the label is empty."""
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads accented letters
    writer = csv.writer(text)
    writer.writerow(REPORT_HEADER)
    for track in analysis.timelines:
        for start, end, label, confidence in analysis.stretches(track):
            cells = (analysis.case, start, end, label, track, confidence)
            writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


def timeline_vtt(analysis: Analysis) -> str:
    """Return subtitles with a cue for each stretch of each exclusive track."""
    stretches = [
        (track, stretch) for track in analysis.exclusive_tracks for stretch in analysis.stretches(track)
    ]
    blocks = ["WEBVTT", f"NOTE {_plain(' '.join([DISCLAIMER, *analysis.notices]))}"]
    for track, stretch in sorted(stretches, key=lambda pair: pair[1].start):
        text = f"{track}: {stretch.label or 'cannot tell'}{' (uncertain)' * stretch.uncertain}"
        blocks.append(f"{_cue_time(stretch.start)} --> {_cue_time(stretch.end)}\n{_plain(text)}")
    return "\n\n".join(blocks) + "\n"


def narrative_markdown(analysis: Analysis, narrative: Narrative) -> str:
    """Return the narrative, each sentence with its times."""
    lines = [f"# {_markdown(analysis.case)}", ""]
    for notice in (f"{DISCLAIMER} Model: {analysis.model}.", *analysis.notices):
        lines += [f"> *{_markdown(notice)}*", ""]
    lines += ["## Summary", ""]
    lines += [f"{_markdown(sentence.text)} *({time_range(sentence)})*" for sentence in narrative.summary]
    lines += ["", "## Course", ""]
    for sentence in narrative.course:
        text = _markdown(" ".join([sentence.text, *sentence.details]))
        lines.append(f"{'    ' * sentence.nested}- **{time_range(sentence)}** {text}")
    return "\n".join(lines) + "\n"


def time_range(sentence: Sentence) -> str:
    """Return a sentence's times as a player shows them."""
    return f"{format_time(sentence.start)}\N{EN DASH}{format_time(sentence.end)}"


def _plain(text: str) -> str:
    """Return one line that holds no tag and no `-->`."""
    return html.escape(" ".join(text.split()), quote=False)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _plain(text))


def _cue_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
