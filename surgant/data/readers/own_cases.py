"""A user's own cases: sheets or annotation tools' exports, beside videos that are named after the cases."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from processing_surgant.procedure import PROCEDURE_FILE, Procedure
from surgant import InputError
from surgant.data.assembly import assemble
from surgant.data.case import Case, Corpus
from surgant.data.case_videos import CaseVideos, visible_entries
from surgant.data.checks import examine
from surgant.data.importers import cvat, elan, label_studio, tables
from surgant.data.importers.findings import Findings, NotLabels
from surgant.data.problems import some_of
from surgant.data.readers.options import ReadOptions
from surgant.data.text import read_text
from surgant.data.vocabulary import Vocabulary

_IMPORTERS: dict[str, Callable[[Path, Findings], bool]] = {
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".txt"), tables.read),
    ".json": label_studio.read,
    ".eaf": elan.read,
    ".xml": cvat.read,
}
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
_EXPECTED = (
    "Give a .csv, .tsv or .xlsx whose header has case, start, end and label, BORIS's events, ELAN's .eaf, "
    "CVAT's XML or Label Studio's JSON."
)


def recognises(data: Path) -> bool:
    """Tell whether this is a file, or a folder with files that may hold labels."""
    return bool(_label_files(data))


def read(data: Path, options: ReadOptions) -> Corpus:
    """Read a folder, or one label file with the videos beside it. One error lists all that is wrong."""
    folder = data if data.is_dir() else data.parent
    findings = Findings(CaseVideos(folder, options.about), options.label_fps)
    _import(data, findings)
    own = None
    with findings.problems.collecting():
        own = _own_procedure(folder)
    corpus = assemble(findings, Vocabulary(own, options.procedure))
    cases = _with_videos(corpus, findings)
    if findings.problems.count:
        # Nothing will check the videos after this error, and one run should tell all.
        examine(replace(corpus, cases=cases), findings.problems, findings.incomplete)
        findings.problems.raise_if_any()
    if not cases:
        raise InputError(f"{data} holds no labelled time. Add rows with a case, a start, an end and a label.")
    return replace(corpus, cases=cases, notes=findings.notes)


def _label_files(data: Path) -> list[Path]:
    """Return the files that may hold labels, in a folder and in the folders directly inside it."""
    if not data.is_dir():
        return [data] if data.is_file() else []
    entries = visible_entries(data)
    entries += [path for entry in entries for path in visible_entries(entry)]
    return [path for path in entries if path.suffix.casefold() in (*_IMPORTERS, *_SHEETS) and path.is_file()]


def _precedence(path: Path, data: Path) -> int:
    """Files count only if none of a lower number holds labels, so no log or report is taken for them."""
    if path.suffix.casefold() == ".txt":
        return 3
    if path.name == "timeline.csv":
        return 2
    return int(path.suffix.casefold() in _SHEETS and path.parent != data)


def _import(data: Path, findings: Findings) -> None:
    files = sorted(_label_files(data), key=lambda path: _precedence(path, data))
    unused: list[Path] = []
    for _, group in groupby(files, key=lambda path: _precedence(path, data)):
        batch = list(group)
        has_main_sheet = any(map(_is_main_sheet, batch))
        if findings.spans or findings.problems.count:
            unused += batch
            continue
        for path in batch:
            with findings.problems.collecting():
                if not _import_file(path, findings, has_main_sheet):
                    unused.append(path)
    if len(unused) == len(files):
        raise InputError(f"No labels can be found in {some_of(map(str, unused))}. {_EXPECTED}")
    if sheets := [str(path) for path in unused if path.suffix.casefold() in _SHEETS]:
        findings.notes.append(
            f"Not read: {some_of(sheets)}. A sheet of labels is a .csv, .tsv or .xlsx in {data} itself, "
            "with case, start, end and label in its header."
        )


def _is_main_sheet(path: Path) -> bool:
    return path.stem.casefold() == "annotations" and path.suffix.casefold() in _IMPORTERS


def _import_file(path: Path, findings: Findings, has_main_sheet: bool) -> bool:
    """Tell whether a file holds labels. Beside `annotations.csv`, a theatre log or the like is no error."""
    importer = _IMPORTERS.get(path.suffix.casefold())
    try:
        found = importer is not None and importer(path, findings)
    except NotLabels:
        if not has_main_sheet or _is_main_sheet(path) or findings.videos.case_of_file(path):
            raise
        return False
    if not found and _is_main_sheet(path):
        raise InputError(f"No labels can be found in {path}. {_EXPECTED}")
    return found


def _own_procedure(folder: Path) -> Procedure | None:
    for path in visible_entries(folder):
        if path.name.casefold() in (PROCEDURE_FILE, "procedure.yml"):
            return Procedure.parse(read_text(path), path)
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
