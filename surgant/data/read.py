"""From the folders that a user names to one corpus."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Corpus
from surgant.data.case_names import respelt
from surgant.data.coverage import refuse_misfits
from surgant.data.frame_rates import with_frame_rates
from surgant.data.label_rate import LabelRate
from surgant.data.merge import in_terms_of, merged
from surgant.data.metadata import with_metadata_files
from surgant.data.readers import cataract101, cholec80, endovis, jigsaws, multibypass, own_cases, pitvis
from surgant.data.readers.options import ReadOptions, Rules

logger = logging.getLogger(__name__)

Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_PUBLIC_LAYOUTS = (cholec80, pitvis, endovis, jigsaws, multibypass, cataract101)


def read_corpus(
    folders: Folders,
    *,
    rules: Rules = "default",
    procedure: Procedure | None = None,
    label_fps: float | None = None,
    frames_fps: float | None = None,
    needs_labels: bool = True,
) -> Corpus:
    """Read one or more folders, each in any known layout, and log what was odd in them.

    Given a `procedure`, such as a checkpoint's, the corpus has that procedure and its spellings.
    Unless it `needs_labels`, a folder that has none gives its videos as cases without tracks.
    """
    options = ReadOptions(rules, procedure, LabelRate(label_fps), frames_fps, needs_labels=needs_labels)
    return _read_all(folders, (), options)[0]


def read_with_predictions(
    folders: Folders,
    predictions: Sequence[Path],
    *,
    rules: Rules = "default",
    procedure: Procedure | None = None,
    label_fps: float | None = None,
    frames_fps: float | None = None,
) -> tuple[Corpus, dict[Path, Corpus]]:
    """Read labels as `read_corpus` does, and each system's predicted timelines.

    Predictions take the procedure, and the names, frame rates and lengths of the cases, from the labels.
    """
    return _read_all(folders, predictions, ReadOptions(rules, procedure, LabelRate(label_fps), frames_fps))


def _read_all(
    folders: Folders, predictions: Sequence[Path], options: ReadOptions
) -> tuple[Corpus, dict[Path, Corpus]]:
    """If no file takes `--label-fps`, read again, and offer it to those with the next strongest claim."""
    paths = [Path(path) for path in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
    while True:
        rate = options.label_rate
        try:
            corpus = _read_merged(paths, options)
            about = replace(options, procedure=corpus.procedure, frames_fps=None, about=corpus.cases.values())
            predicted = {path: _read_merged([path], about) for path in predictions}
            if rate.is_used or not rate.deferred:
                break
        except InputError:
            if rate.is_used or not rate.deferred:
                raise
        options = replace(options, label_rate=LabelRate(rate.fps, reach=min(rate.deferred)))
    for note in [note for each in (corpus, *predicted.values()) for note in each.notes] + rate.notes():
        logger.info(note)
    for path, timelines in predicted.items():
        refuse_misfits(path, timelines, corpus)
    return replace(corpus, notes=corpus.notes + rate.notes()), predicted


def _read_merged(paths: Sequence[Path], options: ReadOptions) -> Corpus:
    corpora = {path: _read(path, options) for path in dict.fromkeys(paths)}
    if not options.about:
        corpora = {
            path: with_metadata_files(corpus, path if path.is_dir() else path.parent)
            for path, corpus in corpora.items()
        }
    if options.procedure is not None:
        corpora = {path: in_terms_of(options.procedure, corpus, path) for path, corpus in corpora.items()}
    return with_frame_rates(merged(corpora), options.frames_fps)


def _read(path: Path, options: ReadOptions) -> Corpus:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give the folder that holds the labels.")
    layouts = [layout for layout in _PUBLIC_LAYOUTS if layout.recognises(path)]
    if not layouts and cataract101.is_prediction(path, options):
        layouts = [cataract101]
    if len(layouts) > 1:
        names = " and ".join(layout.__name__.rpartition(".")[2] for layout in layouts)
        raise InputError(f"{path} holds several datasets ({names}). Give the folder of one.")
    if not layouts:
        return own_cases.read(path, options)  # last, since it takes any table
    corpus = layouts[0].read(path, options)
    if not corpus.cases:
        raise InputError(f"{path} holds no case with labels. {' '.join(corpus.notes[:1])} Add its labels.")
    renamed = respelt(corpus.cases, {case.name for case in options.about})
    cases = {renamed[name]: replace(case, name=renamed[name]) for name, case in corpus.cases.items()}
    return _without_unused_tracks(replace(corpus, cases=cases))


def _without_unused_tracks(corpus: Corpus) -> Corpus:
    """Drop tracks that no case has, so that no model offers answers that it never learnt."""
    used = {name for case in corpus.cases.values() for name in case.tracks}
    tracks = {name: track for name, track in corpus.procedure.tracks.items() if name in used}
    return replace(corpus, procedure=replace(corpus.procedure, tracks=tracks))
