"""Which column of a sheet holds what, from the words of its header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from surgant import InputError

TRACK_COLUMNS = ("phase", "step", "gesture")

# Where several columns fit a role, the earlier word wins.
_NAMES = {
    "case": (
        "case",
        "video",
        "operation",
        "surgery",
        "recording",
        "filename",
        "file",
        "procedure",
        "patient",
        "clip",
    ),
    "label": (
        "label",
        "annotation",
        "activity",
        "action",
        "stage",
        "event",
        "class",
        "category",
        "task",
        "tag",
        "description",
    ),
    "track": ("track", "tier", "layer"),
    "confidence": ("confidence",),
    **{track: (track,) for track in (*TRACK_COLUMNS, "instrument")},
}
_TIMES = {
    "start": ("start", "begin", "beginning", "started", "from", "onset", "starts"),
    "end": ("end", "stop", "finish", "ended", "to", "until", "offset", "ends", "out"),
    "duration": ("duration", "length"),
}
_UNITS = {
    "seconds": {"s", "ss", "sec", "secs", "second", "seconds"},
    "milliseconds": {"ms", "msec", "millisecond", "milliseconds"},
    "hours": {"h", "hh", "hour", "hours"},
    "minutes": {"mm", "min", "mins", "minute", "minutes"},
    "frames": {"frame", "frames"},
}
_NUMBERING = {"id", "number", "no", "nr"}
_NAME_FILLERS = {"name", "surgical", "of", *_NUMBERING}
_CLOCKS = {"time", "timestamp", "timecode"}
_TIME_FILLERS = {"t", "m", "ff", "fff", "in", "at", "of", "segment", *TRACK_COLUMNS, *_CLOCKS}
_LIKE_AN_END = re.compile(r"end(?!o)|stop|fin(?:e|ish.*)?$")
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?i:(?<=\w{3})(?=(?:time|frame|sec)\b)|(?<=case|ideo|hase|abel|step)(?=(?:name|id)\b))"
)


class Column(NamedTuple):
    """A column, and the unit of its plain numbers if it holds times."""

    position: int
    unit: str = "seconds"


def find_columns(header: Sequence[str]) -> dict[str, Column] | None:
    """Return the column of each role, or None if this row is not the header of a sheet of labels."""
    candidates: dict[str, list[tuple[float, Column]]] = {}
    words = [_words(cell) for cell in header]
    for position, cell_words in enumerate(words):
        if meaning := _time_role(cell_words) or _name_role(cell_words):
            role, rank, unit = meaning
            candidates.setdefault(role, []).append((rank, Column(position, unit)))
    labels = _label_roles(candidates)
    if "start" not in candidates or not labels:
        return None
    columns = {}
    for role in ("case", "start", "end", "duration", "track", "confidence", *labels):
        if ranked := sorted(candidates.get(role, [])):
            if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
                first, second = (header[column.position] for _, column in ranked[:2])
                raise InputError(f"both {first!r} and {second!r} could be the {role}. Rename one.")
            columns[role] = ranked[0][1]
    if not columns.keys() & {"end", "duration"}:
        for cell, cell_words in zip(header, words, strict=True):
            if any(_LIKE_AN_END.match(word) for word in cell_words):
                raise InputError(f"{cell!r} may hold the ends. Call it `end`, or something else entirely.")
    return columns


def _label_roles(candidates: dict[str, list[tuple[float, Column]]]) -> list[str]:
    """Choose `label` itself, else the columns that are named after tracks, else a synonym of `label`."""
    if any(rank < 1 for rank, _ in candidates.get("label", [])):
        return ["label"]
    if tracks := [role for role in TRACK_COLUMNS if role in candidates]:
        return tracks
    return next(([role] for role in ("label", "instrument") if role in candidates), [])


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", _WORD_BREAK.sub(" ", cell[:100]).casefold()))


def _time_role(words: set[str]) -> tuple[str, float, str] | None:
    unit = next((unit for unit, spellings in _UNITS.items() if words & spellings), "seconds")
    rest = words.difference(_TIME_FILLERS, *_UNITS.values())
    penalty = 10 * list(_UNITS).index(unit)
    if words == {"in"}:  # beside "out", as in video editors
        return "start", 100, unit
    if not rest and words & _CLOCKS and words.isdisjoint(TRACK_COLUMNS):
        return "start", 100 + penalty, unit
    for role, synonyms in _TIMES.items():
        if rest and rest <= set(synonyms):
            return role, min(map(synonyms.index, rest)) + penalty, unit
    return None


def _name_role(words: set[str]) -> tuple[str, float, str] | None:
    rest = {word.removesuffix("s") if word != "class" else word for word in words - _NAME_FILLERS}
    if len(rest) > 1:
        rest -= {"label"}  # as in "phase label"
    for role, synonyms in _NAMES.items():
        if rest and rest <= set(synonyms):
            return role, min(map(synonyms.index, rest)) + (0.5 if words & _NUMBERING else 0), "seconds"
    return None
