"""From one case's rows, once their times are seconds, to its spans."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, label_key
from surgant import InputError
from surgant.data.importers.findings import Findings, Place, SpanColumns, refuse_impossible
from surgant.data.vocabulary import track_name
from surgant.times import MAX_CASE_SECONDS

_CLOSING = {"end", "stop", "finish", "end of video", "end of case"}
_MANY_ROWS = 100  # with ends, and mostly repeating their label: one for each frame, not each stretch


@dataclass(slots=True)
class CaseRows:
    """A case's rows as they were written. Each has a number for each role, and a label for each track."""

    case: str
    tracks: list[str]
    roles: list[str]
    rows: "array[int]" = field(default_factory=lambda: array("I"))
    times: "array[float]" = field(default_factory=lambda: array("d"))
    labels: list[str] = field(default_factory=list)
    confidences: "array[float]" = field(default_factory=lambda: array("d"))
    clock: dict[str, list[str]] = field(default_factory=dict)  # the cells that say what the times count from

    def column(self, role: str) -> NDArray[np.float64]:
        """Return a view of one role's numbers, with NaN for an empty cell or a column that is absent."""
        if role not in self.roles:
            return np.full(len(self.rows), np.nan)
        return np.frombuffer(self.times)[self.roles.index(role) :: len(self.roles)]

    def are_samples(self) -> bool:
        """Tell a row for each frame or second, where most repeat a label, from a row for each stretch."""
        labels = self.labels[len(self.tracks) - 1 :: len(self.tracks)]
        if 2 * len(set(labels)) > len(labels) or (len(self.roles) > 1 and len(labels) < _MANY_ROWS):
            return False
        ordered = np.array(labels, object)[np.argsort(self.column("start"), kind="stable")]
        if 2 * np.count_nonzero(ordered[1:] == ordered[:-1]) >= len(labels):
            return True
        steps = np.diff(np.unique(self.column("start")))  # a recogniser that flickers, or several instruments
        return len(self.roles) == 1 and len(steps) >= 10 and bool(np.ptp(steps) <= 0.1 * steps.min())


class TimedRows(NamedTuple):
    """A case's rows, with their starts and ends in seconds. An end is NaN where the row gives none."""

    written: CaseRows
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    rate: float | None


def add_spans(timed: TimedRows, source: str, findings: Findings) -> None:
    """Add a span for each row, or for each run of rows that only repeat a label."""
    written = timed.written
    if not (order := _possible(timed, source, findings)).size:
        return
    starts, rows = timed.starts[order], np.array(written.rows)[order]
    are_samples = written.are_samples()
    for place, track in enumerate(written.tracks):
        labels = np.array(written.labels[place :: len(written.tracks)], object)[order]
        ends = timed.ends[order]
        last_time = float(np.fmax(starts, ends).max())
        if np.isnan(ends).any():
            ends = np.where(np.isnan(ends), _next_starts(starts, are_samples, track), ends)
            if are_samples:
                if track_name(track) != INSTRUMENT and _has_holes(starts):
                    findings.note_once("Where frames have no row, the row before them holds, in", source)
                last_time = float(np.nanmax(ends, initial=last_time))
                if (duration := findings.duration(written.case)) and starts[-1] < duration:
                    ends = np.minimum(ends, max(duration, starts[-1] + 1))  # sparse samples overshoot
        for last in np.flatnonzero(np.isnan(ends)):
            ends[last] = starts[last]
            if labels[last].casefold() in _CLOSING:
                labels[last] = ""
            elif labels[last]:
                with findings.reading(Place(source, int(rows[last])), written.case):
                    label, labels[last] = labels[last], ""
                    ends[last], labels[last] = _video_end(written.case, starts[last], label, findings), label
        # Beside a column of steps, a phase is repeated on every row.
        is_joined = are_samples or place < len(written.tracks) - 1
        firsts, lasts = _runs(starts, ends, labels) if is_joined else (np.arange(len(starts)),) * 2
        confidences = np.frombuffer(written.confidences)[order][firsts] if written.confidences else None
        times, spots = (starts[firsts], ends[lasts]), array("I", rows[firsts].tolist())
        findings.spans.append(
            SpanColumns(
                *(written.case, track, source, *times, labels[firsts].tolist(), spots),
                confidences=None if are_samples else confidences,
                exported=False,
                rate=timed.rate,
                last_time=last_time,
            )
        )


def _possible(timed: TimedRows, source: str, findings: Findings) -> NDArray[np.intp]:
    """Report the rows that no case can have, and return the others in the order of time."""
    starts, ends = timed.starts, np.where(np.isnan(timed.ends), timed.starts, timed.ends)
    is_possible = (starts >= 0) & (starts <= ends) & (ends <= MAX_CASE_SECONDS)
    for index in np.flatnonzero(~is_possible):
        if findings.problems.is_full:
            break
        with findings.reading(Place(source, timed.written.rows[index]), timed.written.case):
            refuse_impossible(starts[index], ends[index])
    order = np.argsort(starts, kind="stable")
    return order[is_possible[order]]


def _next_starts(starts: NDArray[np.float64], are_samples: bool, track: str) -> NDArray[np.float64]:
    """A row holds until the next. The last sample holds as long as the others; the last change gets NaN."""
    distinct = np.unique(starts)
    step = (
        np.quantile(np.diff(distinct), 0.5, method="lower") if are_samples and len(distinct) > 1 else np.nan
    )
    last = min(round(distinct[-1] + step, 6), MAX_CASE_SECONDS)
    following = np.append(distinct, last)[np.searchsorted(distinct, starts, side="right")]
    if track_name(track) == INSTRUMENT:  # a frame without any has no row
        return np.where(following - starts > 1.5 * step, starts + step, following)
    return following


def _has_holes(starts: NDArray[np.float64]) -> bool:
    steps = np.diff(np.unique(starts))
    return bool(steps.size) and steps.max() > 1 + 3 * np.median(steps)


def _video_end(case: str, start: float, label: str, findings: Findings) -> float:
    if not (duration := findings.duration(case, assume_rate=True)):
        raise InputError(
            f"nothing says when {label!r} ends. Give its end, put the video beside "
            "the sheet, or add a last row with the time and the label `end`."
        )
    # A start past the video's end is kept as a second, for the comparison of lengths.
    return duration if start < duration else start + 1


def _runs(
    starts: NDArray[np.float64], ends: NDArray[np.float64], labels: NDArray[np.object_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the first and the last row of each run of one label without a gap."""
    keys: dict[str, int] = {}
    ids = {label: keys.setdefault(label_key(label), len(keys)) for label in set(labels)}
    codes = np.array([ids[label] for label in labels])
    order = np.lexsort((ends, starts, codes))
    gaps = starts[order][1:] - ends[order][:-1]
    is_repeat = (np.diff(starts[order]) == 0) & (np.diff(ends[order]) == 0)
    breaks = np.flatnonzero((np.diff(codes[order]) != 0) | ((np.abs(gaps) > 1e-6) & ~is_repeat))
    firsts, lasts = order[np.append(0, breaks + 1)], order[np.append(breaks, -1)]
    by_time = np.argsort(firsts)
    return firsts[by_time], lasts[by_time]
