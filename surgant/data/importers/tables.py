"""Knows each table of a CSV, TSV, text file or workbook by its header, and hands it to its importer."""

import re
from pathlib import Path

from surgant import InputError
from surgant.data.case_names import without_role
from surgant.data.importers import boris
from surgant.data.importers.columns import Block, Column, find_blocks, quoted, what_lacks
from surgant.data.importers.findings import Findings, NotLabels
from surgant.data.importers.headings import LABEL_ROLES, understand
from surgant.data.importers.rival_columns import unrivalled
from surgant.data.importers.sheet import read_sheet
from surgant.data.metadata import SheetColumns
from surgant.data.table import Table, read_tables

REPORT_HEADER = ["case", "start", "end", "label", "track", "confidence"]

_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha|Arkusz|Лист) ?\d+")
_TIME = re.compile(r"\d[\d:.,]{0,30}")


def read(path: Path, findings: Findings) -> bool:
    """Add the spans of every table in the file, and tell whether any holds labels."""
    try:
        tables = read_tables(path)
    except InputError as error:
        raise NotLabels(error) from error
    unread = [table.source for table in tables if not _read_table(table, findings)]
    if found := len(unread) < len(tables):
        findings.notes += [f"{source} is not read: {findings.unread.pop(source)}." for source in unread]
    return found


def _read_table(table: Table, findings: Findings) -> bool:
    if table.find_header(boris.is_header):
        boris.read(table, findings)
        return True
    if any(cell.startswith("Begin Time - ") for _, cells in table.top for cell in cells):
        raise InputError(f"{table.source} is ELAN's text export. Give the .eaf file that ELAN saves instead.")
    blocks = find_blocks(table, findings.predicted) or _without_header(table, findings)
    if not blocks:
        if table.damage:
            raise NotLabels(table.damage)
        findings.unread[table.source] = what_lacks(table, findings.predicted)
        return False
    # Saved under the name for labels, a report's timeline has been through a person's hands.
    is_report = {cell.casefold() for cell in table.header if cell} == set(REPORT_HEADER)
    if is_report and not findings.predicted and not is_main_sheet(table.path):
        findings.unread[table.source] = (
            "it is a report's timeline, which is a model's prediction. Give it as --predictions or, once you "
            "have corrected it, delete its `confidence` column"
        )
        return False
    columns, title = blocks[0]
    case = ""
    if "case" not in columns and title and not columns.keys().isdisjoint(LABEL_ROLES):  # the titles are cases
        if findings.videos.case_of_file(table.path) and not findings.videos.has(title):
            titles = quoted([block.title for block in blocks])
            raise InputError(f"{table.source} gives one case several sets of times ({titles}). Keep one.")
    elif "case" not in columns:
        case = _case(table, findings)
    rows = table.rows(len(columns))
    if table.header and not title:
        rows = unrivalled(table, rows, columns, findings.predicted)
        _note_unread_labels(table, columns, findings)
    taken = [column.position for block in blocks for column in block.columns.values()]
    others = SheetColumns(table, taken, columns["case"].position if "case" in columns else None, case)
    read_sheet(table, others.watching(rows) if case or "case" in columns else rows, blocks, case, findings)
    others.close(findings.metadata, findings.notes)
    return True


def is_main_sheet(path: Path) -> bool:
    """Tell whether a file has the name that the labels of a folder usually have."""
    return path.stem.casefold() == "annotations"


def _without_header(table: Table, findings: Findings) -> list[Block] | None:
    """Know `frame label`, `time label` and `start end label`, in a file that is named after its case."""
    if not table.top or not (findings.is_alone or findings.videos.case_of_file(table.path)):
        return None
    rows = [table.cells(cells) for _, cells in table.top]
    if len(rows) < 2 or not all(len(cells) > 1 and _TIME.fullmatch(cells[0]) for cells in rows):
        return None
    is_spaced = all(len(cells) == 1 for _, cells in table.top)
    has_ends = all(len(cells) > 2 and _TIME.fullmatch(cells[1]) for cells in rows)
    roles = ("start", "end", "label") if has_ends else ("start", "label")
    rest = [cells[len(roles) - 1 :] for cells in rows]
    if any(len(cells) > 1 and (not is_spaced or _TIME.fullmatch(cells[-1])) for cells in rest):
        return None
    # Three numbers may as well be a frame, a prediction and the truth; and a label has no decimals.
    if any(_TIME.fullmatch(cells[0]) and (has_ends or not cells[0].isdecimal()) for cells in rest):
        return None
    unit = "frames" if not has_ends and all(cells[0].isdecimal() for cells in rows) else ""
    return [Block({role: Column(position, unit) for position, role in enumerate(roles)})]


def _case(table: Table, findings: Findings) -> str:
    """Return the case of a table that has no column for it: a video's, its worksheet's or its file's name."""
    videos = findings.videos
    if table.sheet and videos.has(table.sheet):
        return table.sheet
    if case := videos.case_of_file(table.path):
        return case
    if re.search(r"\d", table.sheet) and not _UNNAMED_SHEET.fullmatch(table.sheet):
        return table.sheet
    name = without_role(table.path.stem)
    is_plain = all(map(understand, filter(None, table.header)))  # so no other column can hold the case
    if findings.is_alone and is_plain and not name and len(videos.recordings) == 1:
        return videos.recordings[0].name
    if re.search(r"\d", name) and not any(map(is_main_sheet, table.path.parent.glob("*"))):
        return name
    if findings.is_alone and is_plain and not videos.recordings:
        return name or table.path.stem
    raise NotLabels(
        f"{table.source} has the headers {quoted(table.header)}, and no `case` column. Add one, or name the "
        "file after its video."
    )


def _note_unread_labels(table: Table, columns: dict[str, Column], findings: Findings) -> None:
    read = {column.position for role, column in columns.items() if role in LABEL_ROLES}
    unread = [
        cell
        for position, cell in enumerate(table.header)
        if position not in read and (heading := understand(cell)) and heading.role in LABEL_ROLES
    ]
    if unread:
        taken = quoted([table.header[position] for position in sorted(read)])
        said = f"Labels are read from {taken}, and not from {quoted(unread)}"
        findings.note_once(f"{said} (other labels need a table of their own), in", table.source)
