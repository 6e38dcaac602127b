"""Cholec80: `phase_annotations/`, `tool_annotations/` and `videos/`, or their files in one folder."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, Track
from surgant.data.case import Case, Corpus, Split
from surgant.data.readers.files import VIDEO_SUFFIX, Table, nearby, numbered, refuse_short_instruments
from surgant.data.readers.options import ReadOptions
from surgant.data.timeline import Timeline
from surgant.procedures import builtin

FRAME_RATE = 25  # of the frame numbers in label files, whatever rate the video has been saved at
_SPLIT = Split(
    train=tuple(f"video{number:02}" for number in range(1, 41)),
    test=tuple(f"video{number:02}" for number in range(41, 81)),
)


def recognises(folder: Path) -> bool:
    """Return whether the folder has this layout."""
    return bool(_phase_files(folder))


def read(folder: Path, options: ReadOptions) -> Corpus:
    """Read every case that has a phase file."""
    procedure, paths = builtin("cholec80"), nearby(folder)
    phases, tools = _phase_files(folder), numbered(paths, r"video([0-9]+)-tool\.txt")
    videos = numbered(paths, rf"video([0-9]+){VIDEO_SUFFIX}")
    notes = [
        f"{path} has no phase file, and is left out."
        for number, path in (tools | videos).items()
        if number not in phases
    ]
    cases = {}
    for number, path in phases.items():
        tracks = {"phase": _phases(path, procedure.tracks["phase"], notes)}
        if number in tools:
            tracks[INSTRUMENT] = _instruments(
                tools[number], procedure.tracks[INSTRUMENT], tracks["phase"], notes
            )
        name = f"video{number:02}"
        cases[name] = Case(name, tracks, (videos[number],) if number in videos else ())
    return Corpus(procedure, cases, _SPLIT, notes)


def _phase_files(folder: Path) -> dict[int, Path]:
    # Not from any subfolder: a recogniser's predictions have the same names, and must not pass for labels.
    paths = [path for path in nearby(folder) if path.parent in (folder, folder / "phase_annotations")]
    return numbered(paths, r"video([0-9]+)-phase\.txt")


def _phases(path: Path, track: Track, notes: list[str]) -> Timeline:
    table = Table.read(path, ("Frame", "Phase"), needs_header=False)
    order, starts, end = _row_times(table, notes)
    ids = table.label_ids("Phase", track, first_id=0)[order]
    return Timeline.from_presence(starts, ids[:, None] == np.arange(len(track.names)), track.names, end)


def _instruments(path: Path, track: Track, phases: Timeline, notes: list[str]) -> Timeline:
    table = Table.read(path, ("Frame", *track.names), needs_header=False)
    order, starts, end = _row_times(table, notes)
    refuse_short_instruments(path, starts[0], end, phases)
    present = np.stack([table.integers(name, 0, 1) for name in track.names], axis=1)
    return Timeline.from_presence(starts, present[order], track.names, end).until(phases.end)


def _row_times(table: Table, notes: list[str]) -> tuple[NDArray[np.intp], NDArray[np.float64], float]:
    """Return the order of the rows in time, when each then starts, and when the last one ends."""
    frames = table.ticks("Frame", FRAME_RATE)
    order = frames.argsort()
    frames = frames[order]
    strides = np.diff(frames)
    stride = int(strides.min()) if strides.size else 1
    if (gaps := frames[:-1][strides > stride]).size:
        notes.append(f"{table.path} skips rows after frame {gaps[0]}. Each row holds until the next.")
    return order, frames / FRAME_RATE, int(frames[-1] + stride) / FRAME_RATE
