"""Label files as people save them: any usual encoding and separator, or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from processing_surgant.procedure import Procedure
from surgant import InputError

MAX_LABEL_BYTES = 100_000_000

Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells without stray spaces

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NOT_A_SEPARATOR = re.compile(r'"[^"]*"|(?<=\d),(?=\d)')


def refuse_oversize(path: Path, size: int) -> None:
    """Refuse a label file that holds, or unpacks to, more than the limit."""
    if size > MAX_LABEL_BYTES:
        raise InputError(
            f"{path} holds {size / 1e6:,.0f} MB, past the limit of {MAX_LABEL_BYTES // 10**6} MB "
            "for a label file. Split it by case."
        )


def read_bytes(path: Path) -> bytes:
    """Return a label file's content."""
    try:
        refuse_oversize(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name and rights.") from error


def read_text(path: Path) -> str:
    """Return a label file's text, from UTF-8, UTF-16 or Windows-1252."""
    if not (content := read_bytes(path)):
        return ""
    # In this order, not by likelihood: a short file in UTF-8 can look more like Windows-1252.
    # Latin-1 never fails, which keeps the library from guessing.
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


def read_procedure(path: Path) -> Procedure:
    """Read a user's procedure file. Text from a web page or a word processor has spaces unknown to YAML."""
    return Procedure.parse(re.sub(r"[\xa0\u2000-\u200a\u202f\u3000]", " ", read_text(path)), path)


def read_rows(path: Path) -> Iterator[Row]:
    """Yield the rows that are not empty, of a file separated by commas, semicolons or tabs."""
    lines = io.TextIOWrapper(io.BytesIO(read_text(path).encode()), "utf-8")  # a quarter of a StringIO's size
    # The separator is the one that most lines have. A comma between digits may be a decimal mark.
    sample = [_NOT_A_SEPARATOR.sub("", line[:10_000]) for line in islice(lines, 200)]
    votes = {mark: sum(mark in line for line in sample) for mark in "\t;,"}
    separator = max(votes, key=votes.__getitem__) if any(votes.values()) else ","
    lines.seek(0)
    number, rows = 0, csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(rows, 1):
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: {error}. Look for a quote that is not closed."
        ) from error


def spreadsheet_safe(text: str) -> str:
    """Return a CSV cell that a spreadsheet shows as text instead of running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def undo_spreadsheet_safe(cell: str) -> str:
    """Return the text that `spreadsheet_safe` was given."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
