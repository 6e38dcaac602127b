"""A sheet's times, and the ways in which spreadsheets make them ambiguous."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath

from surgant import InputError
from surgant.data.checks import SLACK_SECONDS
from surgant.data.importers.findings import Findings, Place
from surgant.data.workbook import HoursAndMinutes
from surgant.times import TIMECODE, parse_number, parse_time
from surgant.video.parts import FRAME_SUFFIXES

_MAYBE_THOUSANDS = re.compile(r"[1-9]\d?([.,])\d{3}")
_DECIMAL_MARK = re.compile(r"[.,](?=\d+$)")
_WHOLE_MINUTES = re.compile(r"(\d\d?:\d\d):00")
_PICTURE_NUMBER = re.compile(r"(?<!\d)(\d{1,12})\D{0,20}$")
_UNIT_SECONDS = {"milliseconds": 0.001, "minutes": 60, "hours": 3600}
_RETYPE = "Type times as h:mm:ss, or format the column as text and type them again."


class TimeCells:
    """Reads the times of one sheet, and remembers how it writes numbers."""

    def __init__(self, findings: Findings, source: str, units: Mapping[str, str]) -> None:
        self._findings, self._source, self._units = findings, source, units
        self._doubtful: dict[str, tuple[Place, str]] = {}  # the first time like 1,234, and like 1.234
        self._decimal_marks: set[str] = set()  # with "" for a whole number
        self._counted: set[str] = set()  # the roles that have plain numbers, 0 aside
        self._clocked: set[str] = set()  # and those that have other times
        self._has_fractions = False
        self.unit = units["start"]

    def number(self, text: str, role: str, case: str, row: int) -> float:
        """Read one cell: in seconds, or as it stands if it may count frames."""
        unit = self._units[role]
        if text.isdecimal() and len(text) < 20:
            if number := float(text):
                self._decimal_marks.add("")
        else:
            if doubtful := _MAYBE_THOUSANDS.fullmatch(text):
                self._doubtful.setdefault(doubtful[1], (Place(self._source, row), text))
            elif mark := _DECIMAL_MARK.search(text):
                self._decimal_marks.add(mark[0])
            if (parsed := parse_number(text)) is not None:
                number = parsed
                self._has_fractions |= not number.is_integer()
            elif unit == "frames" and (picture := _picture_number(text)):
                number = float(picture)
            else:
                seconds = self._clock(text, unit, case)
                self._clocked.add(role)
                return seconds
        if number:
            self._counted.add(role)
        return round(number * _UNIT_SECONDS[unit], 6) if unit in _UNIT_SECONDS else number

    def frame_roles(self) -> list[str]:
        """After the last cell, return the roles whose headings and cells both say that they count frames."""
        roles = [role for role, unit in self._units.items() if unit == "frames"]
        if self._counted & self._clocked & set(roles):
            raise InputError(f"{self._source} has both frame numbers and times under `frame`. Use one kind.")
        unused = self._clocked | ({"duration"} - self._counted)
        return [role for role in roles if role not in unused] if self._counted else []

    def may_be_frames(self) -> bool:
        """After the last cell, tell whether the times are all whole numbers of no stated unit."""
        return bool(self._counted) and not (self._clocked or self._has_fractions or any(self._units.values()))

    def report_thousands(self) -> None:
        """After the last cell, report a mark that the other cells suggest is a thousands separator."""
        for mark, (place, text) in self._doubtful.items():
            other_marks = self._decimal_marks if mark == "," else self._decimal_marks & {","}
            if (other_marks or self.unit == "frames") and mark not in self._decimal_marks:
                self._findings.problems.add(
                    f"{place}: {text} could be {text.replace(mark, '')} or {text.replace(mark, '.')}. "
                    "Write all times with a decimal point and no thousands separator."
                )

    def _clock(self, text: str, unit: str, case: str) -> float:
        if unit == "hours" and text.count(":") == 1:
            return parse_time(f"{text}:00")
        self._refuse_minutes_as_hours(text, case)
        return parse_time(text, self._findings.timecode_rate(case) if TIMECODE.fullmatch(text) else None)

    def _refuse_minutes_as_hours(self, text: str, case: str) -> None:
        if isinstance(text, HoursAndMinutes):
            raise InputError(
                f"the spreadsheet holds {text} as hours and minutes, but minutes and seconds may be meant. "
                f"{_RETYPE}"
            )
        if (time := _WHOLE_MINUTES.fullmatch(text)) and (video := self._findings.videos.facts(case)):
            as_minutes, as_hours = parse_time(time[1]), parse_time(text)
            if as_minutes <= video.duration + SLACK_SECONDS and as_hours > 10 * video.duration:
                raise InputError(
                    f"{text} is far past the video's end, as if a spreadsheet had turned {time[1]} into "
                    f"hours. {_RETYPE}"
                )


def _picture_number(text: str) -> str | None:
    """Return the number in `frame_000125` or `op1/000125.png`."""
    name = PureWindowsPath(text)
    is_picture = name.suffix.casefold() in FRAME_SUFFIXES or text[:1].isalpha()
    return number[1] if is_picture and (number := _PICTURE_NUMBER.search(name.name)) else None
