"""Each label's scores over the cases, as papers tabulate them: the mean and the standard deviation."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple, Self

from surgant.scoring.scorer import LabelScores


class Spread(NamedTuple):
    """A score over some cases. `sd` is the sample standard deviation, and None for a single case."""

    mean: float
    sd: float | None
    cases: int

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        """Sum up one score for each case."""
        return cls(fmean(scores), stdev(scores) if len(scores) > 1 else None, len(scores))


class LabelSummary(NamedTuple):
    """One metric of one system. `overall` is the spread of each case's mean over its labels."""

    overall: Spread
    labels: dict[str, Spread]

    def to_dict(self) -> dict[str, Any]:
        """Return JSON values."""
        return self.overall._asdict() | {
            "labels": {name: each._asdict() for name, each in self.labels.items()}
        }


def summarise_labels(cases: Sequence[LabelScores], names: Sequence[str]) -> dict[str, LabelSummary]:
    """Return a summary by metric. A label counts in the cases whose truth has it."""
    summaries = {}
    for metric in dict.fromkeys(metric for case in cases for metric in case):
        if scored := [case[metric] for case in cases if case[metric]]:
            by_label = {name: [case[name] for case in scored if name in case] for name in names}
            summaries[metric] = LabelSummary(
                Spread.of([fmean(case.values()) for case in scored]),
                {name: Spread.of(scores) for name, scores in by_label.items() if scores},
            )
    return summaries
