"""PitVis's label files: the public release's rows, and the PitVQA authors' change points and instruments.

Where a row gives both an id and a name, the id counts: it is what the public release has.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, Track, label_key
from processing_surgant.questions import PAPER_OCCLUDED
from surgant.data.readers.files import Columns, refuse_short_instruments
from surgant.data.timeline import Timeline
from surgant.procedures import builtin

OUT_OF_PATIENT = "out of patient"
_STEP_TRACK, _INSTRUMENT_TRACK = (builtin("pitvis").tracks[name] for name in ("step", INSTRUMENT))
_INSTRUMENT_IDS = ("int_instrument1", "int_instrument2")
_INSTRUMENT_NAMES = ("str_instrument1", "str_instrument2")
_OUTSIDE = -1  # the id of a step or instrument before the start, after the end, or out of the patient


class Labels(NamedTuple):
    """What one operation's files say."""

    steps: Timeline
    instruments: Timeline | None = None
    out_of_view: Timeline = Timeline()
    occluded: Timeline = Timeline()  # shares its id with "none visible", so only the authors' names show it


def read_release(path: Path, number: int, notes: list[str]) -> Labels:
    """Read `annotations_NN.csv`, which has a row for each second."""
    table = _read(path, ("int_step", *_INSTRUMENT_IDS), number, notes)
    seconds = _seconds(table, notes)
    steps = _step_ids(table)
    instruments, outside = _instruments(table, seconds, also_outside=steps == _OUTSIDE)
    return Labels(_steps(seconds, steps), instruments, outside)


def read_change_points(path: Path, instruments: Path | None, number: int, notes: list[str]) -> Labels:
    """Read `steps_NN.csv` and, if there is one, `instruments_NN.csv`."""
    table = _read(path, ("int_step", "str_step"), number, notes)
    seconds, ids = table.ticks("int_time", 1), _step_ids(table)
    _note_contradictions(table, "str_step", ids, _STEP_TRACK, notes)
    if (late := np.flatnonzero(np.diff(seconds) < 0)).size:
        notes.append(f"{path}, row {table.rows[late[0]]} is out of order. The rows are sorted by time.")
    if label_key(table.columns["str_step"][int(seconds.argmin())]) == label_key("operation ended"):
        notes.append(f"{path} opens with `operation_ended`, which is taken as not yet started.")
    if ids[seconds.argmax()] != _OUTSIDE:
        raise table.error(int(seconds.argmax()), "the last step never ends. Add a row for `operation_ended`.")
    steps = _steps(seconds, ids)
    if instruments is None:
        return Labels(steps)
    table = _read(instruments, (*_INSTRUMENT_IDS, *_INSTRUMENT_NAMES), number, notes)
    for id_column, name_column in zip(_INSTRUMENT_IDS, _INSTRUMENT_NAMES, strict=True):
        _note_contradictions(table, name_column, _instrument_ids(table, id_column), _INSTRUMENT_TRACK, notes)
    seconds = _seconds(table, notes)
    refuse_short_instruments(instruments, seconds.min(), seconds.max() + 1, steps)
    names = np.array([table.columns[column] for column in _INSTRUMENT_NAMES])
    spellings = [name for name in np.unique(names) if label_key(name) == label_key(PAPER_OCCLUDED)]
    occluded = _timeline(seconds, np.isin(names, spellings).any(axis=0).reshape(-1, 1), [PAPER_OCCLUDED])
    return Labels(steps, *_instruments(table, seconds), occluded)


def _read(path: Path, columns: Sequence[str], number: int, notes: list[str]) -> Columns:
    table = Columns.read(path, ("int_video", "int_time", *columns))
    videos = table.integers("int_video", 0, 10**6)
    if (videos != number).all():
        raise table.error(0, f"these are the labels of video {videos[0]}. Rename the file, or correct them.")
    if (wrong := np.flatnonzero(videos != number)).size:
        place = f"{path}, row {table.rows[wrong[0]]}"
        notes.append(f"{place} names video {videos[wrong[0]]}. It is taken as video {number}, like the rest.")
    return table


def _seconds(table: Columns, notes: list[str]) -> NDArray[np.int64]:
    seconds = table.ticks("int_time", 1)
    if missing := np.ptp(seconds) + 1 - len(seconds):
        notes.append(f"{table.path} lacks {missing} of its seconds. Each row holds until the next.")
    return seconds


def _step_ids(table: Columns) -> NDArray[np.int64]:
    ids = table.integers("int_step", _OUTSIDE, len(_STEP_TRACK.names))
    if (ids == 0).any():
        raise table.error(int((ids == 0).argmax()), "there is no step 0. Steps count from 1, and -1 is none.")
    return ids


def _instrument_ids(table: Columns, column: str) -> NDArray[np.int64]:
    return table.integers(column, -2, len(_INSTRUMENT_TRACK.names))  # 0 is none visible, -2 no second one


def _steps(seconds: NDArray[np.int64], ids: NDArray[np.int64]) -> Timeline:
    return _timeline(seconds, _one_hot(ids, _STEP_TRACK), _STEP_TRACK.names)


def _instruments(
    table: Columns, seconds: NDArray[np.int64], also_outside: NDArray[np.bool_] | bool = False
) -> tuple[Timeline, Timeline]:
    first, second = (_instrument_ids(table, column) for column in _INSTRUMENT_IDS)
    present = _one_hot(first, _INSTRUMENT_TRACK) | _one_hot(second, _INSTRUMENT_TRACK)
    outside = ((first == _OUTSIDE) | also_outside)[:, None]
    return _timeline(seconds, present, _INSTRUMENT_TRACK.names), _timeline(seconds, outside, [OUT_OF_PATIENT])


def _one_hot(ids: NDArray[np.int64], track: Track) -> NDArray[np.bool_]:
    return ids[:, None] == np.arange(1, len(track.names) + 1)


def _timeline(seconds: NDArray[np.int64], present: NDArray[np.bool_], names: Sequence[str]) -> Timeline:
    order = seconds.argsort()
    return Timeline.from_presence(seconds[order], present[order], names, seconds.max() + 1.0)


def _note_contradictions(
    table: Columns, column: str, ids: NDArray[np.int64], track: Track, notes: list[str]
) -> None:
    rows = list(zip(table.columns[column], ids.tolist(), strict=True))
    for name, number in dict.fromkeys(rows):
        label = track.find(name)
        meant = track.names[number - 1] if number > 0 else None
        if (label and label.name) != meant:
            notes.append(
                f"{table.path}, row {table.rows[rows.index((name, number))]} has the name `{name}` but the "
                f"id {number}. The id counts: {meant or f'no {track.name}'}."
            )
