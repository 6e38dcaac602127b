"""The one reader of tables: rows below a header, from text with any usual separator or from a workbook."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from surgant import InputError
from surgant.data.text import Row, read_rows
from surgant.data.workbook import read_workbook

Meaning = TypeVar("Meaning")

_MAX_ROWS_ABOVE_HEADER = 200
_MAX_HEADER_CELLS = 500


class Table:
    """A file's or a worksheet's rows, which are read once and never held together."""

    def __init__(self, path: Path, rows: Iterator[Row], sheet: str = "") -> None:
        self.path, self.sheet = path, sheet
        self.source = f"{path}, sheet {sheet!r}" if sheet else str(path)
        self.is_text = path.suffix.casefold() != ".xlsx"
        self.top: list[Row] = []  # the first rows; once there is a header, those below it
        self.damage: InputError | None = None  # which matters only if the rows before it hold labels
        try:
            self.top.extend(islice(rows, _MAX_ROWS_ABOVE_HEADER))
        except InputError as error:
            self.damage = error
        self.above: list[Row] = []
        self.header: list[str] = []
        self._rest = rows

    def find_header(self, understand: Callable[[list[str]], Meaning | None]) -> Meaning | None:
        """Take the first row that can be understood for the header, and return what it means."""
        for index, (number, cells) in enumerate(self.top):
            header = self.cells(cells)
            try:
                meaning = understand(header[:_MAX_HEADER_CELLS])
            except InputError as error:
                raise InputError(f"{self.source}, row {number}: {error}") from error
            if meaning:
                self.header, self.above, self.top = header, self.top[:index], self.top[index + 1 :]
                return meaning
        return None

    def cells(self, row: list[str], width: int = 0) -> list[str]:
        """Split a line that has no separator at its spaces. The last of `width` cells may hold spaces."""
        return row[0].split(None, width - 1) if len(row) == 1 and self.is_text else row

    def rows(self, width: int = 0) -> Iterator[Row]:
        """Yield the rows below the header, or all if none was found. `width` is for a table without one."""
        header, width = self.header, len(self.header) or width
        for number, cells in chain(self.top, self._rest):
            if len(cells) == 1:
                cells = self.cells(cells, width)
            if cells != header:  # tables that were pasted together repeat it
                yield number, cells
        if self.damage:
            raise self.damage


def read_tables(path: Path) -> list[Table]:
    """Return a text file's table, or those of a workbook's visible sheets."""
    if path.suffix.casefold() != ".xlsx":
        return [Table(path, read_rows(path))]
    sheets = {name: rows for name, rows in read_workbook(path).items() if rows}
    return [Table(path, iter(rows), name if len(sheets) > 1 else "") for name, rows in sheets.items()]
