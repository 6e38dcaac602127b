"""Each label's time in this video, against the training cases."""

import math
from dataclasses import dataclass
from functools import cache

from modeling_surgant.workflow import Usual
from surgant.analysis.content import Analysis
from surgant.analysis.stretches import Stretch, by_label, total_seconds

ENOUGH_CASES = 3  # fewer say nothing about what is usual
# "Much longer" is this many times the usual range's end, and the median; "much shorter" is the inverse.
PAST_RANGE, PAST_MEDIAN = 1.2, 1.5
RARE_SHARE, CONFIDENCE = 0.1, 0.95  # and it must be this sure that so few cases take as long
LEAST_SPREAD = 0.1  # of a duration's logarithm, however alike the training cases are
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


def tolerance_limits(usual: Usual) -> tuple[float, float]:
    """Return the seconds beyond which the training cases show a duration to be rare.

    They are one-sided tolerance limits of a log-normal distribution, whose spread is taken from the range.
    The fewer the cases, the wider they are.
    """
    width, factor = _normal_factors(usual.cases)
    spread = max(math.log(usual.high / usual.low) / width, LEAST_SPREAD)
    reach = math.exp(factor * spread)
    return min(usual.median / reach, usual.low / PAST_RANGE), max(
        usual.median * reach, usual.high * PAST_RANGE
    )


@cache
def _normal_factors(cases: int) -> tuple[float, float]:
    """Return, in standard deviations, the expected width of so many cases' range, and a limit's reach."""
    from scipy.stats import nct, norm  # slow to import

    width = 2 * norm.ppf((0.9 * (cases - 1) + 0.625) / (cases + 0.25))  # Blom's approximation
    return width, nct.ppf(CONFIDENCE, cases - 1, norm.isf(RARE_SHARE) * cases**0.5) / cases**0.5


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
    shortest, longest = tolerance_limits(usual)
    if seconds > max(longest, usual.median * PAST_MEDIAN):
        return "long"
    return "short" if whole and seconds < min(shortest, usual.median / PAST_MEDIAN) else None
