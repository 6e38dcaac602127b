"""Cholec80: `phase_annotations/`, `tool_annotations/` and `videos/` or `frames/`, or their files together."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, Track
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.importers.columns import Column, find_blocks, what_lacks
from surgant.data.importers.headings import LABEL_ROLES, PREDICTED, understand
from surgant.data.importers.rival_columns import unrivalled
from surgant.data.problems import some_of
from surgant.data.readers.files import (
    VIDEO_SUFFIX,
    Columns,
    dataset_rate,
    nearby,
    numbered,
    refuse_short_instruments,
)
from surgant.data.readers.options import ReadOptions
from surgant.data.table import Table, read_tables
from surgant.data.timeline import Timeline
from surgant.procedures import builtin
from surgant.video.folder import timed_frames
from surgant.video.operations import COLLECTIONS
from surgant.video.parts import frame_files

_PHASE_FILE = r"video([0-9]+)-phase\.txt"
_MOST_FRAMES = 60  # a second, for the limit on a case's length before the rate is known
FRAME_RATE = 25  # of the frame numbers in label files, whatever rate the video has been saved at
_SPLIT = Split(
    train=tuple(f"video{number:02}" for number in range(1, 41)),
    test=tuple(f"video{number:02}" for number in range(41, 81)),
)


class _Clock(NamedTuple):
    """Frame number n is at (n - first) / rate seconds."""

    rate: float
    first: int


def recognises(data: Path) -> bool:
    """Return whether this is a phase file, or a folder with this layout."""
    return any(map(_may_be_cholec80, _phase_files(data).values()))


def read(data: Path, options: ReadOptions) -> Corpus:
    """Read every case that has a phase file."""
    folder, paths = (data, nearby(data)) if data.is_dir() else _beside(data)
    procedure = builtin("cholec80")
    phases, tools = _phase_files(data), numbered(paths, r"video([0-9]+)-tool\.txt")
    notes: list[str] = []
    videos = _videos(folder, paths, options.frames_fps, notes)
    notes += [
        f"{path} has no phase file, and is left out."
        for number, path in (tools | videos).items()
        if number not in phases
    ]
    cases = {}
    for number, path in phases.items():
        case = Case(f"video{number:02}", {}, (videos[number],) if number in videos else ())
        timeline, clock = _phases(path, procedure.tracks["phase"], case, options, notes)
        tracks = {"phase": timeline}
        if number in tools:
            tracks[INSTRUMENT] = _instruments(
                tools[number], procedure.tracks[INSTRUMENT], timeline, clock, notes
            )
        cases[case.name] = replace(case, tracks=tracks, label_fps=clock.rate)
    return Corpus(procedure, cases, _SPLIT, notes)


def _beside(phase_file: Path) -> tuple[Path, list[Path]]:
    """Return the dataset's folder, and what it holds of this file's case in the usual places."""
    folder = phase_file.parent
    if folder.absolute().name == "phase_annotations":
        folder = folder.absolute().parent
    name = phase_file.name.casefold().partition("-")[0]
    return folder, [
        path
        for path in nearby(folder)
        if re.split(r"[-.]", path.name.casefold())[0] == name
        and (path.parent == folder or path.parent.name.casefold() in {"tool_annotations", *COLLECTIONS})
    ]


def _phase_files(data: Path) -> dict[int, Path]:
    # Not from any subfolder: a recogniser's predictions have the same names, and must not pass for labels.
    paths = [path for path in nearby(data) if path.parent in (data, data / "phase_annotations")]
    return numbered([data] if data.is_file() else paths, _PHASE_FILE)


def _may_be_cholec80(path: Path) -> bool:
    """Other operations' labels, and tables of times, borrow the name. They are read as a user's own."""
    try:
        [table] = read_tables(path)
        sides = {heading.side for _, cells in table.top[:5] for heading in map(understand, cells) if heading}
        columns = _phase_columns(table, predicted=PREDICTED in sides)
    except InputError:
        return True  # reading it will say what is wrong
    if columns["start"].unit != "frames" or columns.keys() & {"end", "duration"}:
        return False
    position, phases = columns["label"].position, builtin("cholec80").tracks["phase"]
    labels = {cells[position] for _, row in table.top if position < len(cells := table.cells(row))}
    return not labels or any(re.fullmatch(r"[0-6]", label) or phases.find(label) for label in labels)


def _videos(folder: Path, paths: list[Path], frames_fps: float | None, notes: list[str]) -> dict[int, Path]:
    """Return each case's video or else its folder of frames."""
    videos = numbered(paths, rf"video([0-9]+){VIDEO_SUFFIX}")
    pictured = [
        path
        for path in paths
        if (name := re.fullmatch(r"video([0-9]+)", path.name, re.IGNORECASE))
        and int(name[1]) not in videos
        and path.is_dir()
        and frame_files(path)
    ]
    usual = [path for path in pictured if path.parent == folder or path.parent.name.casefold() in COLLECTIONS]
    frames = numbered(usual, r"video([0-9]+)")
    if others := {str(path.parent) for path in pictured if path not in usual}:  # which may be masks
        notes.append(f"The pictures in {some_of(sorted(others))} are not used. Frames belong in `frames/`.")
    return {number: timed_frames(path, frames_fps) for number, path in frames.items()} | videos


def _phase_columns(table: Table, predicted: bool) -> dict[str, Column]:
    if blocks := find_blocks(table, predicted):
        columns = dict(blocks[0].columns)
        if role := next((role for role in ("phase", *LABEL_ROLES) if role in columns), None):
            return {"label": columns.pop(role), **columns}
    elif not table.top or table.top[0][1][0][:1].isdigit():
        return {"start": Column(0, "frames"), "label": Column(1)}
    raise InputError(f"{table.path}: {what_lacks(table, predicted)}. Restore the columns Frame and Phase.")


def _phases(
    path: Path, track: Track, case: Case, options: ReadOptions, notes: list[str]
) -> tuple[Timeline, _Clock]:
    [table] = read_tables(path)
    found = _phase_columns(table, predicted := bool(options.about))
    if found["start"].unit != "frames":
        raise InputError(
            f"{path} has times, where the files beside it have a column Frame. Write them alike."
        )
    rows = unrivalled(table, table.rows(), found, predicted) if table.top else table.rows()
    columns = Columns.of(
        path, rows, ("Frame", "Phase"), [found[role].position for role in ("start", "label")]
    )
    order, frames, stride = _row_frames(columns, notes)
    first = int(frames[0] == 1)
    if stride == FRAME_RATE and not options.about:  # a row a second, as the dataset's own tool files have
        rate = options.label_rate.keep(str(path), FRAME_RATE)
    else:
        rate = dataset_rate(options, path, FRAME_RATE, frames[-1] + stride - first, case)
    if options.about and stride > 1 and rate / stride == options.label_rate.fps:
        options.label_rate.take()  # it is the rate of these rows, and so is not left for the true labels
    ids = columns.label_ids("Phase", track, first_id=0)[order]
    clock = _Clock(rate, first)
    return _timeline(frames, stride, ids[:, None] == np.arange(len(track.names)), track, clock), clock


def _instruments(path: Path, track: Track, phases: Timeline, clock: _Clock, notes: list[str]) -> Timeline:
    columns = Columns.read(path, ("Frame", *track.names), needs_header=False)
    order, frames, stride = _row_frames(columns, notes)
    # Phases that were renumbered often lie beside the dataset's own tool files.
    clock = _Clock(FRAME_RATE if stride == FRAME_RATE else clock.rate, int(frames[0] == 1))
    refuse_short_instruments(path, frames[0] / clock.rate, (frames[-1] + stride) / clock.rate, phases)
    present = np.stack([columns.integers(name, 0, 1) for name in track.names], axis=1)
    return _timeline(frames, stride, present[order], track, clock).until(phases.end)


def _row_frames(columns: Columns, notes: list[str]) -> tuple[NDArray[np.intp], NDArray[np.int64], int]:
    """Return the order of the rows in time, their frames in that order, and how many frames a row lasts."""
    frames = columns.ticks("Frame", _MOST_FRAMES)
    order = frames.argsort()
    frames = frames[order]
    strides = np.diff(frames)
    stride = int(strides.min()) if strides.size else 1
    if (gaps := frames[:-1][strides > stride]).size:
        notes.append(f"{columns.path} skips rows after frame {gaps[0]}. Each row holds until the next.")
    return order, frames, stride


def _timeline(
    frames: NDArray[np.int64], stride: int, present: NDArray, track: Track, clock: _Clock
) -> Timeline:
    end = int(frames[-1] + stride - clock.first) / clock.rate
    return Timeline.from_presence((frames - clock.first) / clock.rate, present, track.names, end)
