"""PitVis-2023 and PitVQA: labels, videos, folders of frames and written questions, in any combination."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from processing_surgant.procedure import INSTRUMENT, Procedure
from surgant.data.case import Case, Corpus, Split
from surgant.data.frame_rates import refuse_other_rate
from surgant.data.readers.files import VIDEO_SUFFIX, nearby, numbered, written_questions
from surgant.data.readers.options import ReadOptions, Rules
from surgant.data.readers.pitvis_labels import OUT_OF_PATIENT, Labels, read_change_points, read_release
from surgant.data.step_phases import phases_from_steps
from surgant.data.text import read_text
from surgant.data.timeline import UNLABELLED, Timeline
from surgant.procedures import builtin
from surgant.video.folder import timed_frames
from surgant.video.parts import frame_files

_CASE = r"video_([0-9]+)"
_RELEASE, _CHANGE_POINTS = r"annotations_([0-9]{2})\.csv", r"steps_([0-9]{2})\.csv"
_HEADER = re.compile(r"int[ _]?(?:video|time|step)", re.IGNORECASE)
_TEST = (2, 6, 12, 13, 24)
_SPLIT = Split(
    train=tuple(f"video_{number:02}" for number in range(1, 26) if number not in _TEST),
    test=tuple(f"video_{number:02}" for number in _TEST),
)


def recognises(folder: Path) -> bool:
    """Return whether the folder has this layout."""
    paths = nearby(folder)
    tables = [*numbered(paths, _RELEASE).values(), *numbered(paths, _CHANGE_POINTS).values()]
    # A user's own sheets can have these names too.
    return any(map(_HEADER.search, map(read_text, tables))) or bool(_question_folders(paths))


def read(folder: Path, options: ReadOptions) -> Corpus:
    """Read every case that has steps or written questions."""
    paths, procedure = nearby(folder), _procedure(options.rules)
    notes: list[str] = []
    labels = _labels(paths, notes)
    questions = _question_folders(paths)
    frames = numbered(paths, _CASE, keep=lambda path: path.is_dir() and bool(frame_files(path)))
    if frames:
        refuse_other_rate(options.frames_fps, "PitVQA")
    videos = {number: timed_frames(path, 1, first=0) for number, path in frames.items()}
    videos |= numbered(paths, _CASE + VIDEO_SUFFIX)
    numbers = labels.keys() | questions.keys()
    notes += [f"{path} has no labels, and is left out." for n, path in videos.items() if n not in numbers]
    cases = {}
    for number in sorted(numbers):
        case = Case(f"video_{number:02}", {}, (videos[number],) if number in videos else ())
        if number in questions:
            case = replace(case, written_questions=written_questions(_question_files(questions[number])))
        if number in labels:
            case = _labelled(case, labels[number], procedure, options.rules)
        cases[case.name] = case
    return Corpus(procedure, cases, _SPLIT, notes)


def _procedure(rules: Rules) -> Procedure:
    procedure = builtin("pitvis")
    if rules != "paper":
        return procedure
    steps = procedure.tracks["step"]
    labels = tuple(replace(label, phase=label.phase or "closure") for label in steps.labels)  # haemostasis
    return replace(procedure, tracks={**procedure.tracks, "step": replace(steps, labels=labels)})


def _labels(paths: list[Path], notes: list[str]) -> dict[int, Labels]:
    release, change_points = numbered(paths, _RELEASE), numbered(paths, _CHANGE_POINTS)
    instruments = numbered(paths, r"instruments_([0-9]{2})\.csv")
    labels = {n: read_change_points(path, instruments.get(n), n, notes) for n, path in change_points.items()}
    for number, path in release.items():
        if number in labels:
            notes.append(f"{path} is left out, since {change_points[number].name} labels the same video.")
        else:
            labels[number] = read_release(path, number, notes)
    notes += [
        f"{path} has no steps file, and is left out."
        for n, path in instruments.items()
        if n not in change_points
    ]
    return labels


def _labelled(case: Case, labels: Labels, procedure: Procedure, rules: Rules) -> Case:
    steps, instruments, out_of_view, occluded = labels
    if rules == "paper":
        # The authors' change points run on while the endoscope is out, where the public release has gaps.
        runs = steps.runs()
        steps = Timeline.from_samples([run.start for run in runs], [run.label for run in runs], runs.end)
    tracks = {"phase": phases_from_steps(steps, procedure.tracks["step"]), "step": steps}
    if instruments is not None:
        # The paper's last instrument question looks one second past the last step.
        tracks[INSTRUMENT] = instruments.until(steps.end + (rules == "paper"))
    if case.parts and case.parts[0].is_dir():
        seconds = np.arange(max(steps.end, 1))
        unseen = ~np.isin(seconds, list(frame_files(case.parts[0])))
        unseen |= out_of_view.positions(seconds) != UNLABELLED
        out_of_view = Timeline.from_presence(seconds, unseen[:, None], [OUT_OF_PATIENT], len(seconds))
    return replace(case, tracks=tracks, out_of_view=out_of_view, occluded=occluded)


def _question_files(folder: Path) -> dict[int, Path]:
    return numbered(folder.glob("*"), r"([0-9]+)(?:_QA)?\.txt")


def _question_folders(paths: list[Path]) -> dict[int, Path]:
    """Return each case's folder of questions. Answers in sentences are preferred to class names."""
    sentences = [path for path in paths if "sentence" in path.parent.name.casefold()]

    def holding_questions(candidates: list[Path]) -> dict[int, Path]:
        return numbered(candidates, _CASE, keep=lambda path: bool(_question_files(path)))

    return holding_questions(sentences) or holding_questions(paths)
