"""Lengths of time in a question: `10 min`, `half an hour`, `twenty-five minutes`, `1h30`."""

import re

from surgant.inference.understanding.words import PAUSE, STOP, TIME, Words

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_UNITS = (*_SMALL.split(), "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_UNITS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
NUMBER_WORDS = frozenset([*_VALUES, "hundred", "half", "quarter", "quarters", "couple", "hour", "minute"])

_NUMBER = r"\d{0,6}\.?\d{1,6}"
_HOURS, _MINUTES, _SECONDS = "(?:hours?|h)", "(?:minutes?|m)", "(?:seconds?|s)"
# In order. Each leaves digits and a unit, for the later ones to add up.
_IDIOMS = {
    r"(?:a |one )?hundred (?:and )?(\d\d)": r"1\1",
    r"(?:a |one )?hundred": "100",
    r"(?:a |one )?half (?:of )?(?:an? )?hour(?!s)": "30 minutes",
    r"3 quarters of an hour": "45 minutes",
    r"(?:a |one )?quarter (?:of )?(?:an )?hour": "15 minutes",
    r"half a minute": "30 seconds",
    r"(?:a )?couple (?:of |more )?(?=hours|minutes)": "2 ",
    r"(?:an?|the next|(?<=within )the|(?<=inside )the) (hour|minute)(?= |$)": r"1 \1",
    r"another (hour|minute)(?= |$)": r"another 1 \1",
    r"(\d+) (?:and a half (hours|minutes)|(hours?|minutes?) and a half)": r"\1.5 \2\3",
    rf"({_NUMBER}) more (hours?|minutes?)": r"\1 \2 more",
    rf"({_HOURS} \d\d)(?= [{PAUSE}{STOP}]|$)": r"\1 minutes",
    rf"((?:in|within|inside|under|next) {_NUMBER})(?= [{PAUSE}{STOP}]| or less|$)": r"\1 minutes",
}
_LENGTH = re.compile(
    rf"(?<!\S)(?=\.?\d)(?:({_NUMBER}) {_HOURS}(?: and(?= \d))? )?(?:({_NUMBER}) {_MINUTES}(?: and(?= \d))? )?"
    rf"(?:({_NUMBER}) {_SECONDS} )?"
)


def find_durations(words: Words) -> tuple[Words, list[float]]:
    """Return the words, with `TIME` for each length of time and digits for other numbers, and the minutes."""
    text, found = " ".join(_with_digits(words)), []
    for pattern, plain in _IDIOMS.items():
        text = re.sub(rf"(?<!\S){pattern}", plain, text)

    def masked(match: re.Match[str]) -> str:
        if not match[0]:
            return ""
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        found.append(60 * hours + minutes + seconds / 60)
        return f"{TIME} "

    return tuple(_LENGTH.sub(masked, text + " ").split()), found


def _with_digits(words: Words) -> list[str]:
    result: list[str] = []
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        if word not in _VALUES or (
            word == "one" and before not in _TENS and after not in ("hour", "minute", "h", "more", "and")
        ):
            result.append(word)  # as in "this one"
        elif before in _TENS and 0 < _VALUES[word] < 10:
            result[-1] = str(_VALUES[before] + _VALUES[word])
        else:
            result.append(str(_VALUES[word]))
    return result
