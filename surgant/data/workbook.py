"""An .xlsx workbook's sheets, as rows of text."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from surgant import InputError
from surgant.data.text import Row, read_bytes, refuse_oversize

_MAX_ROWS = 2**20  # a spreadsheet's own limit
_MAX_COLUMNS = 128
_DAY_ZERO = datetime.datetime(1899, 12, 31)


class HoursAndMinutes(str):
    """A time cell without seconds: what a spreadsheet makes of `12:30`, whatever was meant."""


def read_workbook(path: Path) -> dict[str, list[Row]]:
    """Return the rows that are not empty, for each visible sheet by its name."""
    import openpyxl  # slow to import, and most label files are not workbooks

    content = io.BytesIO(read_bytes(path))
    try:
        refuse_oversize(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_rows(sheet)) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # zipfile and openpyxl raise a dozen types for a damaged file
        raise InputError(
            f"{path} is damaged, locked or no .xlsx workbook. Save it again, or as CSV."
        ) from error


def _rows(sheet: Any) -> Iterator[Row]:
    blank = None
    # Our own bounds, because the size that a sheet declares can be too small or vast.
    for number, row in enumerate(sheet.iter_rows(max_row=_MAX_ROWS, max_col=_MAX_COLUMNS), 1):
        if row is blank:  # openpyxl fills a gap with one row, over and over
            continue
        if any(cells := ["" if cell.value is None else _text(cell) for cell in row]):
            while not cells[-1]:
                cells.pop()
            yield number, cells
        else:
            blank = row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_DAY_ZERO, value)
    if isinstance(value, datetime.datetime) and value.year <= 1900:
        value -= _DAY_ZERO
    if not isinstance(value, datetime.timedelta):
        return str(value).strip()
    minutes, seconds = divmod(value.total_seconds(), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    if minutes and not seconds and "s" not in cell.number_format.casefold():
        return HoursAndMinutes(clock)
    return f"{clock}:{seconds:06.3f}".removesuffix(".000")
