"""Tables that explain a sheet of labels: a legend of ids, and a list of the videos with their frame rates."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from surgant import InputError
from surgant.data.case_names import ByCase
from surgant.data.importers.findings import Findings, StatedVideo, tidy
from surgant.data.importers.headings import LABEL_ROLES, understand, words_of
from surgant.data.table import Table, read_tables
from surgant.data.vocabulary import DEFAULT_TRACK
from surgant.times import parse_number

_MAX_BYTES = 1_000_000
_MEANINGS = {"meaning", "name", "description", "label"}


def read(paths: Iterable[Path], findings: Findings) -> set[Path]:
    """Learn what such tables say, and return the files that hold nothing else."""
    explaining, stated = set(), []
    for path in paths:
        with suppress(InputError, OSError):  # reported when the file is tried as labels
            if path.stat().st_size <= _MAX_BYTES and (tables := read_tables(path)):
                videos = [_videos(table) for table in tables]
                legends = [_legend(table) for table in tables if not table.header]
                stated += [entry for entries in videos for entry in entries]
                for legend in legends:
                    findings.meanings |= legend
                if sum(map(bool, [*videos, *legends])) == len(tables):
                    explaining.add(path)
    findings.stated = ByCase(stated)
    return explaining


def _legend(table: Table) -> dict[tuple[str, str], str]:
    """Read `Phase;Meaning` or `id,phase`: two columns, whole numbers and their names."""
    rows = [table.cells(cells, 2) for _, cells in table.top]
    if len(rows) < 2 or any(len(cells) != 2 for cells in rows):
        return {}
    header, *rows = rows
    tracks = [heading.role for heading in map(understand, header) if heading]
    is_id = words_of(header[0]) == {"id"} or (understand(header[0]) and tracks[0] in LABEL_ROLES)
    is_name = understand(header[1]) or words_of(header[1]) & _MEANINGS
    if not (is_id and is_name and tracks and set(tracks) <= set(LABEL_ROLES)):
        return {}
    if not all(number.isdecimal() and name and not name.isdecimal() for number, name in rows):
        return {}
    track = next((track for track in tracks if track != "label"), DEFAULT_TRACK)
    meanings = {(track, number): tidy(name) for number, name in rows}
    return meanings if len(meanings) == len(rows) else {}


def _videos(table: Table) -> list[tuple[str, StatedVideo]]:
    """Read a case, its `FPS` and perhaps its number of `Frames` from each row."""

    def places(header: list[str]) -> dict[str, int] | None:
        roles = {heading.role: at for at, cell in enumerate(header) if (heading := understand(cell))}
        counts = {cell.casefold(): at for at, cell in enumerate(header) if cell.casefold() == "frames"}
        is_list = roles.keys() >= {"case", "fps"} and roles.keys().isdisjoint(LABEL_ROLES)
        return roles | counts if is_list and ("start" not in roles or counts) else None

    if not (at := table.find_header(places)):
        return []
    stated = []
    for _, cells in table.rows():
        rate, count = (_number(cells, at.get(role)) for role in ("fps", "frames"))
        if rate and at["case"] < len(cells):
            stated.append((cells[at["case"]], StatedVideo(rate, count / rate or None)))
    return stated


def _number(cells: list[str], position: int | None) -> float:
    cell = cells[position] if position is not None and position < len(cells) else ""
    return parse_number(cell) or 0
