"""The scorer's figures that the page shows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from surgant.analysis.content import COVERAGE, Analysis
from surgant.data.timeline import Timeline
from surgant.scoring.scorer import score_analysis

# By the metric's name after its task: the name on the page, the unit and the meaning.
_OF_A_TRACK = {
    "accuracy": (" accuracy", "%", "of the labelled time is right"),
    "edit": (" edit score", "", "100 is the right order"),
    "f1@50": (" F1@50", "", "100 finds every segment"),
}
_OF_TIME_LEFT = {
    "mae": (", error", " min", "on average"),
    "coverage": (", in range", "%", f"of the time; the aim is {COVERAGE:.0%}"),
}


class ShownScore(NamedTuple):
    """One figure, with what a reader needs to understand it."""

    name: str
    value: float
    unit: str
    meaning: str


def shown_scores(analysis: Analysis, truth: Mapping[str, Timeline]) -> Iterator[ShownScore]:
    """Yield the `offline` scores of each exclusive track that has labels, then the `online` time left's."""
    rows = score_analysis(analysis, truth)
    groups = [("offline", track, track, _OF_A_TRACK) for track in analysis.exclusive_tracks]
    for system, task, title, metrics in [*groups, ("online", "surgery_left", "time left", _OF_TIME_LEFT)]:
        for metric, (name, unit, meaning) in metrics.items():
            if (value := rows[system].get(f"{task}_{metric}")) is not None:
                yield ShownScore(title + name, value, unit, meaning)
