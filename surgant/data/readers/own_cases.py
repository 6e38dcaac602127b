"""A user's own cases: sheets or annotation tools' exports, beside videos that are named after the cases."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from processing_surgant.procedure import PROCEDURE_FILE, Procedure
from surgant import InputError
from surgant.data.assembly import assemble
from surgant.data.case import Case, Corpus
from surgant.data.case_names import without_role
from surgant.data.case_videos import CaseVideos, visible_entries
from surgant.data.checks import examine
from surgant.data.importers import cvat, elan, label_studio, side_tables, tables
from surgant.data.importers.findings import Findings, NotLabels
from surgant.data.importers.headings import PREDICTED, SIDES, TRUE, words_of
from surgant.data.metadata import metadata_files, with_metadata
from surgant.data.problems import some_of
from surgant.data.readers.options import ReadOptions
from surgant.data.text import read_procedure
from surgant.data.vocabulary import Vocabulary
from surgant.video.folder import timed_frames
from surgant.video.parts import VIDEO_SUFFIXES, frame_files

_TABLES = (".csv", ".tsv", ".xlsx", ".txt")
_IMPORTERS: dict[str, Callable[[Path, Findings], bool]] = {
    **dict.fromkeys(_TABLES, tables.read),
    **dict.fromkeys((".xml", ".zip"), cvat.read),
    ".json": label_studio.read,
    ".eaf": elan.read,
}
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
_REPORT = "timeline.csv"
_EXPECTED = (
    "Give a .csv, .tsv, .txt or .xlsx with a time or a frame and a label, BORIS's events, ELAN's .eaf, "
    "CVAT's XML or Label Studio's JSON."
)


def read(data: Path, options: ReadOptions) -> Corpus:
    """Read a folder, or one label file with the videos beside it. One error lists all that is wrong."""
    folder, files = data if data.is_dir() else data.parent, _label_files(data)
    videos = CaseVideos(folder, options.about, options.frames_fps)
    findings = Findings(videos, options.label_rate, predicted=bool(options.about), is_alone=len(files) == 1)
    unread = _import(data, files, findings)
    if not findings.spans and not findings.problems.count:
        return _without_labels(data, files, unread, findings, options)
    _note_unread(data, _meant_as_labels(unread, findings), findings)
    corpus = Corpus(Procedure("operation", {}), {})
    with findings.problems.collecting():  # without its procedure, a sheet would show faults that it has not
        corpus = assemble(findings, Vocabulary(_own_procedure(folder), options.procedure))
    cases = _with_videos(corpus, findings)
    if findings.problems.count:
        # Nothing will check the videos after this error, and one run should tell all.
        examine(replace(corpus, cases=cases), findings.problems, findings.incomplete)
        findings.problems.raise_if_any()
    if not cases:
        raise _no_labelled_time(data)
    return with_metadata(replace(corpus, cases=cases, notes=findings.notes), findings.metadata)


def _label_files(data: Path) -> list[Path]:
    """Return the files that may hold labels, in a folder and in the folders directly inside it."""
    if not data.is_dir():
        return [data] if data.is_file() and data.suffix.casefold() not in VIDEO_SUFFIXES else []
    entries = visible_entries(data)
    entries += [path for entry in entries for path in visible_entries(entry)]
    entries = [
        path for path in entries if path.stem.casefold() != "cases" or path not in metadata_files(data)
    ]
    return [path for path in entries if path.suffix.casefold() in (*_IMPORTERS, *_SHEETS) and path.is_file()]


def _import(data: Path, files: list[Path], findings: Findings) -> list[Path]:
    """Read the files, and return those that gave no labels."""

    def precedence(path: Path) -> int:
        """Tables count only if none of a lower number holds labels, so that no log is taken for them."""
        if path.name == _REPORT and findings.predicted:
            return -1  # beside it may lie the corrected labels
        is_nested = path.suffix.casefold() in (*_SHEETS, ".txt") and path.parent != data
        return is_nested + 2 * _is_named_for_other_side(path, data, findings)

    beside = [
        path for path in files if path.suffix.casefold() in _TABLES and not findings.videos.has(path.stem)
    ]
    explaining = side_tables.read([*beside, *metadata_files(data)], findings).intersection(files)
    unread: list[Path] = []
    for _, group in groupby(sorted(set(files) - explaining, key=lambda p: (precedence(p), p)), precedence):
        batch = list(group)
        if findings.spans or findings.problems.count:
            unread += batch
            continue
        has_main_sheet = any(map(_is_main_sheet, batch))
        for path in batch:
            with findings.problems.collecting():
                if not _import_file(path, findings, has_main_sheet):
                    unread.append(path)
    return unread if len(explaining) < len(files) else files


def _is_named_for_other_side(path: Path, data: Path, findings: Findings) -> bool:
    """Know `op1_pred.txt` or `predictions/op1.txt` among labels, and `op1_gt.txt` among predictions."""
    words = words_of(str(path.relative_to(data))) - words_of(findings.videos.case_of_file(path) or "")
    return not words.isdisjoint(SIDES[TRUE if findings.predicted else PREDICTED])


def _is_main_sheet(path: Path) -> bool:
    return tables.is_main_sheet(path) and path.suffix.casefold() in _IMPORTERS


def _import_file(path: Path, findings: Findings, has_main_sheet: bool) -> bool:
    """Tell whether a file holds labels. Beside `annotations.csv`, a theatre log or the like is no error."""
    importer = _IMPORTERS.get(path.suffix.casefold())
    try:
        found = importer is not None and importer(path, findings)
    except NotLabels as error:
        is_stray = has_main_sheet or path.suffix.casefold() in (".txt", ".zip")
        if not is_stray or _is_main_sheet(path) or findings.videos.has(path.stem):
            raise
        findings.unread[str(path)] = str(error).removeprefix(str(path)).strip(" ,.")
        return False
    if not found and _is_main_sheet(path):
        raise _no_labels([path], findings)
    return found


def _with_reasons(paths: list[Path], findings: Findings) -> str:
    def explained(path: Path) -> str:
        reasons = (
            why for source, why in findings.unread.items() if source.partition(", sheet '")[0] == str(path)
        )
        return f"{path} ({reason})" if (reason := next(reasons, None)) else str(path)

    shown = [*map(explained, paths[:5]), *map(str, paths[5:])]
    return some_of(shown)


def _no_labels(paths: list[Path], findings: Findings) -> InputError:
    return InputError(f"No labels can be found in {_with_reasons(paths, findings)}. {_EXPECTED}")


def _no_labelled_time(data: Path) -> InputError:
    return InputError(f"{data} holds no labelled time. Add rows with a case, a start, an end and a label.")


def _meant_as_labels(paths: list[Path], findings: Findings) -> list[Path]:
    """Return the sheets, and the other files that are named after a video."""
    return [
        path
        for path in paths
        if path.suffix.casefold() in _SHEETS
        or (path.suffix.casefold() in (".txt", ".zip") and findings.videos.has(without_role(path.stem)))
    ]


def _note_unread(data: Path, unread: list[Path], findings: Findings) -> None:
    if unread:
        note = f"Not read: {_with_reasons(unread, findings)}."
        if findings.spans and any(_is_named_for_other_side(path, data, findings) for path in unread):
            note += (
                f" Files that are named as {'the truth' if findings.predicted else 'predictions'} count last."
            )
        elif findings.spans and any(path.parent != data for path in unread):
            note += f" Tables in subfolders count only if {data} itself has no labels."
        findings.notes.append(note)


def _without_labels(
    data: Path, files: list[Path], unread: list[Path], findings: Findings, options: ReadOptions
) -> Corpus:
    """Return the videos as cases, if that will do and no file looks like labels that cannot be read."""
    missed = (path for path in _meant_as_labels(unread, findings) if path.parent == data)
    will_do = not options.needs_labels and data not in files and all(path.name == _REPORT for path in missed)
    if will_do and (cases := _videos(data, findings, options)):
        _note_unread(data, unread, findings)
        findings.notes.append(f"{data} has no labels yet. {_EXPECTED}")
        return Corpus(Procedure("operation", {}), cases, notes=findings.notes)
    if len(unread) < len(files):
        raise _no_labelled_time(data)
    if unread:
        raise _no_labels(_meant_as_labels(unread, findings) or unread, findings)
    raise InputError(
        f"{data} holds no labels in a known layout. Give the top folder of Cholec80, PitVis, EndoVis18-VQA, "
        "JIGSAWS, MultiBypass140 or Cataract-101, "
        "or add an annotations.csv with the columns case, start, end and label."
    )


def _videos(data: Path, findings: Findings, options: ReadOptions) -> dict[str, Case]:
    if not data.is_dir():
        return {data.stem: Case(data.stem, {}, (data,))}
    cases: dict[str, Case] = {}
    for recording in findings.videos.recordings:
        name = recording.name if recording.name not in cases else str(recording.path.relative_to(data))
        with findings.problems.collecting():
            if parts := findings.videos.parts_of(recording):
                cases[name] = Case(name, {}, parts)
    findings.problems.raise_if_any()
    if not cases and frame_files(data):
        name = data.resolve().name
        return {name: Case(name, {}, (timed_frames(data, options.frames_fps),))}
    return cases


def _own_procedure(folder: Path) -> Procedure | None:
    for path in visible_entries(folder):
        if path.name.casefold() in (PROCEDURE_FILE, "procedure.yml"):
            return read_procedure(path)
    return None


def _with_videos(corpus: Corpus, findings: Findings) -> dict[str, Case]:
    cases = dict(corpus.cases)
    for name, case in corpus.cases.items():
        with findings.problems.collecting():
            cases[name] = replace(case, parts=findings.videos.parts(name))
    used = {part for case in cases.values() for part in case.parts}
    unused = findings.videos.unused(used)
    if (used or unused) and (unfilmed := [name for name, case in cases.items() if not case.parts]):
        findings.notes.append(
            f"No video for {some_of(unfilmed)}. Name each video, or folder of parts, after its case."
        )
    if unused:
        findings.notes.append(f"No labels for {some_of(path.name for path in unused)}.")
    return cases
