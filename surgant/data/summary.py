"""What `surgant inspect` prints about a corpus."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from processing_surgant.procedure import Track
from surgant.data.case import Case, Corpus
from surgant.data.checks import VideoFacts
from surgant.data.timeline import Timeline
from surgant.times import format_time


def gaps(timeline: Timeline, duration: float) -> list[tuple[float, float]]:
    """Return the stretches that no label covers, the start and the tail included."""
    found, covered = [], 0.0
    for start, end in (*(segment[:2] for segment in timeline), (duration, duration)):
        if start > covered + 1e-6:
            found.append((covered, start))
        covered = max(covered, end)
    return found


def as_json(corpus: Corpus, videos: Mapping[str, VideoFacts]) -> dict[str, Any]:
    """Return each case's duration, parts and segments, and each track's labels."""
    cases = {
        name: {
            "duration": _duration(case, videos),
            "parts": [str(part) for part in case.parts],
            "frame_rate": videos[name].frame_rate if name in videos else None,
            "metadata": dict(case.metadata),
            "segments": {
                track: [[float(segment.start), float(segment.end), segment.label] for segment in timeline]
                for track, timeline in case.tracks.items()
            },
        }
        for name, case in corpus.cases.items()
    }
    tracks = {
        name: {"exclusive": track.exclusive, "labels": track.names}
        for name, track in corpus.procedure.tracks.items()
    }
    return {"cases": cases, "tracks": tracks}


def as_tables(corpus: Corpus, videos: Mapping[str, VideoFacts]) -> str:
    """Return a table of the cases, then one of the labels of each track."""
    cases = corpus.cases.values()
    total = format_time(sum(_duration(case, videos) for case in cases))
    tracks = list(corpus.procedure.tracks.values())
    header = ["case", "parts", "duration", "fps", "size", *(track.name for track in tracks)]
    rows = [
        [*_video_cells(case, videos), *(_coverage(case, track, _duration(case, videos)) for track in tracks)]
        for case in cases
    ]
    for column in ("surgeon", "site"):
        if any(column in case.metadata for case in cases):
            header.append(column)
            rows = [[*row, case.metadata.get(column, "-")] for row, case in zip(rows, cases, strict=True)]
    if any(case.written_questions for case in cases):
        header.append("questions")
        rows = [[*row, len(case.written_questions)] for row, case in zip(rows, cases, strict=True)]
    title = f"{corpus.procedure.name}: {_count(len(cases), 'case')}, {len(videos)} with video, {total} in all"
    return "\n\n".join([title, _table(rows, header), *(_label_table(track, corpus) for track in tracks)])


def _duration(case: Case, videos: Mapping[str, VideoFacts]) -> float:
    return videos[case.name].duration if case.name in videos else float(case.labelled_end)


def _video_cells(case: Case, videos: Mapping[str, VideoFacts]) -> list[object]:
    video = videos.get(case.name)
    picture = [f"{video.frame_rate:.4g}", "{}x{}".format(*video.size)] if video else ["-", "-"]
    return [case.name, len(case.parts), format_time(_duration(case, videos)), *picture]


def _coverage(case: Case, track: Track, duration: float) -> str:
    if track.name not in case.tracks or not duration:
        return "-"
    timeline = case.tracks[track.name]
    unlabelled = gaps(timeline, duration)
    share = 1 - sum(end - start for start, end in unlabelled) / duration
    text = f"{share:.0%} in {_count(len(timeline), 'segment')}"
    if not track.exclusive or not unlabelled:
        return text
    start, end = max(unlabelled, key=lambda gap: gap[1] - gap[0])
    return f"{text}, {_count(len(unlabelled), 'gap')} (longest {format_time(start)}-{format_time(end)})"


def _label_table(track: Track, corpus: Corpus) -> str:
    lengths: dict[str, list[float]] = defaultdict(list)
    cases: Counter[str] = Counter()
    for case in corpus.cases.values():
        segments = case.tracks.get(track.name, ())
        cases.update({segment.label for segment in segments})
        for segment in segments:
            lengths[segment.label].append(segment.end - segment.start)
    rows = [
        [
            label,
            cases[label],
            len(lengths[label]),
            format_time(sum(lengths[label])),
            format_time(statistics.median(lengths[label])) if lengths[label] else "-",
        ]
        for label in track.names
    ]
    name = track.name if track.exclusive else f"{track.name} (may overlap)"
    return _table(rows, [name, "cases", "segments", "in all", "median"])


def _table(rows: Sequence[Sequence[object]], header: Sequence[str]) -> str:
    return tabulate(rows, header, disable_numparse=True)  # the case 007 is not the number 7


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
