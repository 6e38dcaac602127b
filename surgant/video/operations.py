"""Which files of one folder show the same operation, going by their names."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from natsort import natsorted

from surgant import InputError
from surgant.times import MAX_CASE_SECONDS

CAMERA = re.compile(r"(?<![a-z])(?:ch|channel|cam|camera|capture|view)[ _-]?(\d+|[a-z](?![a-z]))")
CASE_WORDS = frozenset(
    {"case", "patient", "pat", "op", "operation", "surgery", "procedure", "subject", "trial", "study"}
)
COLLECTIONS = frozenset(
    {"video", "videos", "frames", "images", "recordings", "cases", "operations", "surgeries"}
)

_RECORDER_WORDS = frozenset(
    {"", "video", "vid", "v", "rec", "record", "recording", "movie", "mov", "mvi", "img", "dsc", "mah"}
    | {"clip", "file", "out", "output", "title", "track", "stream", "sequence"}
)
_PART = re.compile(r"(?<![a-z])(?:part|segment|seg|chunk)[\W_]*\d+|\(\d+\)|\d+[\W_]*of[\W_]*\d+", re.I)
_CASE_IN_BRACKETS = re.compile(rf"^({'|'.join(CASE_WORDS)}) ?\((\d+)\)")  # as Windows renames many files
_SIDE = re.compile(r"(?<![a-z])(?:left|right)(?![a-z])")
_YEAR = r"(?:19|20)\d\d"
_DATES = (
    re.compile(rf"(?<!\d)(?P<year>{_YEAR})[-_. ]?(?P<month>\d\d)[-_. ]?(?P<day>\d\d)"),
    re.compile(rf"(?<!\d)(?P<day>\d\d?)[-_.](?P<month>\d\d?)[-_.](?P<year>{_YEAR})"),
    re.compile(rf"(?<!\d)(?P<month>\d\d?)[-_.](?P<day>\d\d?)[-_.](?P<year>{_YEAR})"),
)
_TIME = re.compile(r"(?<!\d)(?!000|\d{4}\D)([01]\d|2[0-3])[-_.:h]?([0-5]\d)[-_.:m]?([0-5]\d)(?!\d)")
_TIME_AFTER_DATE = re.compile(r"^\D{0,4}([01]\d|2[0-3])[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?(?!\d)")
_GOPRO = re.compile(r"^g[hx](\d\d)(\d{4})$")  # the part comes before the recording
_DAY = 86_400
_UNKNOWN_LENGTH = 3600  # seconds, of a file that does not say
_LONGEST_PAUSE = 120  # seconds between two parts; the next operation takes longer to begin


def by_operation(files: Iterable[Path], of_cases: bool = False) -> list[list[Path]]:
    """Group a folder's videos. In a folder `of_cases`, `video01` and `video02` are two operations."""
    alike: dict[tuple[str, ...], list[tuple[int, Path]]] = defaultdict(list)
    for path in files:
        started, name = _without_moment(_GOPRO.sub(r"gopro \2 part \1", path.stem.casefold()))
        alike[_identity(name, path, of_cases)].append((started, path))
    groups: list[list[Path]] = []
    for timed in alike.values():
        previous = None
        for started, path in natsorted(timed):
            if previous is None or not _follows(previous, started, groups[-1][-1], path):
                groups.append([])
            groups[-1].append(path)
            previous = started
    return natsorted(groups, key=lambda group: group[0].name)


def operation_name(parts: Sequence[Path]) -> str:
    """Return `op1` for `op1_part_001` and `op1_part_002`, and a single file's own name."""
    stem = parts[0].stem
    if len(parts) == 1:
        return stem
    name = _PART.sub("", stem)
    if name == stem:
        name = re.sub(r"(?<=\d)[ _-]\d{1,3}$", "", stem)
    return name.strip(" _-.") or parts[0].absolute().parent.name


def _follows(previous: int, started: int, earlier: Path, later: Path) -> bool:
    """Tell whether a file carries on from another. A name may hold the time of its file's start or end."""
    apart = started - previous
    if not 0 < apart <= MAX_CASE_SECONDS + _LONGEST_PAUSE:
        return not apart
    lengths = [_stated_length(path) for path in (earlier, later)]
    # Without a date, six digits may be an examination's number. As times, the files would then overlap.
    is_bare = started < _DAY and not any(CAMERA.search(path.stem.casefold()) for path in (earlier, later))
    if is_bare and apart < min(lengths) - _LONGEST_PAUSE:
        return False
    return apart - _LONGEST_PAUSE <= max(length or _UNKNOWN_LENGTH for length in lengths)


def _stated_length(path: Path) -> float:
    from surgant.video.container import input_of, open_file  # which depends on this module

    with suppress(InputError), open_file(path) as stream:
        if microseconds := input_of(stream).duration:
            return microseconds / 1e6
    return 0


def _without_moment(stem: str) -> tuple[int, str]:
    """Return the date and time of day in a name, as seconds, and the rest of the name."""
    for date in filter(None, (pattern.search(stem) for pattern in _DATES)):
        with suppress(ValueError):
            day = datetime.date(**{unit: int(number) for unit, number in date.groupdict().items()})
            seconds, rest = _without_time(stem[date.end() :], _TIME_AFTER_DATE)
            return _DAY * day.toordinal() + seconds, f"{stem[: date.start()]} {rest}"
    is_case_number = CASE_WORDS.intersection(re.findall(r"([a-z]+)[\W_]*\d{6}", stem))
    return (0, stem) if is_case_number else _without_time(stem, _TIME)


def _without_time(text: str, pattern: re.Pattern[str]) -> tuple[int, str]:
    if not (time := pattern.search(text)):
        return 0, text
    hours, minutes, seconds = map(int, time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds, f"{text[: time.start()]} {text[time.end() :]}"


def _identity(name: str, path: Path, of_cases: bool) -> tuple[str, ...]:
    """Return the words and numbers of a name, but for those that tell its camera and its part."""
    folder = path.absolute().parent.name.casefold()
    name = _CASE_IN_BRACKETS.sub(r"\1 \2", name)
    name, markers = _PART.subn(" ", _SIDE.sub(" ", CAMERA.sub(" ", name)))
    tokens = re.findall(r"\d+|[^\W\d_]+", name)
    is_numbered_case = (of_cases or folder in COLLECTIONS) and re.fullmatch(
        r"(?:video|vid)?[\W_]*\d+", path.stem.casefold()
    )
    counters = [
        at
        for at, (before, token) in enumerate(zip(["", *tokens], tokens, strict=False))
        if token.isdecimal() and _counts_parts(before, token, folder)
    ]
    if counters and not markers and not is_numbered_case:
        del tokens[counters[-1]]
    return tuple(token.lstrip("0") for token in tokens)


def _counts_parts(before: str, number: str, folder: str) -> bool:
    if before in CASE_WORDS or re.fullmatch(_YEAR, before):
        return False
    if number.startswith("0") and len(number) >= 4:  # as cameras number their files
        return True
    # A long number is a patient's or an examination's.
    return len(number) <= 4 and (before in _RECORDER_WORDS or before.isdecimal() or before == folder)
