"""Finding and reading the files of the public datasets."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Track, label_key
from surgant import InputError
from surgant.data.case import Case, WrittenQuestion
from surgant.data.case_names import ByCase
from surgant.data.checks import video_facts
from surgant.data.label_rate import Claim
from surgant.data.problems import some_of
from surgant.data.readers.options import ReadOptions
from surgant.data.table import read_tables
from surgant.data.text import Row, read_text
from surgant.data.timeline import Timeline
from surgant.times import MAX_CASE_SECONDS, format_time
from surgant.video import VIDEO_SUFFIXES
from surgant.video.folder import has_unknown_rate

logger = logging.getLogger(__name__)

VIDEO_SUFFIX = f"(?:{'|'.join(map(re.escape, VIDEO_SUFFIXES))})"
_SLACK = 5  # seconds by which two label files of one case may differ
_MAX_ROWS = 25 * MAX_CASE_SECONDS + 1  # a row for each frame


def nearby(folder: Path) -> list[Path]:
    """Return what a folder and its subfolders hold, without hidden files."""
    return sorted(path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern))


def numbered(paths: Iterable[Path], pattern: str, keep: Callable[[Path], bool] = bool) -> dict[int, Path]:
    """Return the paths whose names match, by the number in the pattern's group, in order."""
    found: dict[int, Path] = {}
    for path in paths:
        match = re.fullmatch(pattern, path.name, re.IGNORECASE)
        if match and keep(path) and (first := found.setdefault(int(match[1]), path)) != path:
            raise InputError(f"{first} and {path} both have the number {match[1]}. Move one of them away.")
    return dict(sorted(found.items()))


@dataclass(frozen=True)
class Columns:
    """Some columns of a label file, which know their place in it."""

    path: Path
    rows: Sequence[int]
    columns: dict[str, Sequence[str]]

    @classmethod
    def read(cls, path: Path, names: Sequence[str], *, needs_header: bool = True) -> "Columns":
        """Read the named columns. A file that may lack a header then has them in this order."""
        [table] = read_tables(path)
        if not (places := table.find_header(partial(_places, names))):
            if table.top and (needs_header or not table.top[0][1][0][:1].isdigit()):
                raise InputError(
                    f"{path} does not begin with the columns {', '.join(names)}, "
                    f"but with {some_of(repr(cell[:40]) for cell in table.top[0][1])}. Restore them."
                )
            places = list(range(len(names)))
        return cls.of(path, table.rows(), names, places)

    @classmethod
    def of(cls, path: Path, rows: Iterable[Row], names: Sequence[str], places: Sequence[int]) -> "Columns":
        """Keep the cells at these places of each row."""
        last = max(places)
        numbers: list[int] = []
        columns: list[list[str]] = [[] for _ in names]
        for row, cells in rows:
            if len(cells) <= last:
                raise InputError(f"{path}, row {row} is cut short. It needs {', '.join(names)}.")
            if len(numbers) == _MAX_ROWS:
                raise InputError(
                    f"{path} has more rows than a case of 12 hours, the limit. Split it by case."
                )
            numbers.append(row)
            for column, place in zip(columns, places, strict=True):
                column.append(cells[place])
        if not numbers:
            raise InputError(f"{path} holds no labels. Restore it, or remove it.")
        return cls(path, numbers, dict(zip(names, columns, strict=True)))

    def error(self, index: int, problem: str) -> InputError:
        """Return the error for a problem in one of the rows."""
        return InputError(f"{self.path}, row {self.rows[index]}: {problem}")

    def integers(self, name: str, lowest: int, highest: int) -> NDArray[np.int64]:
        """Return a column of whole numbers."""
        cells = self.columns[name]
        try:
            numbers = np.array(cells, float)
        except ValueError:
            numbers = np.array(
                [int(cell) if re.fullmatch(r"-?[0-9]{1,9}", cell) else np.nan for cell in cells]
            )
        is_valid = (lowest <= numbers) & (numbers <= highest) & (numbers == numbers.round())
        if not is_valid.all():
            index = int(is_valid.argmin())
            problem = f"{name} is {cells[index][:40]!r}. Give a whole number from {lowest} to {highest}."
            raise self.error(index, problem)
        return numbers.astype(np.int64)

    def ticks(self, name: str, rate: float) -> NDArray[np.int64]:
        """Return a column of times, counted `rate` to the second, each of which occurs once."""
        ticks = self.integers(name, 0, int(MAX_CASE_SECONDS * rate))
        order = ticks.argsort(kind="stable")
        if (repeats := order[1:][np.diff(ticks[order]) == 0]).size:
            raise self.error(repeats[0], f"{name} {ticks[repeats[0]]} has a row already. Keep one of them.")
        return ticks

    def label_ids(self, name: str, track: Track, first_id: int) -> NDArray[np.int64]:
        """Return a column of labels, given by name or by an id from `first_id`, as indices of the track."""
        cells = self.columns[name]
        ids = {str(first_id + index): index for index in range(len(track.names))}
        for cell in dict.fromkeys(cells):
            if label := track.find(cell):
                ids[cell] = track.names.index(label.name)
            elif cell not in ids:
                raise self.error(
                    cells.index(cell),
                    f"{cell[:40]!r} is not a {track.name}. Use an id from {first_id} to "
                    f"{first_id + len(track.names) - 1}, or one of: {', '.join(track.names)}.",
                )
        return np.array([ids[cell] for cell in cells])


def _places(names: Sequence[str], header: list[str]) -> list[int] | None:
    keys = [label_key(cell) for cell in header]
    wanted = [label_key(name) for name in names]
    return [keys.index(key) for key in wanted] if set(wanted) <= set(keys) else None


def refuse_short_instruments(path: Path, first: float, end: float, labels: Timeline) -> None:
    """Refuse a file that covers only part of the labelled time, as the rest would read as "no instrument"."""
    if any(segment.start < first - _SLACK or segment.end > end + _SLACK for segment in labels):
        raise InputError(
            f"{path} covers only {format_time(first)} to {format_time(end)} of a case labelled until "
            f"{format_time(labels.end)}. Restore the whole file, or remove it."
        )


def dataset_rate(options: ReadOptions, path: Path, own: float, count: float, case: Case) -> float:
    """Return the rate of a file's frames, which reach `count`: the dataset's `own`, or `--label-fps`."""
    duration = None
    if options.label_rate.fps:
        case = ByCase((about.name, about) for about in options.about).only(case.name) or case
        duration = case.labelled_end
        if case.parts and not has_unknown_rate(case.parts):
            with suppress(InputError):  # the check of the videos will tell
                duration = video_facts(case.parts).duration
    return options.label_rate.choose(str(path), own, Claim.DATASET, count, duration)


def written_questions(files: dict[int, Path]) -> tuple[WrittenQuestion, ...]:
    """Read files of `question|answer` lines, each about the frame at the second that is its key."""
    questions: list[WrittenQuestion] = []
    for second, path in files.items():
        if second > MAX_CASE_SECONDS:
            raise InputError(f"{path} is past the limit of 12 hours a case. Number frames by the second.")
        earlier = len(questions)
        for row, line in enumerate(read_text(path).splitlines(), 1):
            match [" ".join(cell.split()) for cell in line.split("|") if cell.strip()]:
                case [question, answer]:
                    questions.append(WrittenQuestion(float(second), question, answer))
                case [_, *_]:
                    raise InputError(f"{path}, row {row} is not `question|answer`. Correct it, or remove it.")
        if len(questions) == earlier:
            logger.info(f"{path} is empty, so its frame gets no written questions.")
    return tuple(questions)
