"""Times as people write them, to seconds and back."""

import re
from decimal import Decimal

from processing_surgant.errors import InputError

MAX_CASE_SECONDS = 12 * 60 * 60
CAMERA_RATES = (24, 25, 30, 50, 60)

_NUMBER = r"(?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})"
_SECONDS = re.compile(rf"{_NUMBER}(?:e[-+]?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d{1,9}):(?=[0-5]?\d:))?(\d{1,9}):([0-5]\d(?:\.\d{0,30})?)")
_WITH_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?h ?)?(?:({_NUMBER}) ?m(?:ins?)? ?)?(?:({_NUMBER}) ?s(?:ecs?|econds?)?)?"
)
# 1,234.5 and 1.234,5 and 1 234 can each be read in one way only, unlike 1,234.
_THOUSANDS = re.compile(r"\d\d?(?:([,.])\d{3}(?!\1)[,.]\d+| \d{3}(?:[,.]\d+)?)")
TIMECODE = re.compile(r"(\d{1,9}:[0-5]\d:[0-5]\d)[:;](\d{1,3})")


def parse_time(text: str, frame_rate: float | None = None) -> float:
    """Read `90.5`, `90,5`, `1:30`, `0:01:30.5`, `1m30s` or, given a rate, the timecode `00:01:30:12`."""
    text = " ".join(text.split())
    spelling = text.casefold().removeprefix("0 days ")  # as pandas writes a length of time
    if (number := parse_number(spelling)) is not None:
        return within_limit(number, text)
    spelling = spelling.replace(",", ".")
    if timecode := TIMECODE.fullmatch(spelling):
        return parse_time(timecode[1]) + _frames_as_seconds(int(timecode[2]), frame_rate, text)
    if spelling and (match := _CLOCK.fullmatch(spelling) or _WITH_UNITS.fullmatch(spelling)):
        # Decimal arithmetic, so that 1:30.1 and 90.1 are the same float.
        hours, minutes, seconds = (Decimal(part or 0) for part in match.groups())
        return within_limit(float(3600 * hours + 60 * minutes + seconds), text)
    raise InputError(
        f"{text[:40]!r} is not a time. Write the time since the video's start as seconds, mm:ss or hh:mm:ss."
    )


def parse_number(text: str) -> float | None:
    """Read `90.5`, `90,5`, `9.05e1` or `1 234`, in any unit, or return None."""
    spelling = " ".join(text.casefold().split())
    if grouped := _THOUSANDS.fullmatch(spelling):
        spelling = spelling.replace(grouped[1] or " ", "")
    spelling = spelling.replace(",", ".")
    return float(spelling) if _SECONDS.fullmatch(spelling) else None


def within_limit(seconds: float, written: str) -> float:
    """Return `seconds`, refusing a time that no case can have."""
    if 0 <= seconds <= MAX_CASE_SECONDS:
        return seconds
    if seconds < 0:
        raise InputError(f"{written} lies before the video's start. Correct it.")
    remedy = "Check its unit, and count from the video's start."
    if match := re.fullmatch(r"(\d+:\d\d):00", written):
        remedy = f"If a spreadsheet turned {match[1]} into hours, format the column as text and retype it."
    raise InputError(f"{written} is past the limit of {MAX_CASE_SECONDS // 3600} hours a case. {remedy}")


def _frames_as_seconds(frames: int, frame_rate: float | None, written: str) -> float:
    if not frames:
        return 0.0
    if frame_rate is None:
        raise InputError(f"{written} counts frames at an unknown rate. Give --label-fps, or write hh:mm:ss.")
    if frames >= frame_rate:
        raise InputError(f"{written} cannot occur at {frame_rate:g} frames a second. Check --label-fps.")
    return frames / frame_rate


def format_time(seconds: float) -> str:
    """Return `m:ss`, or `h:mm:ss` from an hour on. Like a player's clock, it drops the fraction."""
    minutes, second = divmod(int(seconds + 1e-6), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
