"""BORIS's aggregated and tabular events. An observation is a case, and a behavioural category a track."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from surgant import InputError
from surgant.data.importers.details import DetailedLabels, Details
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.table import Table
from surgant.times import parse_time


def is_header(cells: Sequence[str]) -> bool:
    """Tell whether a row heads either kind of export."""
    names = {cell.casefold() for cell in cells}
    return "behavior" in names and (
        names >= {"start (s)", "stop (s)"} or ("time" in names and bool(names & {"status", "behavior type"}))
    )


def read(table: Table, findings: Findings) -> None:
    """Add the state events. Older exports describe the observation in the rows above the header."""
    path, source, header = table.path, table.source, table.header
    preamble = {cells[0].casefold(): cells[1] for _, cells in table.above if len(cells) > 1}
    names = [cell.casefold() for cell in header]
    begun: dict[tuple[str, ...], list[tuple[Span, Details]]] = defaultdict(list)
    events: list[tuple[Span, Details]] = []
    media: dict[str, dict[str, None]] = defaultdict(dict)
    points = states = 0
    for number, cells in table.rows():
        row = defaultdict(str, preamble | dict(zip(names, cells, strict=False)))
        place = Place(source, number)
        case = row["observation id"] or findings.videos.case_of_file(path) or path.stem
        media[case].update(dict.fromkeys(_media(row)))
        kind = (row["status"] or row["behavior type"]).upper()
        if kind == "POINT":
            points += 1
            continue
        states += 1
        with findings.reading(place, case):
            start = _time(row, "time" if "time" in names else "start (s)")
            span = Span(
                case, row["behavioral category"], start, start, row["behavior"], place, subject=row["subject"]
            )
            modifiers, running = _modifiers(row), begun[case, row["subject"], row["behavior"]]
            # One behaviour may hand over to itself with other modifiers, and start before it stops.
            partner = next((event for event in running if modifiers in (event[1], {})), None)
            if "time" not in names:
                events.append((span._replace(end=_time(row, "stop (s)")), modifiers))
            elif kind == "START" and not partner:
                running.append((span, modifiers))
            elif kind == "STOP" and running:
                running.remove(partner := partner or running[0])
                events.append((partner[0]._replace(end=start), partner[1]))
            else:
                raise InputError(f"this {kind or 'event'} of {span.label!r} has no partner. {_PAIR}")
    for span, _ in chain(*begun.values()):
        with findings.reading(span.place, span.case):
            raise InputError(f"{span.label!r} starts and never stops. {_PAIR}")
    detailed = DetailedLabels(
        ((span.label, each) for span, each in events), source, "modifier", findings.notes
    )
    findings.add(
        [
            span._replace(track=track, label=label)
            for span, modifiers in events
            for track, label in detailed.labels(span.track, span.label, modifiers)
        ]
    )
    if not states:
        raise InputError(
            f"{source} has no state events. In BORIS, define the behaviours as state events, "
            "code them, and choose Observations > Export events > Aggregated events."
        )
    if points:
        findings.notes.append(f"{source}: {points} point events have no length and are left out.")
    for case, files in media.items():
        findings.videos.link(case, list(files))


_NO_MODIFIER = ("", "None", "NA")
_PAIR = "In BORIS, use Observations > Fix unpaired events and export again."


def _modifiers(row: dict[str, str]) -> Details:
    """Return the modifiers, which have a column each or, in older exports, share one."""
    values = [value for name, cell in row.items() if name.startswith("modifier") for value in cell.split("|")]
    return {
        f"#{place}": value.strip()
        for place, value in enumerate(values, 1)
        if value.strip() not in _NO_MODIFIER
    }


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
