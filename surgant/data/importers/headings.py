"""What one heading of a table means, going by its words."""

import re
from functools import lru_cache
from typing import NamedTuple

from processing_surgant.procedure import INSTRUMENT

TRACK_COLUMNS = ("phase", "step", "gesture")
LABEL_ROLES = ("label", *TRACK_COLUMNS, INSTRUMENT)
TIME_ROLES = ("start", "end", "duration")
PREDICTED, TRUE = "predicted", "true"

# Where several columns fit a role, the earlier word wins.
FILE_WORDS = ("video", "vid", "recording", "filename", "file", "clip")
_NAMES = {
    "case": (
        *("case", "video", "vid", "operation", "surgery", "recording", "filename", "file"),
        *("procedure", "patient", "clip", "op"),
    ),
    "label": (
        *("label", "annotation", "activity", "action", "stage", "event", "class", "category", "task"),
        *("tag", "behavior", "behaviour", "workflow", "description"),
    ),
    "track": ("track", "tier", "layer"),
    "confidence": ("confidence",),
    INSTRUMENT: (INSTRUMENT, "tool"),
    **{track: (track,) for track in TRACK_COLUMNS},
}
_TIMES = {
    "start": ("start", "begin", "beginning", "started", "from", "onset", "starts", "first"),
    "end": ("end", "stop", "finish", "ended", "to", "until", "offset", "ends", "out", "last"),
    "duration": ("duration", "length"),
}
UNITS = {
    "seconds": {"s", "ss", "sec", "secs", "second", "seconds"},
    "milliseconds": {"ms", "msec", "millis", "millisecond", "milliseconds"},
    "hours": {"h", "hh", "hour", "hours"},
    "minutes": {"mm", "min", "mins", "minute", "minutes"},
    "frames": {"frame", "frames"},
}
SIDES = {
    PREDICTED: {"pred", "preds", "predict", "predicted", "prediction", "predictions", "hat"},
    TRUE: {"gt", "truth", "groundtruth"},
}
# These say whose label it is only beside a word for one: a column `model` may hold a model's name.
_QUALIFIERS = {
    PREDICTED: {"model", "output", "estimated", "inferred", "recognised", "recognized", "detected", "ai"},
    TRUE: {"true", "actual", "target", "reference", "ref", "manual", "annotated", "real", "correct"},
}
_NUMBERING = {"id", "number", "num", "no", "nr", "index", "idx"}
_NAME_FILLERS = {"name", "surgical", "of", "path", "current", *_NUMBERING}
_CLOCKS = {"time", "timestamp", "timecode", "stamp", "pts"}
_TIME_FILLERS = {"t", "m", "ff", "fff", "in", "at", "of", "segment", *TRACK_COLUMNS, *_CLOCKS, *_NUMBERING}
_PICTURES = {"frame", "image", "img", "picture"}
_SHIFTS = {"offset", "shift", "delay", "sync"}
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?i:(?<=\w{3})(?=(?:time|frame|sec|name|part)\b)"
    r"|(?<=case|ideo|hase|abel|step|rame)(?=(?:id|idx|index|no|nr|num|number|rate)\b))"
)


class Heading(NamedTuple):
    """A column's role. Of several with one role, the lowest rank is read."""

    role: str
    rank: float = 0
    unit: str = ""  # of a time, if the heading names one
    side: str = ""  # PREDICTED or TRUE, if the heading says
    is_hint: bool = False  # whether that may be chance, as in `reference video` or `target class`


def words_of(cell: str) -> set[str]:
    """Return the words of `StartTime`, `start_time` or `Start time (s)`."""
    return set(re.findall(r"[^\W\d_]+", _WORD_BREAK.sub(" ", cell[:100]).casefold()))


@lru_cache(maxsize=4096)
def understand(cell: str) -> Heading | None:
    """Return what a heading means, or None for a column of something else."""
    words = words_of(cell)
    if heading := _plain(words):
        return heading
    for side, names in SIDES.items():
        rest = words - names - _QUALIFIERS[side] - {"y", "ground"}
        if words & names or (words & _QUALIFIERS[side] and (rest - _NAME_FILLERS or "y" in words)):
            heading = _plain(rest if rest - _NAME_FILLERS else rest | {"label"})
            if not heading:
                return None
            is_answer = heading.role in ("label", *TRACK_COLUMNS, "start", "end") and heading.rank < 200
            is_plain = (side == PREDICTED and is_answer) or not words.isdisjoint({*names, "true"})
            return heading._replace(side=side, is_hint=not is_plain)
    return None


def _plain(words: set[str]) -> Heading | None:
    return _clock_role(words) or _time_role(words) or _name_role(words) or _moment_role(words)


def _clock_role(words: set[str]) -> Heading | None:
    """Know the columns that change what the times mean."""
    if words - {"video", "label"} in ({"fps"}, {"frame", "rate"}, {"frames", "per", "second"}):
        return Heading("fps")
    rest = words.difference(_NAME_FILLERS, FILE_WORDS)
    for role in ("start", "end"):
        if "part" in rest and len(rest) == 2 and rest - {"part"} <= set(_TIMES[role]):
            return Heading(f"{role}_part")
    if rest in ({"part"}, {"chunk"}):
        return Heading("part")
    shifted = words.difference(_SHIFTS, _CLOCKS, *UNITS.values())
    # On its own, `offset` is the end that goes with an onset.
    if (
        words & _SHIFTS
        and shifted <= {*FILE_WORDS, "case", "start"}
        and (shifted or "sync" in words or words >= {"time", "shift"})
    ):
        return Heading("shift")
    return Heading("unit") if words - {"time"} in ({"unit"}, {"units"}) else None


def _unit(words: set[str]) -> tuple[str, float]:
    """Return a time's unit, and how much less it is liked than seconds."""
    for place, (unit, spellings) in enumerate(UNITS.items()):
        if words & spellings:
            return unit, 20 * place
    return "", 0.5


def _time_role(words: set[str]) -> Heading | None:
    unit, penalty = _unit(words)
    rest = words.difference(_TIME_FILLERS, *UNITS.values())
    if words == {"in"} or (not rest and words >= {"in", "time"} and not unit):  # beside "out"
        return Heading("start", 100, unit)
    if words & {"first", "last"} and unit != "frames":
        return None
    for role, synonyms in _TIMES.items():
        if rest and rest <= set(synonyms):
            return Heading(role, min(map(synonyms.index, rest)) + penalty, unit)
    return None


def _moment_role(words: set[str]) -> Heading | None:
    """Know a column such as `time`, `seconds` or `frame`, which serves as the start if no other does."""
    unit, penalty = _unit(words)
    if words & _PICTURES and words <= _PICTURES | _NAME_FILLERS | {"file", "filename"}:
        return Heading("start", 400 + ("frame" not in words) + len(words) / 10, "frames")
    rest = words.difference(_TIME_FILLERS, {"elapsed", "video"}, *UNITS.values())
    if rest or not words.isdisjoint(TRACK_COLUMNS):
        return None
    if words & _CLOCKS:
        return Heading("start", 200 + penalty, unit)
    return Heading("start", 350 + penalty, unit) if "t" in words or (unit and words != {"h"}) else None


def _name_role(words: set[str]) -> Heading | None:
    rest = {word.removesuffix("s") if word != "class" else word for word in words - _NAME_FILLERS}
    if len(rest) > 1:
        rest -= {"label", "class"} if rest != {"label", "class"} else {"class"}  # as in "phase label"
    if len(rest) > 1 and rest & set(TRACK_COLUMNS):
        rest -= {"op", "operation", "operative", "surgery", "workflow"}
    for role, synonyms in _NAMES.items():
        if rest and rest <= set(synonyms):
            return Heading(role, min(map(synonyms.index, rest)) + (0.5 if words & _NUMBERING else 0))
    return None
