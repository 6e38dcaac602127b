"""The course of the operation, in order, assembled from the procedure's sentences and measured times."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, groupby, pairwise

import numpy as np

from processing_surgant.procedure import INSTRUMENT
from surgant.analysis.content import Analysis
from surgant.analysis.stretches import Stretch, by_label, returning, total_seconds
from surgant.report.comparison import compare
from surgant.report.grouping import bridged, commonest_round, rapid_seconds, told_together
from surgant.report.phrases import Sentence, capitalised, how_often, listed, spoken, usual_range

MOST_NAMED = 5  # in one group
SEEN_SHARE = 0.2  # an instrument is named if it is seen for this share of a sentence's time

_NEXT = ("Next came {}, for {}", "It was followed by {}, which took {}", "Then came {}, lasting {}")
_BACK = ("Work returned to {} for {}", "Then it was back to {}, for {}")


def tell_course(analysis: Analysis) -> list[Sentence]:
    """Return sentences that cover the coarsest track, each followed by those of finer tracks within it."""
    coarsest, *finer = analysis.exclusive_tracks
    chapters = list(_Teller(analysis, coarsest, []).sentences())
    starts = [chapter.start for chapter in chapters]
    nested = [
        replace(each, nested=True) for track in finer for each in _Teller(analysis, track, starts).sentences()
    ]
    blind = {(chapter.start, chapter.end) for chapter in chapters if not chapter.labels}
    nested = [each for each in nested if each.labels or (each.start, each.end) not in blind]
    course = sorted(chapters + nested, key=lambda each: (_chapter(each, starts), each.nested, each.start))
    for track in analysis.overlapping_tracks:
        course = list(_with_seen(course, analysis, track))
    return course


def _chapter(span: Sentence | Stretch, starts: list[float]) -> int:
    return bisect_right(starts, (span.start + span.end) / 2)


class _Teller:
    """Tells one exclusive track."""

    def __init__(self, analysis: Analysis, track: str, chapter_starts: list[float]) -> None:
        self.track = analysis.procedure.tracks[track]
        self.stretches, self.unseen = bridged(analysis.stretches(track))
        self.comparisons = compare(analysis, track)
        self.returns = set(returning(self.stretches))
        self.rapid = rapid_seconds(track, analysis.duration)
        self.undescribed = {label.name: label.sentences[0] for label in self.track.labels if label.sentences}
        self.transitions, self.ways_back = cycle(_NEXT), cycle(_BACK)
        self.before = {later: earlier for earlier, later in pairwise(self.stretches)}
        self.chapter_starts = chapter_starts  # none for the coarsest track, whose sentences are the chapters
        self.latest: str | None = None  # the last label that was told with confidence
        # Beside steps, a phase's name is often a mere adjective, such as "sellar".
        self.name_form = "the {} phase" if track == "phase" and "step" in analysis.timelines else "{}"

    def sentences(self) -> Iterator[Sentence]:
        """Yield a sentence for each stretch, or for each run of minor ones within a chapter."""
        for _, chapter in groupby(self.stretches, self._chapter):
            for told in told_together(chapter, self.returns, self.rapid):
                yield self._several(told) if told[1:] else self._one(told[0])
                self.latest = next((each.label for each in told[::-1] if each.confident), self.latest)

    def _one(self, stretch: Stretch) -> Sentence:
        start, end, label, confidence = stretch
        name, seconds = self.track.name, spoken(stretch.seconds)
        if label is None:
            text = f"For {seconds} the model cannot tell the {name}."
            return Sentence(start, end, text, name, marks=("cannot tell",))
        unseen, unseen_marks = self._unseen([stretch])
        if stretch.uncertain:
            text = f"For {seconds} the {name} is uncertain; the likeliest is {label} ({confidence:.0%})"
            return Sentence(
                start, end, f"{text}{unseen}.", name, (label,), marks=("uncertain", *unseen_marks)
            )
        text = self._clause(stretch).format(self.name_form.format(label), seconds)
        marks = ["return"] if stretch in self.returns else []
        comparison = self.comparisons[label]
        longest = max(comparison.visits, key=lambda visit: visit.seconds)
        if comparison.usual and comparison.verdict and start <= longest.start < end:
            word = {"long": "longer", "short": "shorter"}[comparison.verdict]
            alone = all(start <= visit.start < end for visit in comparison.visits)
            link = "," if alone else f"; at {spoken(comparison.seconds)} in all, it was"
            text += f"{link} much {word} than the usual {usual_range(comparison.usual)}"
            marks.append(comparison.verdict)
        description = (self.undescribed.pop(label),) if label in self.undescribed else ()
        return Sentence(start, end, f"{text}{unseen}.", name, (label,), description, (*marks, *unseen_marks))

    def _unseen(self, stretches: list[Stretch]) -> tuple[str, tuple[str, ...]]:
        """Return the clause and the mark for the time within the stretches that has no label."""
        seconds = sum(self.unseen[each.start] if each.label else each.seconds for each in stretches)
        if not seconds:
            return "", ()
        return f"; for {spoken(seconds)} of this the model cannot tell", ("cannot tell",)

    def _clause(self, stretch: Stretch) -> str:
        before = self.before.get(stretch)
        if len(self.stretches) == 1:
            return "The whole recording shows {}, for {}"
        if stretch in self.returns:
            return next(self.ways_back)
        if stretch.label == self.latest:
            return "Work on {} carried on for {}"
        if before is None and not self.chapter_starts:
            return "The recording opens with {}, for {}"
        if before is None or self._chapter(before) != self._chapter(stretch):
            return "It began with {}, for {}"
        if not before.confident:
            return "After that came {}, for {}"
        if stretch == self.stretches[-1]:
            return "Last came {}, for {}" if self.chapter_starts else "The recording ends with {}, for {}"
        return next(self.transitions)

    def _chapter(self, stretch: Stretch) -> int:
        return _chapter(stretch, self.chapter_starts)

    def _several(self, group: list[Stretch]) -> Sentence:
        text, named = _pattern(group, self.track.name)
        unseen, marks = self._unseen(group)
        confident = by_label(each for each in group if each.confident)
        if uncertain := total_seconds(each for each in group if each.uncertain):
            marks = ("uncertain", *marks)
            text += f"; {spoken(uncertain)} of this is uncertain" if confident else ""
        new = [label for label in named if label in confident and label in self.undescribed]
        details = tuple(f"{capitalised(label)}: {self.undescribed.pop(label)}" for label in new)
        span = group[0].start, group[-1].end
        return Sentence(*span, f"{text}{unseen}.", self.track.name, tuple(named), details, marks)


def _pattern(group: list[Stretch], track: str) -> tuple[str, list[str]]:
    """Return how the labels of several stretches follow each other, and the labels that this names."""
    visits, seconds = by_label(group), spoken(total_seconds(group))
    longest = sorted(visits, key=lambda label: -total_seconds(visits[label]))[:MOST_NAMED]
    round_, repeats = commonest_round(group)
    named = [label for label in visits if label in longest or label in round_]
    more = [f"{len(visits) - len(named)} more"] * (len(visits) > len(named))
    if not any(each.confident for each in group):
        return f"For {seconds} the {track} is uncertain; the model suggests {listed(named + more)}", named
    if len(visits) == 1:
        return f"For {seconds}, {named[0]} was seen on and off", named
    worded = {
        label: label if any(v.confident for v in visits[label]) else f"possibly {label}" for label in named
    }
    if all(len(each) == 1 for each in visits.values()):
        return f"In quick succession came {listed([*worded.values(), *more])}, in {seconds} together", named
    if round_:
        sequence = " → ".join(worded[label] for label in round_)
        text = f"Over {seconds}, the sequence {sequence} was run {how_often(repeats)}"
        rest = [worded[label] for label in named if label not in round_] + more
        return f"{text}, along with {listed(rest)}" if rest else text, named
    counted = [f"{worded[label]} ({how_often(len(visits[label]))})" for label in named]
    return f"For {seconds}, work went back and forth between {listed(counted + more)}", named


def _with_seen(course: list[Sentence], analysis: Analysis, track: str) -> Iterator[Sentence]:
    """Add the instruments, or another overlapping track's labels, to the finest track's sentences."""
    confident = by_label(each for each in analysis.stretches(track) if each.confident)
    spans = {label: np.array([each[:2] for each in seen]) for label, seen in confident.items()}
    for sentence in course:
        seconds = {
            label: np.ptp(span.clip(sentence.start, sentence.end), axis=1).sum()
            for label, span in spans.items()
        }
        seen = [label for label in seconds if seconds[label] >= SEEN_SHARE * (sentence.end - sentence.start)]
        if seen and sentence.labels and sentence.track == analysis.exclusive_tracks[-1]:
            names = listed(sorted(seen, key=lambda label: -seconds[label]))
            detail = f"{'Instruments' if track == INSTRUMENT else capitalised(track)}: {names}."
            sentence = replace(sentence, details=(*sentence.details, detail))
        yield sentence
