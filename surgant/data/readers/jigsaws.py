"""JIGSAWS: `<Task>/transcriptions/<Task>_B001.txt` and `<Task>/video/<Task>_B001_capture{1,2}.avi`."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from processing_surgant.procedure import Track
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.readers.files import VIDEO_SUFFIX, Columns, dataset_rate, numbered
from surgant.data.readers.options import ReadOptions
from surgant.data.timeline import Segment, Timeline
from surgant.procedures import builtin
from surgant.times import MAX_CASE_SECONDS

FRAME_RATE = 30
_TRIAL = re.compile(r"(?:Suturing|Knot_Tying|Needle_Passing)_([A-Z])[0-9]+", re.IGNORECASE)


def recognises(folder: Path) -> bool:
    """Return whether the folder has this layout."""
    return bool(_transcriptions(folder))


def read(folder: Path, options: ReadOptions) -> Corpus:
    """Read one task's folder or all three. A trial is one case, whatever its cameras."""
    procedure = builtin("jigsaws")
    cases: dict[str, Case] = {}
    notes = []
    for path, surgeon in _transcriptions(folder).items():
        if path.stem in cases:
            raise InputError(f"{path} is a second copy of the trial {path.stem}. Move one of them away.")
        videos = (path.parent.parent / "video").glob("*")
        cameras = tuple(numbered(videos, rf"{path.stem}_capture([0-9]){VIDEO_SUFFIX}").values())
        if len(cameras) == 1:
            notes.append(f"{path.stem} has one camera only: {cameras[0]}.")
        case = Case(path.stem, {}, cameras[:1], cameras[1:], metadata={"surgeon": surgeon})
        cases[path.stem] = _with_gestures(case, path, procedure.tracks["gesture"], options)
    for task in dict.fromkeys(path.parent.parent for path in _transcriptions(folder)):
        filmed = {path.name.partition("_capture")[0] for path in task.glob("video/[!.]*_capture*")}
        notes += [f"{name} has no transcription, and is left out." for name in sorted(filmed - cases.keys())]
    return Corpus(procedure, cases, notes=notes, test_share=0.3)


def _transcriptions(folder: Path) -> dict[Path, str]:
    """Return each trial's label file and its surgeon. The kinematics files have the same names."""
    paths = sorted(path for above in ("", "*/") for path in folder.glob(f"{above}transcriptions/*.txt"))
    return {path: match[1].upper() for path in paths if (match := _TRIAL.fullmatch(path.stem))}


def _with_gestures(case: Case, path: Path, track: Track, options: ReadOptions) -> Case:
    table = Columns.read(path, ("start", "end", "gesture"), needs_header=False)
    firsts, lasts = (table.integers(name, 0, MAX_CASE_SECONDS * FRAME_RATE) for name in ("start", "end"))
    ids = table.label_ids("gesture", track, first_id=1)
    if (backwards := lasts < firsts).any():
        raise table.error(int(backwards.argmax()), "the gesture ends before it starts. Correct its frames.")
    for before, after in pairwise(firsts.argsort()):
        if firsts[after] <= lasts[before]:
            raise table.error(after, f"the gesture overlaps row {table.rows[before]}. Correct their frames.")
    if options.about:
        rate = dataset_rate(options, path, FRAME_RATE, lasts.max(), case)
    else:  # gestures end at any time, so a video's length cannot tell the rate
        rate = options.label_rate.keep(str(path), FRAME_RATE)
    # Frames count from 1, and a gesture includes its last one.
    gestures = Timeline(
        Segment(max(first - 1, 0) / rate, last / rate, track.names[index])
        for first, last, index in zip(firsts.tolist(), lasts.tolist(), ids.tolist(), strict=True)
    )
    return replace(case, tracks={"gesture": gestures}, label_fps=rate)
