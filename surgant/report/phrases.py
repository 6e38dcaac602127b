"""The narrative's unit, the sentence, and the English that its parts are written in."""

from collections.abc import Iterable
from dataclasses import dataclass

from modeling_surgant.workflow import Usual


@dataclass(frozen=True)
class Sentence:
    """One statement about the time from `start` to `end`."""

    start: float
    end: float
    text: str
    track: str | None = None
    labels: tuple[str, ...] = ()  # those that the text names
    details: tuple[str, ...] = ()  # the procedure's own description, and the instruments seen
    marks: tuple[str, ...] = ()  # "return", "long", "short", "not seen", "uncertain" or "cannot tell"
    nested: bool = False  # of a finer track, within the last sentence that is not


def spoken(seconds: float) -> str:
    """Write a duration as precisely as a note would: `40 s`, `2 min 5 s`, `18 min`, `1 h 37 min`."""
    if seconds < 1:
        return "under 1 s"
    whole = round(seconds) if seconds < 600 else round(seconds / 60) * 60
    amounts = {"h": whole // 3600, "min": whole // 60 % 60, "s": whole % 60}
    return " ".join(f"{amount} {unit}" for unit, amount in amounts.items() if amount)


def spoken_range(low: float, high: float) -> str:
    """Write a range with each end true to a tenth: `20 to 45 s`, `35 s to 4 min`, `1.4 to 70 min`."""

    def written(end: float) -> tuple[str, str]:
        if end < 60 or high < 120:
            return f"{round(end, int(end < 5)):g}", "s"
        return f"{round(end / 60, int(end < 300)):g}", "min"

    (first, first_unit), (last, unit) = written(low), written(high)
    start = first if first_unit == unit else f"{first} {first_unit}"
    return f"{last} {unit}" if start == last else f"{start} to {last} {unit}"


def usual_range(usual: Usual) -> str:
    """Write the range that four training cases in five fall in, and how many cases it rests on."""
    return f"{spoken_range(usual.low, usual.high)} in {usual.cases} cases"


def listed(items: Iterable[str]) -> str:
    """Write `a`, `a and b`, or `a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def how_often(count: int) -> str:
    """Write `once`, `twice` or `3 times`."""
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def capitalised(text: str) -> str:
    """Start a sentence. A first word with capitals of its own, such as `pH`, stays as it is."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text
