"""The default truths: what really happens next in the case."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, Value, end_label, planning_track
from surgant.data.case import Case
from surgant.data.timeline import UNLABELLED, Timeline

Times = NDArray[np.float64]
Truth = Callable[[Times], Sequence[Value | None]]  # None where the labels do not say


def moments(case: Case, procedure: Procedure, times: Times) -> NDArray[np.bool_]:
    """Return which of the times get questions: those with a label on any exclusive track."""
    labelled = np.zeros(len(times), bool)
    for name in case.tracks.keys() & procedure.exclusive_tracks:
        labelled |= case.tracks[name].positions(times) != UNLABELLED
    return labelled


def truth(case: Case, procedure: Procedure, question: Question) -> Truth:
    """Return the function from times to a question's values. It holds one entry for each segment."""
    if question.track is None:
        end = case.labelled_end
        return lambda times: ((end - times) / 60).tolist()
    name, names = question.track.name, question.track.names
    if question.task == INSTRUMENT:
        return instruments_at(case.tracks[name], names)
    timeline = case.tracks[str(planning_track(procedure)) if name == INSTRUMENT else name]
    runs = timeline.runs()
    labels = [run.label for run in runs]
    if question.about == "left":
        return _time_left(case, procedure, name)
    values: Sequence[Value]
    if name == INSTRUMENT:
        values = [*_used_during(runs, case.tracks[name], names)[1:], ()]
    elif question.about == "current":
        values = labels
    elif question.about == "next":
        values = [*labels[1:], end_label(name)]
    else:
        values = _following(labels)
    return _by_run(timeline, values)


def by_segment(timeline: Timeline, values: Sequence[Value]) -> Truth:
    """Return the truth that has one value throughout each segment."""
    table = [*values, None]  # UNLABELLED is the last index
    return lambda times: [table[position] for position in timeline.positions(times).tolist()]


def minutes_until(deadline: Truth) -> Truth:
    """Turn a truth that gives a time in seconds into the minutes left until then."""
    return lambda times: [
        None if due is None else (float(due) - time) / 60  # type: ignore[arg-type]
        for due, time in zip(deadline(times), times.tolist(), strict=True)
    ]


def instruments_at(timeline: Timeline, names: Sequence[str]) -> Truth:
    """Return the truth that gives those of `names` that are in use."""
    timeline = Timeline(segment for segment in timeline if segment.label in names)
    changes = np.unique([-np.inf, *(time for segment in timeline for time in segment[:2])])
    present, which = np.unique(timeline.presence(changes, names), axis=0, return_inverse=True)
    sets = [tuple(compress(names, row)) for row in present]
    return lambda times: [sets[i] for i in which[np.searchsorted(changes, times, "right") - 1].tolist()]


def _by_run(timeline: Timeline, values: Sequence[Value]) -> Truth:
    """Return the truth that has one value throughout each run, and none in the gaps within it."""
    runs = timeline.runs().positions([segment.start for segment in timeline])
    return by_segment(timeline, [values[run] for run in runs])


def _time_left(case: Case, procedure: Procedure, track: str) -> Truth:
    runs = case.tracks[track].runs()
    own = minutes_until(_by_run(case.tracks[track], [*(run.start for run in runs.segments[1:]), runs.end]))
    if track != "step" or "phase" not in case.tracks.keys() & procedure.exclusive_tracks:
        return own
    phase = _time_left(case, procedure, "phase")
    # A step ends with its phase at the latest, even if the next step's label starts only after a gap.
    return lambda times: [
        step if step is None or limit is None else min(step, limit)
        for step, limit in zip(own(times), phase(times), strict=True)
    ]


def _following(labels: Sequence[str]) -> list[tuple[str, ...]]:
    """Return, for each run, the labels after it, each once, in order of appearance."""
    later: list[tuple[str, ...]] = [()]
    for label in reversed(labels[1:]):
        later.append((label, *(other for other in later[-1] if other != label)))
    return later[::-1]


def _used_during(runs: Timeline, instruments: Timeline, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Return, for each run, the instruments that are used at any time in it."""
    starts, ends = [run.start for run in runs], [run.end for run in runs]
    used = np.zeros((len(runs), len(names)), bool)
    for use in instruments:
        used[bisect_right(ends, use.start) : bisect_left(starts, use.end), names.index(use.label)] = True
    return [tuple(compress(names, row)) for row in used]
