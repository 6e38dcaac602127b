"""A sheet's times in seconds, and the ways in which spreadsheets make them ambiguous."""

import re

from surgant import InputError
from surgant.data.checks import SLACK_SECONDS
from surgant.data.importers.findings import Findings, Place
from surgant.data.workbook import HoursAndMinutes
from surgant.times import TIMECODE, parse_time

PLAIN_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d?([.,])\d{3}")
_DECIMAL_MARK = re.compile(r"[.,](?=\d+$)")
_WHOLE_MINUTES = re.compile(r"(\d\d?:\d\d):00")
_UNIT_SECONDS = {"milliseconds": 0.001, "minutes": 60, "hours": 3600}
_RETYPE = "Type times as h:mm:ss, or format the column as text and type them again."


class TimeCells:
    """Reads the times of one sheet, and remembers how it writes numbers."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._doubtful: dict[str, tuple[Place, str]] = {}  # the first time like 1,234, and like 1.234
        self._decimal_marks: set[str] = set()  # with "" for a whole number

    def seconds(self, text: str, unit: str, case: str, place: Place) -> float:
        """Read one cell. A plain number is in the `unit` that the header gives."""
        if unit == "hours" and text.count(":") == 1:
            return parse_time(f"{text}:00")
        self._refuse_minutes_as_hours(text, case)
        if doubtful := _MAYBE_THOUSANDS.fullmatch(text):
            self._doubtful.setdefault(doubtful[1], (place, text))
        elif mark := _DECIMAL_MARK.search(text):
            self._decimal_marks.add(mark[0])
        elif text.isdecimal() and text != "0":
            self._decimal_marks.add("")
        if unit == "seconds" or not PLAIN_NUMBER.fullmatch(text):
            return parse_time(text, self._findings.frame_rate(case) if TIMECODE.fullmatch(text) else None)
        number = float(text.replace(",", "."))
        if unit != "frames":
            return round(number * _UNIT_SECONDS[unit], 6)
        if not self._findings.label_fps:
            raise InputError("it counts frames, at a rate that the sheet does not give. Give --label-fps.")
        return number / self._findings.label_fps

    def report_thousands(self) -> None:
        """After the last cell, report a mark that the other cells suggest is a thousands separator."""
        for mark, (place, text) in self._doubtful.items():
            other_marks = self._decimal_marks if mark == "," else self._decimal_marks & {","}
            if other_marks and mark not in self._decimal_marks:
                self._findings.problems.add(
                    f"{place}: {text} could be {text.replace(mark, '')} or {text.replace(mark, '.')}. "
                    "Write all times with a decimal point and no thousands separator."
                )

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
