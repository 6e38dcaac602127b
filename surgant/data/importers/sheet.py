"""A sheet of case, start, end, label and, if wanted, track."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.case_names import case_key
from surgant.data.importers.columns import TRACK_COLUMNS, Column
from surgant.data.importers.findings import Findings, NotLabels, Place, Span
from surgant.data.importers.time_cells import PLAIN_NUMBER, TimeCells
from surgant.data.text import Row, undo_spreadsheet_safe
from surgant.data.vocabulary import DEFAULT_TRACK, track_name

_OPEN = math.inf  # the end of a row that gives none
_UNLABELLED = {"", "-", "n/a", "unlabelled", "unlabeled"}
_CLOSING = {"end", "stop", "finish", "end of video", "end of case"}


class Sheet:
    """Turns the rows below one header into spans."""

    def __init__(self, path: Path, source: str, columns: dict[str, Column], findings: Findings) -> None:
        self.source, self.columns, self.findings = source, columns, findings
        self.default_case = "" if "case" in columns else findings.videos.case_of_file(path) or ""
        self.label_roles = [role for role in ("label", *TRACK_COLUMNS, "instrument") if role in columns]
        self.times = TimeCells(findings)

    def read(self, rows: Iterable[Row], width: float) -> None:
        """Add the spans of these rows, none of which may have more than `width` cells."""
        if "case" not in self.columns and not self.default_case:
            raise NotLabels(f"{self.source} has no `case` column. Add one, or name the file after its video.")
        tracks: dict[tuple[tuple[str, ...], str], list[Span]] = defaultdict(list)
        for number, cells in rows:
            if self.findings.problems.is_full:
                return
            place = Place(self.source, f"row {number}")
            row = {role: cells[at] if at < len(cells) else "" for role, (at, _) in self.columns.items()}
            case = undo_spreadsheet_safe(row.get("case", self.default_case))
            with self.findings.reading(place, case):
                if len(cells) > width and any(cells[int(width) :]):
                    raise InputError(
                        "it has more cells than the header. Put quotes around a cell with a comma."
                    )
                for span in self._spans(row, case, place):
                    tracks[case_key(case), track_name(span.track) or DEFAULT_TRACK].append(span)
        self.times.report_thousands()
        for (_, track), spans in tracks.items():
            closed = self._closed(sorted(spans, key=lambda span: span.start))
            spans.clear()  # or a long sheet would be held twice
            # Beside a column of steps, a phase is repeated on every row.
            for span in _joined(closed) if track in self.label_roles[:-1] else closed:
                if not self.findings.problems.is_full:
                    self.findings.add(span)

    def _spans(self, row: dict[str, str], case: str, place: Place) -> Iterable[Span]:
        if not any(row.get(role) for role in ("start", "end", *self.label_roles)):
            return
        if not row["start"]:
            raise InputError("it has no start. Fill it in, or delete the row.")

        def seconds(role: str) -> float:
            return self.times.seconds(row[role], self.columns[role].unit, case, place)

        start, end = seconds("start"), _OPEN
        if row.get("end"):
            end = seconds("end")
        elif row.get("duration"):
            end = round(start + seconds("duration"), 6)
        for role in self.label_roles:
            label = "" if row[role].casefold() in _UNLABELLED else undo_spreadsheet_safe(row[role])
            track = "" if role == "label" else role
            if len(self.label_roles) == 1:
                track = undo_spreadsheet_safe(row.get("track", "")) or track
            yield Span(case, track, start, end, label, place, _confidence(row), exported=False)

    def _closed(self, spans: list[Span]) -> Iterable[Span]:
        """Let a row without an end last until the next row starts, or else until the video ends."""
        starts = [span.start for span in spans]
        for span in spans:
            if span.end != _OPEN:
                yield span
            elif (following := bisect_right(starts, span.start)) < len(starts):
                yield span._replace(end=starts[following])
            elif span.label and span.label.casefold() not in _CLOSING:
                with self.findings.reading(span.place, span.case):
                    if not (duration := self.findings.videos.duration(span.case)):
                        raise InputError(
                            f"nothing says when {span.label!r} ends. Give its end, put the video beside "
                            "the sheet, or add a last row with the time and the label `end`."
                        )
                    # A start past the video's end is kept as a second, for the comparison of lengths.
                    yield span._replace(end=duration if span.start < duration else span.start + 1)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and (joined[-1].end, label_key(joined[-1].label)) == (span.start, label_key(span.label)):
            span = joined.pop()._replace(end=span.end)
        joined.append(span)
    return joined


def _confidence(row: dict[str, str]) -> float | None:
    """Return the probability in a report's timeline. Anything else under that heading is an extra column."""
    text = row.get("confidence", "").replace(",", ".")
    return float(text) if PLAIN_NUMBER.fullmatch(text) and float(text) <= 1 else None
