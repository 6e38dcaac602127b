"""Labels of one case that overlap: a late stop, a region that was drawn twice, or a real conflict."""

from collections.abc import Iterator

from surgant.data.importers.findings import Findings, Span

# One label is often stopped just after the next is started.
_HANDOVER_SECONDS = 0.5
_LONG_HANDOVER_SECONDS, _LONG_HANDOVER_SHARE = 1.0, 0.25  # of the shorter label
_ROUNDING = 1e-6


def first_conflict(spans: list[Span]) -> tuple[Span, Span] | None:
    """Return two labels that hold at once, among spans in the order of time."""
    return next((pair for pair in _overlaps(_without_doubles(spans)) if not _is_handover(*pair)), None)


def apart(spans: list[Span], track: str, findings: Findings) -> list[Span]:
    """Return the spans of an exclusive track, each ending no later than the next one starts."""
    if not any(_overlaps(spans)):
        return spans
    source, single = spans[0].place.source, _without_doubles(spans)
    if doubles := len(spans) - len(single):
        findings.notes.append(
            f"{source}: {doubles} {track} labels overlap the same label, and are joined to it."
        )
    ends: dict[Span, float] = {}
    for earlier, later in _overlaps(single):
        if _is_handover(earlier, later):
            ends.setdefault(earlier, later.start)
            continue
        findings.problems.add(
            f"{later.place}: {later.label!r} starts at {later.start:g} s and overlaps {earlier.label!r} "
            f"({earlier.place.spot}), which lasts until {earlier.end:g} s, but a case has one {track} "
            "at a time. Correct the times, or use a track with `exclusive: false` in procedure.yaml."
        )
    if (longest := max((span.end - end for span, end in ends.items()), default=0)) > _ROUNDING:
        findings.notes.append(
            f"{source}: {len(ends)} {track} labels of {spans[0].case} ran up to {longest:.2g} s "
            "into the next one, and now end where it starts."
        )
    return [span._replace(end=ends[span]) if span in ends else span for span in single]


def _without_doubles(spans: list[Span]) -> list[Span]:
    """Join the spans of one label that overlap by more than a hand-over."""
    joined: list[Span] = []
    latest: dict[tuple[str, str], int] = {}
    for span in spans:
        at = latest.get((span.label, span.subject))
        if at is not None and span.start < joined[at].end and not _is_handover(joined[at], span):
            joined[at] = joined[at]._replace(end=max(joined[at].end, span.end))
        else:
            latest[span.label, span.subject] = len(joined)
            joined.append(span)
    return joined


def _overlaps(spans: list[Span]) -> Iterator[tuple[Span, Span]]:
    """Yield each span that starts too early, after the one that is still running."""
    running = None
    for span in spans:
        if running and span.start < running.end:
            yield running, span
        if not running or span.end > running.end:
            running = span


def _is_handover(earlier: Span, later: Span) -> bool:
    shorter = min(span.end - span.start for span in (earlier, later))
    slack = max(_HANDOVER_SECONDS, min(_LONG_HANDOVER_SECONDS, _LONG_HANDOVER_SHARE * shorter)) + _ROUNDING
    return earlier.start < later.start and earlier.end < later.end and earlier.end - later.start <= slack
