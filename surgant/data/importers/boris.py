"""BORIS's aggregated and tabular events. An observation is a case, and a behavioural category a track."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from surgant import InputError
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.text import Row
from surgant.times import parse_time


def is_header(cells: Sequence[str]) -> bool:
    """Tell whether a row heads either kind of export."""
    names = {cell.casefold() for cell in cells}
    return "behavior" in names and (
        names >= {"start (s)", "stop (s)"} or ("time" in names and bool(names & {"status", "behavior type"}))
    )


def read(
    path: Path,
    source: str,
    above: Sequence[Row],
    header: Sequence[str],
    rows: Iterable[Row],
    findings: Findings,
) -> None:
    """Add the state events. Older exports describe the observation in the rows `above` the header."""
    preamble = {cells[0].casefold(): cells[1] for _, cells in above if len(cells) > 1}
    names = [cell.casefold() for cell in header]
    begun: dict[tuple[str, ...], Span] = {}
    media: dict[str, dict[str, None]] = defaultdict(dict)
    points = states = 0
    for number, cells in rows:
        row = defaultdict(str, preamble | dict(zip(names, cells, strict=False)))
        place = Place(source, f"row {number}")
        case = row["observation id"] or findings.videos.case_of_file(path) or path.stem
        media[case].update(dict.fromkeys(_media(row)))
        kind = (row["status"] or row["behavior type"]).upper()
        if kind == "POINT":
            points += 1
            continue
        states += 1
        with findings.reading(place, case):
            start = _time(row, "time" if "time" in names else "start (s)")
            span = Span(case, row["behavioral category"], start, start, row["behavior"], place)
            event = (case, row["subject"], row["behavior"])
            if "time" not in names:
                findings.add(span._replace(end=_time(row, "stop (s)")))
            elif kind == "START" and event not in begun:
                begun[event] = span
            elif kind == "STOP" and event in begun:
                findings.add(begun.pop(event)._replace(end=start))
            else:
                raise InputError(f"this {kind or 'event'} of {span.label!r} has no partner. {_PAIR}")
    for span in begun.values():
        with findings.reading(span.place, span.case):
            raise InputError(f"{span.label!r} starts and never stops. {_PAIR}")
    if not states:
        raise InputError(
            f"{source} has no state events. In BORIS, define the behaviours as state events, "
            "code them, and choose Observations > Export events > Aggregated events."
        )
    if points:
        findings.notes.append(f"{source}: {points} point events have no length and are left out.")
    for case, files in media.items():
        findings.videos.link(case, list(files))


_PAIR = "In BORIS, use Observations > Fix unpaired events and export again."


def _time(row: dict[str, str], column: str) -> float:
    """Return the time in the media, to which BORIS has added the observation's offset."""
    return round(_signed(row[column]) - _signed(row["time offset (s)"] or "0"), 6)


def _signed(text: str) -> float:
    return -parse_time(text[1:]) if text.startswith("-") else parse_time(text)


def _media(row: dict[str, str]) -> list[str]:
    """Return the files of the first player, which play one after another."""
    if playlist := re.match(r"player #1:([^|]*)", row["source"], re.IGNORECASE):
        return playlist[1].split(";")
    return [name for name in (row["media file"] or row["media file path"]).split(";") if name]
