"""From the spans that importers found to cases and their procedure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from natsort import natsorted

from processing_surgant.procedure import INSTRUMENT, Procedure, Track, label_key
from surgant.data.case import Case, Corpus
from surgant.data.case_names import case_key, without_video_suffix
from surgant.data.importers.findings import Findings, Span
from surgant.data.problems import some_of
from surgant.data.step_phases import phases_from_steps
from surgant.data.timeline import Segment, Timeline
from surgant.data.vocabulary import (
    DEFAULT_TRACK,
    STANDARD_TRACKS,
    Vocabulary,
    in_usual_order,
    lookalikes,
    track_name,
    usual_spelling,
)
from surgant.times import format_time

# In an annotation tool, one label is often stopped just after the next is started.
_HANDOVER_SECONDS = 0.5
_OVERLAPPING_TRACK = "behaviour"


def assemble(findings: Findings, vocabulary: Vocabulary) -> Corpus:
    """Return the cases, without their videos. What is wrong is added to the findings."""
    names = _case_names(findings)
    tracks: dict[str, Track] = {}
    timelines: dict[str, dict[str, Timeline]] = defaultdict(dict)
    for name, spans in sorted(_by_track(findings, vocabulary).items()):
        written = defaultdict(list)
        for span in spans:
            written[names[span.case]].append(span)
        by_case = {case: _distinct(written[case], case, findings) for case in natsorted(written)}
        track = vocabulary.tracks.get(name) or _undeclared_track(name, by_case)
        for case, held in by_case.items():
            apart = _apart(held, track.name, findings) if track.exclusive else held
            timelines[case][track.name] = Timeline(
                Segment(span.start, span.end, span.label, span.confidence) for span in apart
            )
        if not track.labels:
            track = replace(track, labels=in_usual_order(timelines[case][track.name] for case in by_case))
            findings.notes += [
                f"The {track.name} labels {one!r} and {other!r} look alike, and count as two. "
                "If they are one, correct the spelling."
                for one, other in lookalikes(track.names)
            ]
        tracks[track.name] = track
    _add_phases(tracks, timelines.values(), vocabulary)
    findings.incomplete |= {names.get(case, case) for case in findings.incomplete}
    if blank := natsorted(set(names.values()) - timelines.keys()):
        findings.notes.append(f"No time is labelled in {some_of(blank)}.")
    order = [name for name in dict.fromkeys([*STANDARD_TRACKS, *tracks]) if name in tracks]
    cases = {
        case: Case(case, {name: timelines[case][name] for name in order if name in timelines[case]})
        for case in natsorted(timelines)
    }
    return Corpus(Procedure(vocabulary.procedure_name, {name: tracks[name] for name in order}), cases)


def _case_names(findings: Findings) -> dict[str, str]:
    """Return the one name for each spelling of a case."""
    spellings = Counter(span.case for span in findings.spans)
    alike: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for spelling, count in spellings.items():
        alike[case_key(spelling)][without_video_suffix(spelling)] += count
    usual = {key: usual_spelling(counts) for key, counts in alike.items()}
    return {spelling: findings.videos.name(spelling) or usual[case_key(spelling)] for spelling in spellings}


def _by_track(findings: Findings, vocabulary: Vocabulary) -> dict[str, list[Span]]:
    """Return each track's spans, with one spelling for each label."""
    written = defaultdict(list)
    for span in findings.spans:
        written[span.track, span.label].append(span)
    alike: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    resolved = []
    for (track_spelling, spelling), spans in written.items():
        if findings.problems.is_full:
            break
        again = f" ({len(spans)} times in all)" if len(spans) > 1 else ""
        with findings.problems.collecting(f"{spans[0].place}{again}"):
            track, label = vocabulary.resolve(track_spelling, spelling)
            key = (track, label_key(label or spelling))
            alike[key][label or spelling] += len(spans)
            resolved.append((key, spans))
            continue
        findings.incomplete.update(span.case for span in spans)
    usual = {key: usual_spelling(counts) for key, counts in alike.items()}
    tracks: dict[str, list[Span]] = defaultdict(list)
    for key, spans in resolved:
        if label := usual[key]:
            respelt = spans if spans[0].label == label else (span._replace(label=label) for span in spans)
            tracks[key[0]] += (span for span in respelt if span.end > span.start)
    if instants := [str(span.place) for span in findings.spans if span.label and span.end == span.start]:
        findings.notes.append(f"Labels of no length are left out: {some_of(instants, 3)}.")
    return {track: spans for track, spans in tracks.items() if spans}


def _distinct(spans: list[Span], case: str, findings: Findings) -> list[Span]:
    """Return one track of one case in order, without repeats. Files that both have it must agree."""
    sources: dict[str, dict[tuple[float, float, str], Span]] = defaultdict(dict)
    for span in spans:
        sources[span.place.source].setdefault((span.start, span.end, span.label), span)
    (source, kept), *others = sources.items()
    for other, found in others:
        if differing := kept.keys() ^ found.keys():
            findings.problems.add(
                f"{source} and {other} both label {case}, and differ from "
                f"{format_time(min(differing)[0])} on. Remove the wrong one, or name different tracks."
            )
    return [kept[key] for key in sorted(kept)]


def _undeclared_track(name: str, by_case: dict[str, list[Span]]) -> Track:
    """Instruments may overlap. So may an export's labels, unless their track is phase, step or gesture."""
    spans = [span for held in by_case.values() for span in held]
    may_overlap = all(span.exported and track_name(span.track) not in STANDARD_TRACKS for span in spans)
    if may_overlap and any(not _is_handover(*pair) for held in by_case.values() for pair in _overlaps(held)):
        return Track(_OVERLAPPING_TRACK if name == DEFAULT_TRACK else name, (), exclusive=False)
    return Track(name, (), exclusive=name != INSTRUMENT)


def _overlaps(spans: list[Span]) -> Iterator[tuple[Span, Span]]:
    """Yield each span that starts too early, after the one that is still running."""
    running = None
    for span in spans:
        if running and span.start < running.end:
            yield running, span
        if not running or span.end > running.end:
            running = span


def _is_handover(earlier: Span, later: Span) -> bool:
    slack = _HANDOVER_SECONDS if earlier.exported else 1e-6
    return earlier.start < later.start and earlier.end < later.end and earlier.end - later.start <= slack


def _apart(spans: list[Span], track: str, findings: Findings) -> list[Span]:
    """Return the spans of an exclusive track, each ending no later than the next one starts."""
    ends: dict[Span, float] = {}
    for earlier, later in _overlaps(spans):
        if _is_handover(earlier, later):
            ends.setdefault(earlier, later.start)
            continue
        findings.problems.add(
            f"{later.place}: {later.label!r} starts at {later.start:g} s and overlaps {earlier.label!r} "
            f"({earlier.place.spot}), which lasts until {earlier.end:g} s, but a case has one {track} "
            "at a time. Correct the times, or use a track with `exclusive: false` in procedure.yaml."
        )
    if ends:
        findings.notes.append(
            f"{spans[0].place.source}: {len(ends)} {track} labels ran up to {_HANDOVER_SECONDS} s "
            "into the next one, and now end where it starts."
        )
    return [span._replace(end=ends[span]) if span in ends else span for span in spans]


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
