"""Joining the cases of several folders under one procedure."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
from natsort import natsorted

from modeling_surgant.workflow_groups import metadata_key
from processing_surgant.procedure import Procedure, Track, label_key
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.timeline import Timeline
from surgant.video import fingerprint

_END_SLACK = 2  # seconds by which two copies of one label file may differ in length


def merged(corpora: Mapping[Path, Corpus]) -> Corpus:
    """Return all the cases. Two of one name become one if their labels agree."""
    first, *_ = corpora.values()
    procedure = first.procedure
    for path, corpus in corpora.items():
        procedure = _extended(procedure, corpus.procedure, path)
    cases: dict[str, Case] = {}
    origins: dict[str, Path] = {}
    for path, corpus in corpora.items():
        for name, case in in_terms_of(procedure, corpus, path).cases.items():
            if name in cases and (difference := _difference(cases[name], case)):
                raise InputError(
                    f"{origins[name]} and {path} both have a case {name}, but {difference}. "
                    "If they are two operations, rename one; otherwise remove the wrong copy."
                )
            cases[name] = _joined(cases[name], case) if name in cases else case
            origins.setdefault(name, path)
    published = [astuple(corpus.published_split) for corpus in corpora.values() if corpus.published_split]
    sides = (tuple(dict.fromkeys(sum(names, ()))) for names in zip(*published, strict=True))
    return Corpus(
        procedure,
        {name: cases[name] for name in natsorted(cases)},
        Split(*sides) if published else None,
        [note for corpus in corpora.values() for note in corpus.notes],
        first.test_share,
    )


def in_terms_of(procedure: Procedure, corpus: Corpus, path: Path) -> Corpus:
    """Return the corpus with another procedure's tracks and spellings, refusing a label that it lacks."""
    if corpus.procedure == procedure:
        return corpus
    foreign = [name for name in corpus.procedure.tracks if name not in procedure.tracks]
    has_questions = any(case.written_questions for case in corpus.cases.values())
    if len(foreign) == len(corpus.procedure.tracks) and not has_questions:
        raise InputError(
            f"{path} labels {', '.join(foreign)}, but `{procedure.name}` has the tracks: "
            f"{', '.join(procedure.tracks) or 'none'}. Give data of the same kind of operation."
        )
    cases = {}
    for name, case in corpus.cases.items():
        tracks = {
            track: _respelt(timeline, procedure.tracks[track], f"{path}, case {name}")
            for track, timeline in case.tracks.items()
            if track not in foreign
        }
        cases[name] = replace(case, tracks=tracks)
    notes = [f"{path}: `{procedure.name}` has no track `{name}`, so it is left out." for name in foreign]
    return replace(corpus, procedure=procedure, cases=cases, notes=corpus.notes + notes)


def _respelt(timeline: Timeline, track: Track, place: str) -> Timeline:
    segments = []
    for segment in timeline:
        if (label := track.find(segment.label)) is None:
            raise InputError(
                f"{place}: `{segment.label}` is not a known {track.name}. Use {', '.join(track.names)}."
            )
        segments.append(segment._replace(label=label.name))
    return Timeline(segments)


def _extended(procedure: Procedure, other: Procedure, path: Path) -> Procedure:
    """Return the procedure with the other's further tracks and labels."""
    ours, theirs = (
        {(name, label_key(label)) for name in one.exclusive_tracks for label in one.tracks[name].names}
        for one in (procedure, other)
    )
    if ours and theirs and not ours & theirs:
        raise InputError(
            f"{path} shares no label with the folders before it, so it seems to be another kind of "
            "operation. Use it on its own, or give all the folders one procedure.yaml."
        )
    tracks = dict(procedure.tracks)
    for name, track in other.tracks.items():
        known = tracks.setdefault(name, track)
        new = tuple(label for label in track.labels if not known.find(label.name))
        if known.exclusive != track.exclusive:
            raise InputError(
                f"{path}: labels of the track `{name}` may overlap in one folder and not in another. "
                "Give both folders the same procedure.yaml."
            )
        tracks[name] = replace(known, labels=known.labels + new)
    return replace(procedure, tracks=tracks)


def _difference(one: Case, other: Case) -> str | None:
    """Say how two cases differ. Labels are compared at whole seconds, as copies are often kept at 1 fps."""
    for track in sorted(one.tracks.keys() & other.tracks.keys()):
        a, b = one.tracks[track], other.tracks[track]
        names = sorted({segment.label for segment in (*a, *b)})
        seconds = np.arange(0, max(min(a.end, b.end), max(a.end, b.end) - _END_SLACK))
        differs = (a.presence(seconds, names) != b.presence(seconds, names)).any(axis=1)
        if differs.any():
            return f"their {track} labels differ at second {differs.argmax()}"
    if one.written_questions and other.written_questions and one.written_questions != other.written_questions:
        return "their written questions differ"
    for column in sorted(one.metadata.keys() & other.metadata.keys()):
        if metadata_key(one.metadata[column]) != metadata_key(other.metadata[column]):
            return f"they differ in their {column}"
    are_two_videos = one.parts and other.parts and one.parts != other.parts
    if are_two_videos and fingerprint(one.parts) != fingerprint(other.parts):
        return "their videos differ"
    return None


def _joined(one: Case, other: Case) -> Case:
    main, spare = (other, one) if other.parts and not one.parts else (one, other)
    return replace(
        main,
        tracks={**spare.tracks, **main.tracks},
        metadata={**spare.metadata, **main.metadata},
        written_questions=main.written_questions or spare.written_questions,
        out_of_view=main.out_of_view or spare.out_of_view,
        occluded=main.occluded or spare.occluded,
    )
