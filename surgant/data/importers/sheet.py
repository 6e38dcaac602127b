"""The rows of a sheet of labels: stretches of time, changes of label, or a label for each frame."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from surgant import InputError
from surgant.data.case_names import case_key
from surgant.data.importers.columns import Block
from surgant.data.importers.findings import Findings, Place, tidy, tidy_case
from surgant.data.importers.headings import LABEL_ROLES, TIME_ROLES, UNITS, words_of
from surgant.data.importers.sheet_clock import on_case_clocks
from surgant.data.importers.sheet_spans import CaseRows, add_spans
from surgant.data.importers.time_cells import TimeCells
from surgant.data.table import Table
from surgant.data.text import Row, undo_spreadsheet_safe
from surgant.data.vocabulary import DEFAULT_TRACK, track_name, usual_spelling
from surgant.times import parse_number

MAX_CASES = 50_000  # in one sheet; each takes some kilobytes, however few its rows

_CLOCK_ROLES = ("part", "start_part", "end_part", "file", "fps")
_UNLABELLED = {"", "-", "n/a", "unlabelled", "unlabeled"}


def read_sheet(
    table: Table, rows: Iterable[Row], blocks: Sequence[Block], case: str, findings: Findings
) -> None:
    """Add the spans of these rows. `case` is for a sheet whose columns and titles name none."""
    readers = [_BlockReader(table, block, case, findings) for block in blocks]
    # Only in text can a stray separator shift the cells.
    width = len(table.header) if table.is_text and table.header else None
    for number, cells in rows:
        for reader in readers:
            try:
                reader.add(number, cells, width)
            except InputError as error:
                findings.report(Place(table.source, number), reader.case_of(cells), error)
                if findings.problems.is_full:
                    return
            if len(reader.cases) > MAX_CASES:
                raise InputError(
                    f"{table.source} is past the limit of {MAX_CASES:,} cases a sheet. Split it."
                )
    for reader in readers:
        reader.close()


class _BlockReader:
    """Gathers a block's rows by case and track. Its times can be understood only after the last one."""

    def __init__(self, table: Table, block: Block, case: str, findings: Findings) -> None:
        self._table, self._findings = table, findings
        self._at = at = {role: column.position for role, column in block.columns.items()}
        self._width = max(at.values()) + 1
        self._label_roles = [role for role in LABEL_ROLES if role in at]
        self._title = "" if self._label_roles else tidy(block.title)  # else the title is the case
        self._case = block.title if block.title and self._label_roles else case
        self._is_wide = bool(block.title)
        units = {role: block.columns[role].unit for role in TIME_ROLES if role in at}
        self._times = TimeCells(findings, table.source, units)
        self._time_columns = [(role, at[role]) for role in units]
        self._label_columns = [at[role] for role in self._label_roles]
        self._clock_columns = [(role, at[role]) for role in _CLOCK_ROLES if role in at]
        self.cases: set[tuple[str, ...]] = set()
        self._labels: dict[str, str] = {}
        self._by_spelling: dict[tuple[str, str], CaseRows] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._groups: dict[tuple[tuple[str, ...], str], CaseRows] = {}

    def case_of(self, cells: list[str]) -> str:
        """Return the case that a row is about."""
        if (position := self._at.get("case")) is None:
            return self._case
        return undo_spreadsheet_safe(cells[position]) if position < len(cells) else ""

    def add(self, number: int, cells: list[str], width: int | None) -> None:
        """Keep a row, which may have no more than `width` cells."""
        at = self._at
        if width and len(cells) > width and any(cells[width:]):
            raise InputError("it has more cells than the header. Put quotes around a cell with a comma.")
        if len(cells) < self._width:
            cells = cells + [""] * (self._width - len(cells))
        if not cells[at["start"]]:
            # In a wide sheet, a case that skips a label leaves its times empty.
            has_label = not self._is_wide and any(cells[position] for position in self._label_columns)
            if has_label or ("end" in at and cells[at["end"]]):
                raise InputError("it has no start. Fill it in, or delete the row.")
            return
        if self._is_wide and cells[at["start"]].casefold() in _UNLABELLED:
            return
        if "unit" in at or "shift" in at:
            self._refuse_other_clock(cells)
        if "duration" in at and "end" in at and cells[at["end"]]:  # then it may hold anything
            cells = [*cells[: at["duration"]], "", *cells[at["duration"] + 1 :]]
        group = self._group(cells)
        times = [
            self._times.number(cells[position], role, group.case, number) if cells[position] else math.nan
            for role, position in self._time_columns
        ]
        labels = [self._label(cells[position]) for position in self._label_columns] or [self._title]
        clock = [(role, tidy(cells[position])) for role, position in self._clock_columns]
        group.rows.append(number)
        group.times.extend(times)
        group.labels.extend(labels)
        if "confidence" in at:
            group.confidences.append(_confidence(cells[at["confidence"]]))
        for role, cell in clock:
            group.clock.setdefault(role, []).append(cell)

    def _label(self, cell: str) -> str:
        if (label := self._labels.get(cell)) is None:
            label = "" if cell.casefold() in _UNLABELLED else tidy(undo_spreadsheet_safe(cell))
            self._labels[cell] = label
        return label

    def _group(self, cells: list[str]) -> CaseRows:
        has_track = "track" in self._at and len(self._label_roles) <= 1
        spelling = (self.case_of(cells), cells[self._at["track"]] if has_track else "")
        if (group := self._by_spelling.get(spelling)) is None:
            case, track = tidy_case(spelling[0]), tidy(undo_spreadsheet_safe(spelling[1]))
            tracks = [track or role.removeprefix("label") for role in self._label_roles] or [track]
            key = (case_key(case), track_name(tracks[0]) or DEFAULT_TRACK)
            group = self._groups.setdefault(
                key, CaseRows(case, tracks, [role for role, _ in self._time_columns])
            )
            self._by_spelling[spelling] = group
            self.cases.add(key[0])
        self._counts[spelling] += 1
        return group

    def _refuse_other_clock(self, cells: list[str]) -> None:
        for role in filter(self._at.__contains__, ("unit", "shift")):
            heading, cell = self._table.header[self._at[role]], cells[self._at[role]]
            if role == "shift" and cell[:1] in "+-0123456789" and cell.strip("+-0:.,"):
                raise InputError(
                    f"{heading!r} is {cell[:40]}, which may shift the times. Count them from the video's "
                    "start, and delete that column."
                )
            units = [unit for unit, spellings in UNITS.items() if words_of(cell) & spellings]
            if role == "unit" and units and units[0] != (self._times.unit or "seconds"):
                raise InputError(
                    f"{heading!r} is {cell[:40]!r}. Say so in the headers: `start ({units[0]})`."
                )

    def close(self) -> None:
        """Add the spans."""
        findings, source = self._findings, self._table.source
        self._times.report_thousands()
        spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for (case, _), count in self._counts.items():
            spellings[case_key(tidy(case))][tidy(case)] += count
        for (key, _), group in self._groups.items():
            group.case = usual_spelling(spellings[key])
        headings = {role: self._table.header[position] for role, position in self._clock_columns}
        cases = [group for group in self._groups.values() if group.rows]  # all of a case's may have been bad
        for timed in on_case_clocks(cases, self._times, headings, source, findings):
            if not findings.problems.is_full:
                add_spans(timed, source, findings)


def _confidence(text: str) -> float:
    """Return the probability in a report's timeline. Anything else under that heading is an extra column."""
    number = parse_number(text)
    return number if number is not None and number <= 1 else math.nan
