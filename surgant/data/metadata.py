"""What is known of each case, such as its surgeon: from `cases.csv`, or a label sheet's columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import dropwhile
from pathlib import Path

from modeling_surgant.workflow_groups import metadata_key
from surgant import InputError
from surgant.data.case import Corpus
from surgant.data.case_names import ByCase, case_key
from surgant.data.case_videos import visible_entries
from surgant.data.importers.columns import find_blocks
from surgant.data.importers.findings import tidy
from surgant.data.importers.headings import understand
from surgant.data.problems import some_of
from surgant.data.table import Table, read_tables
from surgant.data.text import Row, undo_spreadsheet_safe

Known = dict[str, dict[str, str]]  # by a case's spelling, then column

_FILES = ("cases.csv", "cases.tsv", "cases.xlsx")
_UNKNOWN = {"", "-", "?", "n/a", "na", "nan", "unknown"}
_NAMED = ("surgeon", "site", "date")
_YEAR, _DATE_SPELLINGS = (
    re.compile(r"\b\d{4}\b"),
    ("%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y"),
)
_LOCAL_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")


def metadata_files(folder: Path) -> list[Path]:
    """Return the folder's table of cases. A file of that name may instead be a sheet of labels."""
    entries = visible_entries(folder)
    named = [path for path in entries if path.name.casefold() in _FILES and path.is_file()]
    has_others = any(path.stem.casefold() == "annotations" for path in entries)
    return [path for path in named if has_others or not _holds_labels(path)]


def with_metadata_files(corpus: Corpus, folder: Path) -> Corpus:
    """Return the corpus with what the folder's table says of its cases, which overrules their other files."""
    for path in metadata_files(folder):
        tables = [(table, found) for table in read_tables(path) if (found := _header(table))]
        if not tables:
            raise InputError(f"{path} has no `case` column beside others. Add one, or rename the file.")
        known: Known = {}
        for table, (position,) in tables:
            _read_cases(table, position, ByCase((name, name) for name in corpus.cases), known)
        notes = list(corpus.notes)
        if strangers := known.keys() - corpus.cases.keys():
            notes.append(f"{path} lists cases that have no labels here: {some_of(sorted(strangers))}.")
        if unlisted := corpus.cases.keys() - known.keys():
            notes.append(f"{path} does not list {some_of(sorted(unlisted))}.")
        corpus = with_metadata(replace(corpus, notes=notes), known)
    return corpus


def with_metadata(corpus: Corpus, known: Known) -> Corpus:
    """Return the corpus with these values, under any spelling of its cases' names."""
    cases, names = dict(corpus.cases), ByCase((name, name) for name in corpus.cases)
    for spelling, values in _with_iso_dates(known).items():
        if name := spelling if spelling in cases else names.only(spelling):
            cases[name] = replace(cases[name], metadata={**cases[name].metadata, **values})
    return replace(corpus, cases=cases)


class SheetColumns:
    """Watches the columns of a label sheet that hold no labels or times, for those that describe the case."""

    def __init__(self, table: Table, read: Iterable[int], case_column: int | None, case: str) -> None:
        taken = set(read)
        self._source, self._case_column, self._case = table.source, case_column, case
        self._names = {
            position: name
            for position, cell in enumerate(table.header)
            if position not in taken and (name := metadata_key(cell)) and not _is_about_a_row(cell)
        }
        self._values: dict[tuple[str, int], str] = {}
        self._varying: dict[str, str] = {}  # the first case in which each such column varies

    def watching(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Pass the rows on. A value need only be in one of its case's rows."""
        for number, cells in rows:
            for position, name in list(self._names.items()):
                if position < len(cells) and (value := metadata_value(cells[position])):
                    case = self._case if self._case_column is None else _cell(cells, self._case_column)
                    if metadata_key(self._values.setdefault((case, position), value)) != metadata_key(value):
                        self._varying[name] = case
                        del self._names[position]
            yield number, cells

    def close(self, known: Known, notes: list[str]) -> None:
        """Add the columns that never changed within a case."""
        for (case, position), value in self._values.items():
            if position in self._names:
                known.setdefault(case, {})[self._names[position]] = value
        notes += [
            f"{self._source}: `{name}` changes within {case}, so it is not used. Give each case one."
            for name, case in self._varying.items()
            if name in _NAMED
        ]


def _is_about_a_row(heading: str) -> bool:
    meaning = understand(heading)
    return meaning is not None and meaning.role != "case"


def _holds_labels(path: Path) -> bool:
    """A table of cases may have a start time and a description too, but it has one row for each case."""
    with suppress(InputError):  # reading it will say what is wrong
        for table in read_tables(path):
            if blocks := find_blocks(table, predicted=False):
                column = blocks[0].columns.get("case")
                cases = [case_key(_cell(cells, column.position) if column else "") for _, cells in table.top]
                is_plain = all(map(understand, filter(None, table.header)))
                if blocks[0].title or is_plain or len(set(cases)) < len(cases):
                    return True
    return False


def _header(table: Table) -> tuple[int] | None:
    if any(len(cells) > 1 for _, cells in table.top):  # or a title such as `Our cases` would pass for one
        table.top = list(dropwhile(lambda row: len(row[1]) == 1, table.top))
    return table.find_header(_case_column)


def _case_column(header: list[str]) -> tuple[int] | None:
    ranks = {
        at: found.rank
        for at, cell in enumerate(header)
        if (found := understand(cell)) and found.role == "case"
    }
    ranks = ranks or {at: 0 for at, cell in enumerate(header) if metadata_key(cell) in ("id", "name")}
    return (min(ranks, key=ranks.__getitem__),) if ranks and sum(map(bool, header)) > 1 else None


def _read_cases(table: Table, position: int, names: ByCase[str], known: Known) -> None:
    columns = {
        at: name for at, cell in enumerate(table.header) if at != position and (name := metadata_key(cell))
    }
    for number, cells in table.rows():
        place = f"{table.source}, row {number}"
        if table.is_text and any(cells[len(table.header) :]):
            raise InputError(
                f"{place} has more cells than the header. Put quotes around a cell with a comma."
            )
        if not (spelling := _cell(cells, position)):
            raise InputError(f"{place} names no case. Fill it in, or delete the row.")
        values = known.setdefault(names.only(spelling) or spelling, {})
        for at, name in columns.items():
            try:
                value = tidy(metadata_value(_cell(cells, at)))
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            if value and metadata_key(values.setdefault(name, value)) != metadata_key(value):
                raise InputError(f"{place} gives {spelling} a second {name}. Keep one of them.")


def _cell(cells: list[str], position: int) -> str:
    return undo_spreadsheet_safe(cells[position]) if position < len(cells) else ""


def metadata_value(cell: str) -> str:
    """Return a cell without what spreadsheets make of dates and whole numbers, or nothing for "unknown"."""
    text = " ".join(undo_spreadsheet_safe(cell).split()).removesuffix(" 00:00:00")
    for spelling in _DATE_SPELLINGS if _YEAR.search(text) else ():
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date().isoformat()
    return "" if text.casefold() in _UNKNOWN else re.sub(r"^(\d+)\.0$", r"\1", text)


def _with_iso_dates(known: Mapping[str, Mapping[str, str]]) -> Known:
    """Respell a column of dates such as 31/01/2024, if its dots or numbers tell the day from the month."""
    found = {case: dict(values) for case, values in known.items()}
    for column in {column for values in known.values() for column in values}:
        dates = {
            case: date for case, row in known.items() if (date := _LOCAL_DATE.fullmatch(row.get(column, "")))
        }
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates.values())
        if day_first != any(int(date[3]) > 12 for date in dates.values()):
            for case, date in dates.items():
                day, month = (date[1], date[3]) if day_first else (date[3], date[1])
                found[case][column] = f"{date[4]}-{int(month):02}-{int(day):02}"
    return found
