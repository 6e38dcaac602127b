"""EndoVis18-VQA: `seq_N/left_frames/frameNNN.png` and `seq_N/vqa/Sentence/frameNNN_QA.txt`."""

from pathlib import Path

from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.frame_rates import refuse_other_rate
from surgant.data.readers.files import nearby, numbered, written_questions
from surgant.data.readers.options import ReadOptions
from surgant.procedures import builtin
from surgant.video.folder import timed_frames
from surgant.video.parts import frame_files

# The published validation sequences are those that results are reported on, so here they are the test cases.
_SPLIT = Split(
    train=tuple(f"seq_{number}" for number in (2, 3, 4, 6, 7, 9, 10, 11, 12, 14, 15)),
    test=tuple(f"seq_{number}" for number in (1, 5, 16)),
)


def recognises(folder: Path) -> bool:
    """Return whether the folder has this layout."""
    return any(_subfolder(sequence, "vqa") for sequence in _sequences(folder).values())


def read(folder: Path, options: ReadOptions) -> Corpus:
    """Read every sequence that has questions."""
    refuse_other_rate(options.frames_fps, "EndoVis18-VQA")
    cases, notes = {}, []
    for number, sequence in _sequences(folder).items():
        vqa = _subfolder(sequence, "vqa")
        answers = vqa and _subfolder(vqa, "sentence", "classification")
        files = numbered(answers.glob("*"), r"frame([0-9]+)_QA\.txt") if answers else {}
        if not answers or not files:
            notes.append(f"{sequence} has no questions in vqa/Sentence, and is left out.")
            continue
        if answers.name.casefold() != "sentence":
            notes.append(f"{sequence} has no vqa/Sentence, so its answers are the class names in {answers}.")
        frames = _subfolder(sequence, "left_frames", "left_fr")
        if frames and (unseen := files.keys() - frame_files(frames).keys()):
            raise InputError(f"{files[min(unseen)]} is about a frame that {frames} lacks. Add the frame.")
        name = f"seq_{number}"
        parts = (timed_frames(frames, 1, first=0),) if frames else ()
        cases[name] = Case(name, {}, parts, written_questions=written_questions(files))
    return Corpus(builtin("endovis"), cases, _SPLIT, notes)


def _sequences(folder: Path) -> dict[int, Path]:
    return numbered(nearby(folder), r"seq_([0-9]+)", keep=Path.is_dir)


def _subfolder(folder: Path, *names: str) -> Path | None:
    """Return the first of the named subfolders that exists, in any letter case."""
    present = {path.name.casefold(): path for path in folder.glob("*") if path.is_dir()}
    return next((present[name] for name in names if name in present), None)
