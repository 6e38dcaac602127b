"""From the spans that importers found to cases and their procedure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from natsort import natsorted

from processing_surgant.procedure import INSTRUMENT, Procedure, Track, label_key
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.case_names import case_key, without_video_suffix
from surgant.data.importers.findings import Findings, Place, Span, SpanColumns
from surgant.data.overlaps import apart, first_conflict
from surgant.data.problems import some_of
from surgant.data.step_phases import phases_from_steps
from surgant.data.timeline import Segment, Timeline
from surgant.data.vocabulary import (
    DEFAULT_TRACK,
    OVERLAPPING_TRACK,
    STANDARD_TRACKS,
    Vocabulary,
    in_usual_order,
    lookalikes,
    track_name,
    usual_spelling,
)
from surgant.times import format_time

_Spellings = Mapping[tuple[str, str], tuple[str, str]]  # from a track and a label as written to their names


def assemble(findings: Findings, vocabulary: Vocabulary) -> Corpus:
    """Return the cases, without their videos. What is wrong is added to the findings."""
    _join_parts(findings)
    names, spellings = _case_names(findings), _spellings(findings, vocabulary)
    tracks: dict[str, Track] = {}
    timelines: dict[str, dict[str, Timeline]] = defaultdict(dict)
    for name, written in sorted(_by_track(findings, names, spellings).items()):
        # A case at a time, or a long sheet would be held twice.
        by_case: Iterable[tuple[str, list[Span]]] = (
            (case, _distinct(name, case, written[case], spellings, findings)) for case in natsorted(written)
        )
        track = vocabulary.tracks.get(name) or Track(name, (), exclusive=name != INSTRUMENT)
        if name not in vocabulary.tracks and _may_overlap(written.values()):
            by_case = list(by_case)
            track = _overlapping(track, by_case, findings.notes)
        for case, held in by_case:
            if held:
                timelines[case][track.name] = Timeline(
                    Segment(span.start, span.end, span.label, span.confidence)
                    for span in (apart(held, track.name, findings) if track.exclusive else held)
                )
        labelled = [
            timelines[case][track.name] for case in natsorted(timelines) if track.name in timelines[case]
        ]
        if labelled:
            tracks[track.name] = track if track.labels else _with_labels(track, labelled, findings)
    _add_phases(tracks, timelines.values(), vocabulary)
    findings.incomplete |= {names.get(case, case) for case in findings.incomplete}
    if blank := natsorted(set(names.values()) - timelines.keys()):
        findings.notes.append(f"No time is labelled in {some_of(blank)}.")
    order = [name for name in dict.fromkeys([*STANDARD_TRACKS, *tracks]) if name in tracks]
    cases = {
        case: Case(case, {name: timelines[case][name] for name in order if name in timelines[case]})
        for case in natsorted(timelines)
    }
    _record_clocks(cases, names, findings.spans)
    return Corpus(Procedure(vocabulary.procedure_name, {name: tracks[name] for name in order}), cases)


def _record_clocks(cases: dict[str, Case], names: Mapping[str, str], groups: Iterable[SpanColumns]) -> None:
    for group in groups:
        if case := cases.get(names[group.case]):
            last_time = max(case.rows_end or 0, group.last_time or float(group.ends.max()))
            cases[case.name] = replace(case, label_fps=case.label_fps or group.rate, rows_end=last_time)


def _join_parts(findings: Findings) -> None:
    """Put labels that were made on one part of a case on the clock of the whole."""
    for group in findings.spans:
        if part := findings.videos.part(group.case):
            with findings.problems.collecting(group.source):
                group.case, path = part
                video = findings.videos.facts(group.case)
                start = video.part_starts.get(path, 0) if video else 0
                group.starts, group.ends = (group.starts + start).round(6), (group.ends + start).round(6)
                group.part, group.last_time = path.name, group.last_time and group.last_time + start


def _case_names(findings: Findings) -> dict[str, str]:
    """Return the one name for each spelling of a case."""
    spellings: Counter[str] = Counter()
    for group in findings.spans:
        spellings[group.case] += len(group.labels)
    alike: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for spelling, count in spellings.items():
        alike[case_key(spelling)][without_video_suffix(spelling)] += count
    usual = {key: usual_spelling(counts) for key, counts in alike.items()}
    return {spelling: findings.videos.name(spelling) or usual[case_key(spelling)] for spelling in spellings}


def _spellings(findings: Findings, vocabulary: Vocabulary) -> _Spellings:
    """Return the track of each label, and its one spelling. Unknown labels and unlabelled time have none."""
    counts: Counter[tuple[str, str]] = Counter()
    places: dict[tuple[str, str], Place] = {}
    for group in findings.spans:
        firsts = dict(zip(group.labels[::-1], group.spots[::-1], strict=True))
        for label, count in Counter(group.labels).items():
            counts[group.track, label] += count
            places.setdefault((group.track, label), Place(group.source, firsts[label]))
    alike: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    keys = {}
    for written, count in counts.items():
        if findings.problems.is_full:
            break
        track_spelling, spelling = written
        if findings.meanings and not vocabulary.declares(spelling):
            spelling = findings.meanings.get(
                (track_name(track_spelling) or DEFAULT_TRACK, spelling), spelling
            )
        again = f" ({count} times in all)" if count > 1 else ""
        with findings.problems.collecting(f"{places[written]}{again}"):
            track, name = vocabulary.resolve(track_spelling, spelling)
            keys[written] = (track, label_key(name or spelling))
            alike[keys[written]][name or spelling] += count
    if unknown := counts.keys() - keys.keys():
        findings.incomplete.update(
            group.case for group in findings.spans if any((group.track, x) in unknown for x in group.labels)
        )
    for written, (track, _) in keys.items():
        pieces = re.split(r"[,;+|&]| and ", written[1]) if track == INSTRUMENT else []
        is_list = len(pieces) > 1 and any((track, label_key(piece)) in alike for piece in pieces)
        if is_list and not vocabulary.declares(written[1]):
            with findings.problems.collecting(str(places[written])):
                raise InputError(
                    f"{written[1]!r} seems to list several instruments. Give each a row of its own or, if "
                    "it is one, declare it in procedure.yaml."
                )
    usual = {key: usual_spelling(counts) for key, counts in alike.items()}
    return {written: (key[0], usual[key]) for written, key in keys.items() if usual[key]}


def _by_track(
    findings: Findings, names: Mapping[str, str], spellings: _Spellings
) -> dict[str, dict[str, list[SpanColumns]]]:
    """Return, for each track and case, the groups of spans that hold some of its labels."""
    tracks: dict[str, dict[str, list[SpanColumns]]] = defaultdict(lambda: defaultdict(list))
    for group in findings.spans:
        for track in {
            found[0] for label in set(group.labels) if (found := spellings.get((group.track, label)))
        }:
            tracks[track][names[group.case]].append(group)
    instants = (
        str(Place(group.source, group.spots[index]))
        for group in findings.spans
        for index in (group.starts == group.ends).nonzero()[0]
        if group.labels[index]
    )
    if listed := some_of(instants, 3):
        findings.notes.append(f"Labels of no length are left out: {listed}.")
    return tracks


def _distinct(
    track: str, case: str, groups: list[SpanColumns], spellings: _Spellings, findings: Findings
) -> list[Span]:
    """Return one track of one case in order, without repeats. Files that both have it must agree."""
    parts: dict[str, dict[str, dict[tuple[float, float, str], Span]]] = defaultdict(dict)
    for group in groups:
        found = parts[group.part].setdefault(group.source, {})
        for span in group:
            name, label = spellings.get((span.track, span.label), ("", ""))
            if name == track and span.end > span.start:
                found.setdefault(
                    (span.start, span.end, label), span if label == span.label else span._replace(label=label)
                )
    spans: dict[tuple[float, float, str], Span] = {}
    for sources in parts.values():
        (source, kept), *others = sources.items()
        for other, found in others:
            if differing := kept.keys() ^ found.keys():
                findings.problems.add(
                    f"{source} and {other} both label {case}, and differ from "
                    f"{format_time(min(differing)[0])} on. Remove the wrong one, or name different tracks."
                )
        spans |= kept
    return [spans[key] for key in sorted(spans)]


def _may_overlap(cases: Iterable[list[SpanColumns]]) -> bool:
    """An export's labels may overlap, unless their track is called phase, step or gesture."""
    groups = (group for groups in cases for group in groups)
    return all(group.exported and track_name(group.track) not in STANDARD_TRACKS for group in groups)


def _overlapping(track: Track, cases: Iterable[tuple[str, list[Span]]], notes: list[str]) -> Track:
    """Return a track that is not exclusive, if two of its labels do overlap."""
    if not (conflict := next(filter(None, (first_conflict(held) for _, held in cases)), None)):
        return track
    (earlier, later), name = conflict, OVERLAPPING_TRACK if track.name == DEFAULT_TRACK else track.name
    notes.append(
        f"{later.place}: {later.label!r} overlaps {earlier.label!r} ({earlier.place.spot}), so the labels "
        f"make a track `{name}` that is not exclusive and has no forecast. If they are phases, correct the "
        "overlap."
    )
    return Track(name, (), exclusive=False)


def _with_labels(track: Track, timelines: Iterable[Timeline], findings: Findings) -> Track:
    """Give a track the labels that occur. A legend's ids stay as aliases, which predictions may use."""
    ids = {
        label_key(meaning): (number,)
        for (name, number), meaning in findings.meanings.items()
        if name == track.name
    }
    labels = (
        replace(label, aliases=ids.get(label_key(label.name), ())) for label in in_usual_order(timelines)
    )
    track = replace(track, labels=tuple(labels))
    findings.notes += [
        f"The {track.name} labels {one!r} and {other!r} look alike, and count as two. "
        "If they are one, correct the spelling."
        for one, other in lookalikes(track.names)
    ]
    return track


def _add_phases(
    tracks: dict[str, Track], cases: Iterable[dict[str, Timeline]], vocabulary: Vocabulary
) -> None:
    """Give phases to the cases that have only steps, if the procedure says which step is in which phase."""
    steps = tracks.get("step")
    if steps and DEFAULT_TRACK in vocabulary.tracks and any(label.phase for label in steps.labels):
        tracks[DEFAULT_TRACK] = vocabulary.tracks[DEFAULT_TRACK]
        for timelines in cases:
            if "step" in timelines and DEFAULT_TRACK not in timelines:
                timelines[DEFAULT_TRACK] = phases_from_steps(timelines["step"], steps)
