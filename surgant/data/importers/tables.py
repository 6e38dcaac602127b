"""Finds the header in a CSV, TSV or workbook, and hands the rows below it to their importer."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from surgant import InputError
from surgant.data.importers import boris
from surgant.data.importers.columns import find_columns
from surgant.data.importers.findings import Findings, NotLabels
from surgant.data.importers.sheet import Sheet
from surgant.data.text import Row, read_rows
from surgant.data.workbook import read_workbook

_MAX_ROWS_ABOVE_HEADER = 200
_MAX_HEADER_CELLS = 500


def read(path: Path, findings: Findings) -> bool:
    """Add the spans of every table in the file, and tell whether any holds labels."""
    if path.suffix.casefold() != ".xlsx":
        return _read_table(path, str(path), read_rows(path), findings)
    with _before_any_header():
        sheets = {name: rows for name, rows in read_workbook(path).items() if rows}
    unused = []
    for name, rows in sheets.items():
        source = f"{path}, sheet {name!r}" if len(sheets) > 1 else str(path)
        if not _read_table(path, source, iter(rows), findings):
            unused.append(f"{source} has no header of labels and is not used.")
    if found := len(unused) < len(sheets):
        findings.notes += unused
    return found


def _read_table(path: Path, source: str, rows: Iterator[Row], findings: Findings) -> bool:
    above: list[Row] = []
    for number, header in _top(rows):
        # Sheets that were pasted together repeat their header.
        below = (row for row in rows if row[1] != header)
        if boris.is_header(header):
            boris.read(path, source, above, header, below, findings)
            return True
        if any(cell.startswith("Begin Time - ") for cell in header):
            raise InputError(f"{source} is ELAN's text export. Give the .eaf file that ELAN saves instead.")
        try:
            columns = find_columns(header[:_MAX_HEADER_CELLS])
        except InputError as error:
            raise InputError(f"{source}, row {number}: {error}") from error
        if columns:
            # Only in text can a stray separator shift the cells.
            width = math.inf if path.suffix.casefold() == ".xlsx" else len(header)
            Sheet(path, source, columns, findings).read(below, width)
            return True
        above.append((number, header))
    return False


def _top(rows: Iterator[Row]) -> Iterator[Row]:
    with _before_any_header():
        yield from islice(rows, _MAX_ROWS_ABOVE_HEADER)


@contextmanager
def _before_any_header() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise NotLabels(error) from error
