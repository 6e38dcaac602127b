"""From a sheet's numbers to seconds since its case began: the rate of frames, and the starts of parts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surgant import InputError
from surgant.data.case_names import ByCase, media_name, without_video_suffix
from surgant.data.checks import SLACK_SECONDS
from surgant.data.importers.findings import Findings
from surgant.data.importers.sheet_spans import CaseRows, TimedRows
from surgant.data.importers.time_cells import TimeCells
from surgant.data.label_rate import Claim
from surgant.times import MAX_CASE_SECONDS, parse_number
from surgant.video.parts import part_numbers

_PART_NUMBER = re.compile(r"(?:part|p)?[\W_]*(\d{1,6})(?:[.,]0+)?", re.IGNORECASE)

_Times = NDArray[np.float64]


def on_case_clocks(
    cases: Sequence[CaseRows], cells: TimeCells, headings: Mapping[str, str], source: str, findings: Findings
) -> Iterator[TimedRows]:
    """Yield each case's rows in seconds. `headings` are those of the columns in `CaseRows.clock`."""
    frame_roles = cells.frame_roles()
    are_bare = cells.may_be_frames() and _are_frames(cases, headings, source, findings)
    refused = set()
    for rows in cases:
        try:
            roles = rows.roles if are_bare else frame_roles
            rate = _rate(rows, roles, are_bare, source, findings) if roles else None
            starts, ends = _seconds(rows, roles, rate)
            if rows.clock.keys() - {"fps"}:
                starts, ends = _across_parts(rows, starts, ends, headings, source, findings)
            lengths = rows.column("duration") / (rate if rate and "duration" in roles else 1)
            yield TimedRows(rows, starts, np.where(np.isnan(ends), (starts + lengths).round(6), ends), rate)
        except InputError as error:
            findings.incomplete.add(rows.case)
            if (cause := str(error).partition(". ")[0]) not in refused:  # once, not for each case
                refused.add(cause)
                findings.problems.add(str(error))


def _reach(rows: CaseRows) -> float:
    return float(np.fmax(rows.column("start"), rows.column("end")).max(initial=0))


def _stated_rate(rows: CaseRows, source: str) -> float | None:
    cells = set(rows.clock.get("fps", ())) - {""}
    rates = {parse_number(cell) or 0 for cell in cells}
    if len(rates) > 1 or 0 in rates:
        raise InputError(
            f"{source} gives {rows.case} the frame rate {' and '.join(sorted(cells))}. Give one."
        )
    return rates.pop() if rates else None


def _are_frames(
    cases: Sequence[CaseRows], headings: Mapping[str, str], source: str, findings: Findings
) -> bool:
    """Decide for a whole sheet whether numbers without a unit count frames, by the lengths of its cases."""
    flag = findings.label_rate
    if not flag.fps and "fps" not in headings:
        return False
    known = [(rows, duration) for rows in cases if (duration := findings.duration(rows.case))]
    count, duration = sum(_reach(rows) for rows, _ in known), sum(duration for _, duration in known)
    if flag.fps:
        if max(map(_reach, cases), default=0) > MAX_CASE_SECONDS:
            return True
        return flag.choose(source, 1, Claim.SECONDS, count, duration) != 1
    if not duration:
        raise InputError(
            f"{source} has whole numbers beside {headings['fps']!r}, which may be frames or seconds. "
            "Say which in the headers: `start frame`, or `start (s)`."
        )
    return count > 2 * duration


def _rate(rows: CaseRows, roles: Sequence[str], are_bare: bool, source: str, findings: Findings) -> float:
    count = _reach(rows) + (rows.are_samples() and rows.column("start").min() == 0)
    if stated := _stated_rate(rows, source):
        return findings.label_rate.choose(source, stated, Claim.DATASET, count, findings.duration(rows.case))
    if are_bare and findings.label_rate.fps:
        return findings.label_rate.take() or 0
    is_partial = "start" not in roles or bool(rows.clock.keys() - {"fps", "file"})
    # Frames within a part, or lengths in frames, cannot be compared with the case's length.
    return findings.frame_rate(source, rows.case, 0 if is_partial else count, are_the_videos=is_partial)


def _seconds(rows: CaseRows, frame_roles: Sequence[str], rate: float | None) -> tuple[_Times, _Times]:
    starts, ends = rows.column("start"), rows.column("end")
    if not rate:
        return starts, ends
    if "start" in frame_roles:
        # Where 0-499 is followed by 500-999, or a row is 7-7, each includes its last frame.
        has_last = np.isin(ends + 1, starts).any() and not np.isin(ends[ends > starts], starts).any()
        has_last = has_last and "end" in frame_roles
        first = starts.min() == 1 and (has_last or rows.are_samples())
        starts, ends = (starts - first) / rate, ends + (int(has_last) - int(first)) * ("end" in frame_roles)
    return starts, ends / rate if "end" in frame_roles else ends


def _across_parts(
    rows: CaseRows, starts: _Times, ends: _Times, headings: Mapping[str, str], source: str, findings: Findings
) -> tuple[_Times, _Times]:
    """Add each part's start to times that restart in it."""
    first = next(role for role in ("start_part", "part", "end_part", "file") if role in rows.clock)
    last = "end_part" if "end_part" in rows.clock else first
    cells = set(rows.clock[first]) | set(rows.clock[last])
    is_named = len(cells) > 1 and any(without_video_suffix(cell) != cell for cell in cells)
    video = findings.videos.facts(rows.case)
    part_starts = dict(video.part_starts) if video else {}
    may_number = first != "file" or (len(part_starts) > 1 and len(cells) > 1)  # else it is the video's id
    is_numbered = may_number and any(map(_PART_NUMBER.fullmatch, cells))
    parts = {cell: _part(cell, list(part_starts), is_numbered) for cell in cells}
    if len(part_starts) < 2 or not all(parts.values()):
        numbers = {
            int(number[1]) for cell in cells if is_numbered and (number := _PART_NUMBER.fullmatch(cell))
        }
        is_first = len(cells) == 1 and max(numbers, default=0) <= 1 and len(part_starts) < 2
        if is_first or not (is_numbered or is_named or any(parts.values())):  # such as a part of the body
            return starts, ends
        lacking = min((cell for cell in cells if not parts[cell]), default=max(cells))
        raise InputError(
            f"{source}: under {headings[first]!r}, the times of {rows.case} may restart in each part, and "
            f"its part {lacking!r} is not there. Put all its parts in a folder of its name or, if the times "
            "count from the case's start, delete that column."
        )
    assert video
    bounds = np.array([*part_starts.values(), video.duration])
    indices = {cell: list(part_starts).index(part) for cell, part in parts.items() if part}
    begin_in, end_in = (np.array([indices[cell] for cell in rows.clock[role]]) for role in (first, last))
    moved = (starts + bounds[begin_in]).round(6), (ends + bounds[end_in]).round(6)
    is_within = (moved[0] < bounds[begin_in + 1]).all() and not (moved[1] > bounds[-1] + SLACK_SECONDS).any()
    if not is_within and (starts >= bounds[begin_in] - 1).all():
        return starts, ends  # they run on already
    if (late := np.flatnonzero(moved[0] > bounds[begin_in + 1] + SLACK_SECONDS)).size:
        raise InputError(
            f"{source}, row {rows.rows[late[0]]}: it starts after the end of its part, under "
            f"{headings[first]!r}. Correct one of them."
        )
    findings.note_once(f"Times restart in each part, under {headings[first]!r}, in", source)
    return moved


def _part(cell: str, parts: Sequence[Path], may_be_number: bool) -> Path | None:
    """Return the part with this name, this number in its name, or else this place from 1."""
    if not may_be_number or not (number := _PART_NUMBER.fullmatch(cell)):
        named = ByCase((part.stem, part) for part in parts).spelt_as(media_name(cell))
        return named[0] if len(named) == 1 else None
    numbered: dict[int | None, Path] = dict(enumerate(parts, 1))
    with suppress(InputError):
        if None not in (numbers := part_numbers(parts)):
            numbered = dict(zip(numbers, parts, strict=True))
    return numbered.get(int(number[1]))
