"""From the folders that a user names to one corpus."""

import logging
import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.case_names import respelt
from surgant.data.merge import in_terms_of, merged
from surgant.data.readers import cholec80, endovis, jigsaws, own_cases, pitvis
from surgant.data.readers.options import ReadOptions, Rules

logger = logging.getLogger(__name__)

_PUBLIC_LAYOUTS = (cholec80, pitvis, endovis, jigsaws)


def read_corpus(
    folders: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    rules: Rules = "default",
    procedure: Procedure | None = None,
    label_fps: float | None = None,
    about: Collection[Case] = (),
) -> Corpus:
    """Read one or more folders, each in any known layout, and log what was odd in them.

    Given a `procedure`, such as a checkpoint's, the corpus has that procedure and its spellings.
    Predictions take the names, frame rates and lengths of the cases that they are `about`.
    """
    paths = [Path(path) for path in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
    options = ReadOptions(rules, procedure, label_fps, about)
    corpora = {path: _read(path, options) for path in dict.fromkeys(paths)}
    if procedure is not None:
        corpora = {path: in_terms_of(procedure, corpus, path) for path, corpus in corpora.items()}
    corpus = merged(corpora)
    for note in corpus.notes:
        logger.info(note)
    return corpus


def _read(path: Path, options: ReadOptions) -> Corpus:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give the folder that holds the labels.")
    layouts = [layout for layout in _PUBLIC_LAYOUTS if layout.recognises(path)]
    if len(layouts) > 1:
        names = " and ".join(layout.__name__.rpartition(".")[2] for layout in layouts)
        raise InputError(f"{path} holds several datasets ({names}). Give the folder of one.")
    if layouts:
        corpus = layouts[0].read(path, options)
        if not corpus.cases:
            raise InputError(
                f"{path} holds no case with labels. {' '.join(corpus.notes[:1])} Add its labels."
            )
        renamed = respelt(corpus.cases, {case.name for case in options.about})
        cases = {renamed[name]: replace(case, name=renamed[name]) for name, case in corpus.cases.items()}
        return _without_unused_tracks(replace(corpus, cases=cases))
    if own_cases.recognises(path):  # last, since it takes any table
        return own_cases.read(path, options)
    raise InputError(
        f"{path} holds no labels in a known layout. Give the top folder of Cholec80, PitVis, EndoVis18-VQA "
        "or JIGSAWS, or add an annotations.csv with the columns case, start, end and label."
    )


def _without_unused_tracks(corpus: Corpus) -> Corpus:
    """Drop tracks that no case has, so that no model offers answers that it never learnt."""
    used = {name for case in corpus.cases.values() for name in case.tracks}
    tracks = {name: track for name, track in corpus.procedure.tracks.items() if name in used}
    return replace(corpus, procedure=replace(corpus.procedure, tracks=tracks))
