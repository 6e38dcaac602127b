"""Cataract-101: `annotations.csv`, `videos.csv` and `videos/case_ID.mp4`."""

import re
from collections import defaultdict
from pathlib import Path

from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.metadata import metadata_value
from surgant.data.readers.files import VIDEO_SUFFIX, Columns, nearby, numbered
from surgant.data.readers.options import ReadOptions
from surgant.data.text import read_rows, read_text
from surgant.data.timeline import Timeline
from surgant.procedures import builtin
from surgant.times import MAX_CASE_SECONDS
from surgant.video.folder import timed_frames
from surgant.video.parts import frame_files

FRAME_RATE = 25  # of predictions, which come without a videos.csv
_MOST_FRAMES = 240  # a second
_CASE = r"case_([0-9]+)"
_HEADER = re.compile(r"^(?=.*video[ _]?id)(?=.*frame[ _]?no\b)(?=.*phase)", re.IGNORECASE | re.MULTILINE)

_Facts = dict[int, tuple[float, float, dict[str, str]]]  # by video: its frame rate, length and metadata


def recognises(data: Path) -> bool:
    """Return whether this is the dataset's annotations file, or its folder.

    People borrow the layout for other operations, so the legend or else the list of videos must be its own.
    """
    if not _has_header(data):
        return False
    folder = data if data.is_dir() else data.parent
    if legend := _file(folder, "phases.csv"):
        phases = builtin("cataract101").tracks["phase"]
        names = [phases.find(cells[-1]) for _, cells in read_rows(legend)]
        return [label.name for label in names if label] == list(phases.names)
    videos = _file(folder, "videos.csv")
    return videos is not None and "experience" in read_text(videos)[:2000].casefold()


def is_prediction(data: Path, options: ReadOptions) -> bool:
    """Return whether this is an annotations file about the dataset's cases. It needs no files beside it."""
    return bool(options.about) and options.procedure == builtin("cataract101") and _has_header(data)


def read(data: Path, options: ReadOptions) -> Corpus:
    """Read every annotated case. A phase lasts until the next row, or until the video ends."""
    folder, procedure = data if data.is_dir() else data.parent, builtin("cataract101")
    track = procedure.tracks["phase"]
    rows = Columns.read(_file(data, "annotations.csv") or data, ("VideoID", "FrameNo", "Phase"))
    frames = rows.integers("FrameNo", 0, _MOST_FRAMES * MAX_CASE_SECONDS).tolist()
    rows.columns["Phase"] = [cell.removesuffix(".0") for cell in rows.columns["Phase"]]
    phases = rows.label_ids("Phase", track, first_id=1)
    by_video: dict[int, dict[int, int]] = defaultdict(dict)  # each frame's row
    for index, (video, frame) in enumerate(
        zip(rows.integers("VideoID", 0, 10**9).tolist(), frames, strict=True)
    ):
        if phases[by_video[video].setdefault(frame, index)] != phases[index]:
            raise rows.error(index, f"frame {frame} of video {video} has another phase already. Keep one.")
    facts, paths = _facts(folder, options), nearby(folder)
    pictures = numbered(paths, _CASE, keep=lambda path: path.is_dir() and bool(frame_files(path)))
    videos = {number: timed_frames(path, options.frames_fps) for number, path in pictures.items()}
    videos |= numbered(paths, _CASE + VIDEO_SUFFIX)
    cases = {}
    for video, indices in sorted(by_video.items()):
        starts = sorted(indices)
        if video not in facts:
            raise rows.error(
                indices[starts[0]], f"video {video} is not in videos.csv. Add its Frames and FPS."
            )
        rate, end, metadata = facts[video]
        if starts[-1] / rate > end and not options.about:
            raise rows.error(
                indices[starts[-1]], f"frame {starts[-1]} is past the end that videos.csv gives. Correct one."
            )
        labels = [track.names[phases[indices[start]]] for start in starts]
        timeline = Timeline.from_samples([start / rate for start in starts], labels, end).until(end)
        parts = (videos[video],) if video in videos else ()
        cases[f"case_{video}"] = Case(
            f"case_{video}", {"phase": timeline}, parts, metadata=metadata, label_fps=rate
        )
    notes = [
        f"{path} has no annotations, and is left out." for n, path in videos.items() if n not in by_video
    ]
    return Corpus(procedure, cases, notes=notes)


def _has_header(data: Path) -> bool:
    path = _file(data, "annotations.csv")
    return path is not None and bool(_HEADER.search(read_text(path)[:2000]))


def _file(data: Path, name: str) -> Path | None:
    return next(
        (path for path in ([data] if data.is_file() else data.glob("*")) if path.name.casefold() == name),
        None,
    )


def _facts(folder: Path, options: ReadOptions) -> _Facts:
    if (path := _file(folder, "videos.csv")) is None:
        if not options.about:
            raise InputError(f"{folder} lacks videos.csv, which says where each case ends. Restore it.")
        known = ((re.fullmatch(_CASE, case.name), case) for case in options.about)
        return {int(name[1]): (FRAME_RATE, case.labelled_end, {}) for name, case in known if name}
    rows = Columns.read(path, ("VideoID", "Frames", "FPS", "Surgeon", "Experience"))
    frames = rows.integers("Frames", 1, _MOST_FRAMES * MAX_CASE_SECONDS).tolist()
    facts: _Facts = {}
    for index, video in enumerate(rows.integers("VideoID", 0, 10**9).tolist()):
        text = rows.columns["FPS"][index].replace(",", ".")
        if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]*)?", text) or frames[index] > float(text) * MAX_CASE_SECONDS:
            raise rows.error(
                index, f"FPS is {text[:40]!r}. Give a rate at which the video lasts 12 hours at most."
            )
        metadata = {
            name.lower(): cell
            for name in ("Surgeon", "Experience")
            if (cell := metadata_value(rows.columns[name][index]))
        }
        found = (float(text), frames[index] / float(text), metadata)
        if facts.setdefault(video, found) != found:
            raise rows.error(index, f"video {video} has another row already. Keep one of them.")
    return facts
