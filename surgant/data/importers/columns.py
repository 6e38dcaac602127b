"""Which column of a sheet holds what, from its headings."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from processing_surgant.procedure import INSTRUMENT
from surgant import InputError
from surgant.data.importers.headings import (
    FILE_WORDS,
    LABEL_ROLES,
    PREDICTED,
    TIME_ROLES,
    TRACK_COLUMNS,
    TRUE,
    Heading,
    understand,
    words_of,
)
from surgant.data.problems import some_of
from surgant.data.table import Table
from surgant.video.parts import FRAME_SUFFIXES

_LIKE_AN_END = re.compile(r"end(?!o)|stop|fin(?:e|ish.*)?$")

_Headings = Mapping[int, Heading]  # by position


class Column(NamedTuple):
    """A column, and what its heading says."""

    position: int
    unit: str = ""
    side: str = ""


class Block(NamedTuple):
    """The columns that give one stretch of time in a row. A wide sheet has a block for each case or label."""

    columns: dict[str, Column]
    title: str = ""


def find_blocks(table: Table, predicted: bool) -> list[Block] | None:
    """Find a table's header, and its true labels or else its `predicted` ones."""
    previous: list[str] = []
    last_row = table.cells(table.top[-1][1]) if table.top else []
    pictures = [at for at, cell in enumerate(last_row) if cell.casefold().endswith(tuple(FRAME_SUFFIXES))]

    def blocks(header: list[str]) -> list[Block] | None:
        nonlocal previous
        above, previous = previous, header
        headings = {at: heading for at, cell in enumerate(header) if (heading := understand(cell))}
        for at in pictures:  # under `filename`, pictures are frames and not cases
            if at in headings and headings[at].role == "case" and (frame := understand("image")):
                headings[at] = frame
        if wide := _side_by_side(header, above, headings, predicted):
            return wide
        columns = _columns(header, _of_side(headings, predicted))
        return [Block(columns)] if columns else None

    return table.find_header(blocks)


def what_lacks(table: Table, predicted: bool) -> str:
    """Say why a table has no header of labels, naming the headings of the row that comes nearest."""
    if not table.top:
        return "it is empty"
    rows = (table.cells(cells)[:50] for _, cells in table.top)
    header = max(rows, key=lambda cells: (sum(map(bool, map(understand, cells))), len(cells) > 1))
    headings = {at: heading for at, cell in enumerate(header) if (heading := understand(cell))}
    roles = {heading.role for heading in _of_side(headings, predicted).values()}
    lacks = [] if "start" in roles else ["none for the time (`start`, `time` or `frame`)"]
    if roles.isdisjoint(LABEL_ROLES):
        wanted = "predictions (`prediction` or `label`)" if predicted else "true labels (`label` or `phase`)"
        lacks.append(f"none for the {wanted}")
    return f"it has the headers {quoted(header)}, and {' and '.join(lacks)}"


def quoted(cells: Sequence[str]) -> str:
    """List headings for a message."""
    return some_of((repr(cell[:40]) for cell in cells if cell), 12)


def _of_side(headings: _Headings, predicted: bool) -> _Headings:
    """Drop the truth from predictions, and the reverse. Beside `prediction`, `label` is the truth."""
    wanted, unwanted = (PREDICTED, TRUE) if predicted else (TRUE, PREDICTED)
    headings = {at: heading for at, heading in headings.items() if not _gives_way(heading, headings)}
    said = {heading.role for heading in headings.values() if heading.side == wanted}
    if "label" in said or (predicted and not said.isdisjoint(LABEL_ROLES)):
        said.update(LABEL_ROLES)
    elif not said.isdisjoint(LABEL_ROLES):
        said.add("label")
    return {
        at: heading
        for at, heading in headings.items()
        if heading.side != unwanted and (heading.side or heading.role not in said)
    }


def _gives_way(heading: Heading, headings: _Headings) -> bool:
    """Tell whether a hint stands beside a column that fills its role as well, as `real time` by `start`."""
    roles = ("label", *TRACK_COLUMNS) if heading.role in LABEL_ROLES else (heading.role,)
    return heading.is_hint and any(
        not other.side and other.role in roles and other.rank <= heading.rank for other in headings.values()
    )


def _columns(
    header: Sequence[str], headings: _Headings, needs_label: bool = True
) -> dict[str, Column] | None:
    ranked: dict[str, list[int]] = defaultdict(list)
    for position in sorted(headings, key=lambda at: headings[at].rank):
        # An offset is an end only beside an onset. Else it may move the times.
        is_shift = "offset" in words_of(header[position]) and not any("onset" in words_of(c) for c in header)
        ranked["shift" if is_shift else headings[position].role].append(position)
    labels = _label_roles({role: headings[first].rank for role, (first, *_) in ranked.items()})
    if "start" not in ranked or (needs_label and not labels):
        return None
    columns = {}
    for role, (first, *others) in ranked.items():
        if role in LABEL_ROLES and role not in labels:
            continue
        if others and headings[first].rank == headings[others[0]].rank and role != "shift":
            remedy = "Rename one."
            if role in TIME_ROLES:
                remedy = "Keep one or, if they are different cases', write each case above its first column."
            raise InputError(
                f"both {header[first]!r} and {header[others[0]]!r} could be the {role}. {remedy}"
            )
        columns[role] = Column(first, headings[first].unit, headings[first].side)
    for position in ranked.get("case", [])[1:]:  # beside a case, a file may be one of its parts
        if words_of(header[position]).intersection(FILE_WORDS):
            columns.setdefault("file", Column(position))
    if not columns.keys() & {"end", "duration"}:
        for position, cell in enumerate(header):
            if position not in headings and any(map(_LIKE_AN_END.match, words_of(cell))):
                raise InputError(f"{cell!r} may hold the ends. Call it `end`, or something else entirely.")
    elif "end" in columns and bool(columns["start"].unit) != bool(columns["end"].unit):
        unit = columns["start"].unit or columns["end"].unit
        columns |= {role: columns[role]._replace(unit=unit) for role in ("start", "end")}
    if "duration" in columns and not columns["duration"].unit and columns["start"].unit != "hours":
        columns["duration"] = columns["duration"]._replace(unit=columns["start"].unit)
    return columns


def _label_roles(ranks: Mapping[str, float]) -> Collection[str]:
    """Choose `label` itself, else the columns that are named after tracks, else a synonym of `label`."""
    if ranks.get("label", 1) < 1:
        return ["label"]
    if tracks := [role for role in TRACK_COLUMNS if role in ranks]:
        return tracks
    return next(([role] for role in ("label", INSTRUMENT) if role in ranks), [])


def _side_by_side(header: list[str], above: list[str], headings: _Headings, predicted: bool) -> list[Block]:
    """Return a block for each start, if each has a title: in the row above, or as in `access start`."""
    starts = [at for at, heading in headings.items() if heading.role == "start"]
    if len(starts) > 1 and len({header[at] for at in starts}) == 1:
        titles = _titles_above(above, starts, len(header))
    elif starts:
        return []
    else:
        titles, headings = _titles_within(header, headings)
    if len(set(titles.values())) < 2:
        return []
    shared = {at: heading for at, heading in headings.items() if at not in titles}
    if any(heading.role in TIME_ROLES for heading in shared.values()):
        return []
    blocks = []
    for title in dict.fromkeys(titles.values()):
        own = {at: heading for at, heading in headings.items() if titles.get(at) == title}
        roles = {heading.role for heading in own.values()}
        own |= {at: heading for at, heading in shared.items() if heading.role not in roles}
        if columns := _columns(header, _of_side(own, predicted), needs_label=False):
            blocks.append(Block(columns, title))
    has_names = any(heading.role in ("case", *LABEL_ROLES) for heading in headings.values())
    if blocks and not has_names and min(titles):
        raise InputError(
            f"it has times for {quoted([title for _, title in blocks])}. Head the column before them "
            "`label` if those are cases, or `case` if they are labels."
        )
    # With both a case and a label, the titles would be something else, such as annotators.
    if any("case" in columns and not columns.keys().isdisjoint(LABEL_ROLES) for columns, _ in blocks):
        return []
    return blocks


def _titles_above(above: list[str], starts: list[int], width: int) -> dict[int, str]:
    """A title stands over the first of its columns, as a merged cell does, or over each."""
    firsts = [at for at, cell in enumerate(above[:width]) if cell and (not at or cell != above[at - 1])]
    titles: dict[int, str] = {}
    for first, after in zip(firsts, [*firsts[1:], width], strict=False):
        if sum(first <= start < after for start in starts) == 1:
            titles |= dict.fromkeys(range(first, after), above[first])
    return titles if titles.keys() >= set(starts) else {}


def _titles_within(header: list[str], known: _Headings) -> tuple[dict[int, str], _Headings]:
    titles: dict[int, str] = {}
    headings = dict(known)
    for position, cell in enumerate(header):
        text = cell[:100]
        for gap in re.finditer(r"[\s_:-]+", "" if position in known else text):
            before, after = text[: gap.start()], text[gap.end() :]
            for title, rest in ((before, after), (after, before)):
                heading = understand(rest)
                is_shorter = 0 < len(title) < len(titles.get(position, text))
                if is_shorter and heading and heading.role in TIME_ROLES and heading.rank < 100:
                    titles[position], headings[position] = title, heading
    return titles, headings
