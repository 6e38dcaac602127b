"""The course of the operation, in order, assembled from the procedure's sentences and measured times."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, groupby, pairwise

import numpy as np

from processing_surgant.procedure import INSTRUMENT
from surgant.report.comparison import compare
from surgant.report.content import Report, Stretch, by_label, returning, total_seconds
from surgant.report.phrases import Sentence, capitalised, how_often, listed, spoken, usual_range

RAPID_SECONDS = 20  # a briefer stretch gets no sentence of its own when it is one of several
BRIEF_RETURN_SECONDS = 300  # nor does a briefer return
FEWEST_GROUPED = 3
LONGEST_GROUP_SECONDS = 900
MOST_NAMED = 5  # in one group
SEEN_SHARE = 0.2  # an instrument is named if it is seen for this share of a sentence's time

_NEXT = ("Next came {}, for {}", "It was followed by {}, which took {}", "Then came {}, lasting {}")
_BACK = ("Work returned to {} for {}", "Then it was back to {}, for {}")


def tell_course(report: Report) -> list[Sentence]:
    """Return sentences that cover the coarsest track, each followed by those of finer tracks within it."""
    if not report.exclusive_tracks:
        return []
    coarsest, *finer = report.exclusive_tracks
    chapters = list(_Teller(report, coarsest, []).sentences())
    starts = [chapter.start for chapter in chapters]
    nested = [
        replace(each, nested=True) for track in finer for each in _Teller(report, track, starts).sentences()
    ]
    blind = {(chapter.start, chapter.end) for chapter in chapters if not chapter.labels}
    nested = [each for each in nested if each.labels or (each.start, each.end) not in blind]
    course = sorted(chapters + nested, key=lambda each: (_chapter(each, starts), each.nested, each.start))
    for track in report.overlapping_tracks:
        course = list(_with_seen(course, report, track))
    return course


def _chapter(span: Sentence | Stretch, starts: list[float]) -> int:
    return bisect_right(starts, (span.start + span.end) / 2)


class _Teller:
    """Tells one exclusive track."""

    def __init__(self, report: Report, track: str, chapter_starts: list[float]) -> None:
        self.track = report.procedure.tracks[track]
        self.stretches, self.unseen = _bridged(report.stretches(track))
        self.comparisons = compare(report, track)
        self.returns = set(returning(self.stretches))
        self.undescribed = {label.name: label.sentences[0] for label in self.track.labels if label.sentences}
        self.transitions, self.ways_back = cycle(_NEXT), cycle(_BACK)
        self.before = {later: earlier for earlier, later in pairwise(self.stretches)}
        self.chapter_starts = chapter_starts  # none for the coarsest track, whose sentences are the chapters
        self.latest: str | None = None  # the last label that was told with confidence
        # Beside steps, a phase's name is often a mere adjective, such as "sellar".
        self.name_form = "the {} phase" if track == "phase" and "step" in report.timelines else "{}"

    def sentences(self) -> Iterator[Sentence]:
        """Yield a sentence for each stretch, or for each run of minor ones within a chapter."""
        for (minor, _), run in groupby(
            self.stretches, lambda each: (self._is_minor(each), self._chapter(each))
        ):
            for group in _groups(list(run)) if minor else ([stretch] for stretch in run):
                for told in [group] if len(group) >= FEWEST_GROUPED else ([stretch] for stretch in group):
                    yield self._several(told) if told[1:] else self._one(told[0])
                    self.latest = next((each.label for each in told[::-1] if each.confident), self.latest)

    def _is_minor(self, stretch: Stretch) -> bool:
        passing = stretch in self.returns or stretch.uncertain
        return stretch.seconds < (BRIEF_RETURN_SECONDS if passing else RAPID_SECONDS)

    def _one(self, stretch: Stretch) -> Sentence:
        start, end, label, confidence = stretch
        name, seconds = self.track.name, spoken(stretch.seconds)
        if label is None:
            text = f"For {seconds} the model cannot tell the {name}."
            return Sentence(start, end, text, name, marks=("cannot tell",))
        unseen, unseen_marks = self._unseen([stretch])
        if stretch.uncertain:
            text = (
                f"For {seconds} the {name} is uncertain; the likeliest is {label} ({confidence:.0%}){unseen}."
            )
            return Sentence(start, end, text, name, (label,), marks=("uncertain", *unseen_marks))
        text, marks = (
            self._clause(stretch).format(self.name_form.format(label), seconds),
            ["return"] * (stretch in self.returns),
        )
        comparison = self.comparisons[label]
        longest = max(comparison.visits, key=lambda visit: visit.seconds)
        if comparison.usual and comparison.verdict and start <= longest.start < end:
            word = {"long": "longer", "short": "shorter"}[comparison.verdict]
            in_all = spoken(comparison.seconds)
            link = "," if in_all == seconds else f"; at {in_all} in all, it was"
            text += f"{link} much {word} than the usual {usual_range(comparison.usual)}"
            marks.append(comparison.verdict)
        description = (self.undescribed.pop(label),) if label in self.undescribed else ()
        return Sentence(start, end, f"{text}{unseen}.", name, (label,), description, (*marks, *unseen_marks))

    def _unseen(self, stretches: list[Stretch]) -> tuple[str, tuple[str, ...]]:
        """Return the clause and the mark for the time within the stretches that has no label."""
        seconds = sum(self.unseen[each.start] if each.label else each.seconds for each in stretches)
        return (
            (f"; for {spoken(seconds)} of this the model cannot tell", ("cannot tell",))
            if seconds
            else ("", ())
        )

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
            return (
                "After that came {}, for {}" if self.latest else "The first to be recognised was {}, for {}"
            )
        if stretch == self.stretches[-1]:
            return "Last came {}, for {}" if self.chapter_starts else "The recording ends with {}, for {}"
        return next(self.transitions)

    def _chapter(self, stretch: Stretch) -> int:
        return _chapter(stretch, self.chapter_starts)

    def _several(self, group: list[Stretch]) -> Sentence:
        visits, seconds = by_label(group), spoken(total_seconds(group))
        longest = sorted(visits, key=lambda label: -total_seconds(visits[label]))[:MOST_NAMED]
        named = [label for label in visits if label in longest]
        others = [f"{len(visits) - len(named)} more"] * (len(visits) > len(named))
        if len(visits) == 1:
            text = f"For {seconds}, {named[0]} was seen on and off"
        elif all(len(each) == 1 for each in visits.values()):
            text = f"In quick succession came {listed(named + others)}, in {seconds} together"
        elif (round_ := _commonest_round(group))[1] > 1:
            named = list(dict.fromkeys(round_[0]))
            rest = [label for label in longest if label not in named]
            text = f"Over {seconds}, the sequence {' → '.join(round_[0])} was run {how_often(round_[1])}"
            text += f", along with {listed(rest + others)}" if rest or others else ""
            named += rest
        else:
            counted = [f"{label} ({how_often(len(visits[label]))})" for label in named]
            text = f"For {seconds}, work went back and forth between {listed(counted + others)}"
        unseen, marks = self._unseen(group)
        if uncertain := total_seconds(each for each in group if each.uncertain):
            text, marks = f"{text}; {spoken(uncertain)} of this is uncertain", ("uncertain", *marks)
        sure = [label for label in named if not all(each.uncertain for each in visits[label])]
        details = [f"{label}: {self.undescribed.pop(label)}" for label in sure if label in self.undescribed]
        span = group[0].start, group[-1].end
        return Sentence(*span, f"{text}{unseen}.", self.track.name, tuple(named), tuple(details), marks)


def _bridged(stretches: list[Stretch]) -> tuple[list[Stretch], defaultdict[float, float]]:
    """Join what only a brief gap parts, such as smoke. Return the gaps' seconds too, by start."""
    joined: list[Stretch] = []
    unseen: defaultdict[float, float] = defaultdict(float)
    for stretch in stretches:
        match joined[-2:]:
            case [before, gap] if (
                gap.label is None
                and gap.seconds < min(RAPID_SECONDS, before.seconds + stretch.seconds)
                and (before.label, before.uncertain) == (stretch.label, stretch.uncertain)
            ):
                joined[-2:] = [before._replace(end=stretch.end)]
                unseen[before.start] += gap.seconds
            case _:
                joined.append(stretch)
    return joined, unseen


def _groups(run: list[Stretch]) -> Iterator[list[Stretch]]:
    """Cut a run into its lead-in, the part in which labels recur, and its close; and a long part again."""
    visits = by_label(run)
    recurring = [index for index, each in enumerate(run) if each.label and len(visits[each.label]) > 1]
    first, stop = (recurring[0], recurring[-1] + 1) if recurring else (0, len(run))
    for part in (run[:first], run[first:stop], run[stop:]):
        if part:
            yield from _evenly_cut(part)


def _evenly_cut(run: list[Stretch]) -> list[list[Stretch]]:
    length = total_seconds(run) / np.ceil(total_seconds(run) / LONGEST_GROUP_SECONDS)
    return [list(cut) for _, cut in groupby(run, lambda each: (each.start - run[0].start) // length)]


def _commonest_round(group: list[Stretch]) -> tuple[tuple[str, ...], int]:
    """Return a sequence of three or more labels whose repeats make up half of the group, and their number."""
    labels = [stretch.label for stretch in group if stretch.label is not None]
    repeats: Counter[tuple[str, ...]] = Counter()
    for size in range(3, MOST_NAMED + 1):
        windows = (tuple(labels[first : first + size]) for first in range(len(labels) - size + 1))
        # A sequence of distinct labels cannot overlap itself, so its windows count its repeats.
        repeats.update(window for window in windows if len(set(window)) == size)
    repeated = [(window, count) for window, count in repeats.items() if count > 1]
    best, count = max(repeated, key=lambda pair: len(pair[0]) * pair[1], default=((), 0))
    return (best, count) if 2 * len(best) * count >= len(labels) else ((), 0)


def _with_seen(course: list[Sentence], report: Report, track: str) -> Iterator[Sentence]:
    """Add the instruments, or another overlapping track's labels, to the finest track's sentences."""
    spans = {
        label: np.array([each[:2] for each in seen])
        for label, seen in by_label(report.stretches(track)).items()
    }
    for sentence in course:
        seconds = {
            label: np.ptp(span.clip(sentence.start, sentence.end), axis=1).sum()
            for label, span in spans.items()
        }
        seen = [label for label in seconds if seconds[label] >= SEEN_SHARE * (sentence.end - sentence.start)]
        if seen and sentence.labels and sentence.track == report.exclusive_tracks[-1]:
            names = listed(sorted(seen, key=lambda label: -seconds[label]))
            detail = f"{'Instruments' if track == INSTRUMENT else capitalised(track)}: {names}."
            sentence = replace(sentence, details=(*sentence.details, detail))
        yield sentence
