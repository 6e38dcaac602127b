"""Each label's time in this video, against the training cases."""

from dataclasses import dataclass

from modeling_surgant.workflow import Usual
from surgant.analysis.content import Analysis
from surgant.analysis.stretches import Stretch, by_label, total_seconds

ENOUGH_CASES = 3  # fewer say nothing about what is usual
# "Much longer" is this many times the usual range's end, and the median; "much shorter" is the inverse.
PAST_RANGE, PAST_MEDIAN = 1.2, 1.5
EXPECTED_SHARE = 0.75  # a label is missed if this share of the training cases has it
MOSTLY = 0.8  # the share of time that must be confident before a duration is judged


@dataclass(frozen=True)
class Comparison:
    """One label in this video. `verdict` is "long", "short", "not seen", or None for nothing to remark on."""

    label: str
    visits: list[Stretch]
    usual: Usual | None
    verdict: str | None

    @property
    def seconds(self) -> float:
        return total_seconds(self.visits)


def compare(analysis: Analysis, track: str) -> dict[str, Comparison]:
    """Return every label of an exclusive track, in the procedure's order."""
    stretches = analysis.stretches(track)
    visits = by_label(stretches)
    # What is missing or short may only have happened where the model could not see it.
    whole = not is_excerpt(analysis) and _mostly_confident(stretches)
    comparisons = {}
    for label in analysis.procedure.tracks[track].names:
        seen, usual = visits.get(label, []), trusted(analysis.usual.get(track, {}).get(label))
        comparisons[label] = Comparison(label, seen, usual, _verdict(seen, usual, whole) if usual else None)
    return comparisons


def trusted(usual: Usual | None) -> Usual | None:
    """Return a usual range if enough cases stand behind it."""
    return usual if usual and usual.cases >= ENOUGH_CASES else None


def is_excerpt(analysis: Analysis) -> bool:
    """Return whether the video is too short to be taken for a whole operation."""
    return analysis.usual_length is not None and analysis.duration < analysis.usual_length.low / 2


def _mostly_confident(stretches: list[Stretch]) -> bool:
    confident = (stretch for stretch in stretches if stretch.confident)
    return total_seconds(confident) >= MOSTLY * total_seconds(stretches)


def _verdict(visits: list[Stretch], usual: Usual, whole: bool) -> str | None:
    if not visits:
        return "not seen" if whole and usual.share >= EXPECTED_SHARE else None
    if not _mostly_confident(visits):
        return None
    seconds = total_seconds(visits)
    if seconds > max(usual.high * PAST_RANGE, usual.median * PAST_MEDIAN):
        return "long"
    return "short" if whole and seconds < min(usual.low / PAST_RANGE, usual.median / PAST_MEDIAN) else None
