"""Which stretches of a track share a sentence."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import groupby

from surgant.analysis.stretches import Stretch, by_label, total_seconds

RAPID_SECONDS = 20  # a briefer stretch gets no sentence of its own when it is one of several
RAPID_SHARE = 0.05  # of the recording; unless it is a gesture, a longer stretch is not rapid
PASSING_SECONDS = 300  # a briefer return, or a briefer doubt, is grouped like a rapid stretch
FEWEST_GROUPED = 3
LONGEST_GROUP_SECONDS = 900
LONGEST_ROUND = 5  # labels


def bridged(stretches: list[Stretch]) -> tuple[list[Stretch], defaultdict[float, float]]:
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


def rapid_seconds(track: str, duration: float) -> float:
    """Return the length under which a stretch is rapid, so that a short video still gets a course."""
    return RAPID_SECONDS if track == "gesture" else min(RAPID_SECONDS, RAPID_SHARE * duration)


def told_together(
    stretches: Iterable[Stretch], returns: Container[Stretch], rapid: float
) -> Iterator[list[Stretch]]:
    """Yield the stretches of each sentence: one, or several minor ones."""

    def is_minor(stretch: Stretch) -> bool:
        passing = stretch in returns or stretch.uncertain
        return stretch.seconds < (PASSING_SECONDS if passing else rapid)

    for minor, run in groupby(stretches, is_minor):
        for group in _groups(list(run)):
            if minor and len(group) >= FEWEST_GROUPED:
                yield group
            else:
                yield from ([stretch] for stretch in group)


def _groups(run: list[Stretch]) -> Iterator[list[Stretch]]:
    """Cut a run into its lead-in, the part in which labels recur, and its close; and a long part again."""
    visits = by_label(run)
    recurring = [index for index, each in enumerate(run) if each.label and len(visits[each.label]) > 1]
    first, stop = (recurring[0], recurring[-1] + 1) if recurring else (0, len(run))
    for part in (run[:first], run[first:stop], run[stop:]):
        if part:
            yield from _evenly_cut(part)


def _evenly_cut(run: list[Stretch]) -> list[list[Stretch]]:
    length = total_seconds(run) / math.ceil(total_seconds(run) / LONGEST_GROUP_SECONDS)
    return [list(cut) for _, cut in groupby(run, lambda each: (each.start - run[0].start) // length)]


def commonest_round(group: list[Stretch]) -> tuple[tuple[str, ...], int]:
    """Return a sequence of three or more labels whose repeats make up half of the group, and their number."""
    labels = [stretch.label for stretch in group if stretch.label is not None]
    repeats: Counter[tuple[str, ...]] = Counter()
    for size in range(3, LONGEST_ROUND + 1):
        windows = (tuple(labels[first : first + size]) for first in range(len(labels) - size + 1))
        # A sequence of distinct labels cannot overlap itself, so its windows count its repeats.
        repeats.update(window for window in windows if len(set(window)) == size)
    repeated = [(window, count) for window, count in repeats.items() if count > 1]
    best, count = max(repeated, key=lambda pair: len(pair[0]) * pair[1], default=((), 0))
    return (best, count) if 2 * len(best) * count >= len(labels) else ((), 0)
