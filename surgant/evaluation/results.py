"""The outcome of an evaluation: scores, intervals, per-case figures and paired differences."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from processing_surgant.procedure import Procedure
from surgant.data.readers.options import Rules
from surgant.evaluation.label_scores import LabelSummary, summarise_labels
from surgant.evaluation.scoreboard import Difference, Scoreboard
from surgant.evaluation.source import Fold
from surgant.metrics.presence import average_precisions
from surgant.metrics.timelines import class_scores
from surgant.scoring.queries import query_metrics
from surgant.scoring.scorer import CaseResult, Trace
from surgant.scoring.targets import scored_questions

FORMAT_VERSION = 1

_ORDER = ("constant", "clock", "language_model", "frame", "online", "offline")
_TASK_HEADLINES = ("accuracy", "edit", "set_f1", "map", "map_pooled", "mae", "coverage")
_WORD_HEADLINES = ("bleu_4", "rouge_l", "meteor", "exact_match")


class Evaluation:
    """`rows[system][metric]` is in percent or minutes. `intervals` and `cases[case]` are indexed alike.

    `whole` scores every moment. If a language model was asked at only some, `selection` scores all the
    systems at those, and the language model's figures, and every comparison with it, come from there.
    """

    def __init__(
        self,
        procedure: Procedure,
        results: Mapping[str, CaseResult],
        folds: Sequence[Fold],
        sources: Sequence[str],
        *,
        labels: Rules,
        fps: float,
    ) -> None:
        self.procedure, self.folds, self.sources, self.labels, self.fps = (
            procedure,
            folds,
            sources,
            labels,
            fps,
        )
        self._results = results
        self.selected = sum(result.selected for result in results.values())
        self.whole = Scoreboard(
            {n: r.tallies for n, r in results.items()},
            is_pooled=labels == "paper",
            overall=self._pooled_maps(),
        )
        self.selection = Scoreboard(
            {n: r.selection_tallies for n, r in results.items()}, is_pooled=labels == "paper"
        )
        systems = sorted(self.whole.rows | self.selection.rows, key=_rank)
        self.rows = {system: self.board(system).rows[system] for system in systems}
        self.intervals = {system: self.board(system).intervals[system] for system in systems}
        self.withheld = [
            pair for system in systems for pair in self.board(system).withheld if pair[0] == system
        ]
        self.cases = {
            case: {system: self.board(system).cases[case].get(system, {}) for system in systems}
            for case in results
        }

    @cached_property
    def headline_metrics(self) -> list[str]:
        """The metrics that tables show, and that are compared."""
        tasks = scored_questions(self.procedure)
        metrics = [
            *(f"{task}_{name}" for task in tasks for name in _TASK_HEADLINES),
            *query_metrics(self.procedure),
            *(f"{track}_until_wmae@5" for track in self.procedure.tracks),
            *_WORD_HEADLINES,
        ]
        had = {metric for row in self.rows.values() for metric in row}
        had |= {metric for _, metric in self.withheld}
        return [metric for metric in dict.fromkeys(metrics) if metric in had]

    @cached_property
    def by_label(self) -> dict[str, dict[str, dict[str, LabelSummary]]]:
        """Each label's mean and standard deviation over cases, by track, system and metric."""
        tracks = {}
        for name, track in self.procedure.tracks.items():
            cases = [result.label_scores.get(name, {}) for result in self._results.values()]
            systems = {
                system: summarise_labels([case[system] for case in cases if system in case], track.names)
                for system in self.rows
            }
            if any(systems.values()):
                tracks[name] = {system: metrics for system, metrics in systems.items() if metrics}
        return tracks

    @cached_property
    def pooled_precisions(self) -> dict[str, dict[str, dict[str, float]]]:
        """Average precision over all cases' frames together, by overlapping track, system and label."""
        found: dict[str, dict[str, dict[str, float]]] = {}
        for name, track in self.procedure.tracks.items():
            if not track.exclusive:
                for system, (present, scores) in self.pooled_labels(name).items():
                    if precisions := average_precisions(present, scores, track.names):
                        found.setdefault(name, {})[system] = precisions
        return found

    def board(self, *systems: str) -> Scoreboard:
        """Return the scores on the most questions that all these systems were asked."""
        return self.whole if self.whole.rows.keys() >= set(systems) else self.selection

    def differences(self, system: str, other: str) -> dict[str, Difference]:
        """Return `system` less `other`, paired by case, for each headline metric that both have."""
        board = self.board(system, other)
        found = {metric: board.difference(system, other, metric) for metric in self.headline_metrics}
        return {metric: difference for metric, difference in found.items() if difference}

    def traces(self, task: str) -> dict[str, Trace]:
        """Return, by case, the truth and the predictions of a track, or of a question about time."""
        return {case: result.traces[task] for case, result in self._results.items() if task in result.traces}

    def pooled_labels(self, track: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Return, by system, a track's truth and predictions, as in a `Trace`, for all cases together."""
        traces, pooled = self.traces(track).values(), {}
        for system in sorted({system for trace in traces for system in trace.predicted}, key=_rank):
            cases = [trace for trace in traces if system in trace.predicted]
            pooled[system] = (
                np.concatenate([trace.truth for trace in cases]),
                np.concatenate([trace.predicted[system] for trace in cases]),
            )
        return pooled

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        differences: dict[str, dict[str, Any]] = {}
        for other, system in combinations(self.rows, 2):
            paired = self.differences(system, other).items()
            differences.setdefault(system, {})[other] = {
                metric: {"value": each.value, "interval": each.interval} for metric, each in paired
            }
        return {
            "format_version": FORMAT_VERSION,
            "rows": self.rows,
            "intervals": self.intervals,
            "cases": self.cases,
            "differences": differences,
            "classes": {track: self._classes(track) for track in self.procedure.exclusive_tracks}
            | {
                track: {
                    system: {n: {"ap": ap} for n, ap in labels.items()} for system, labels in systems.items()
                }
                for track, systems in self.pooled_precisions.items()
            },
            "by_label": {
                track: {
                    system: {m: each.to_dict() for m, each in row.items()} for system, row in systems.items()
                }
                for track, systems in self.by_label.items()
            },
            "withheld": self.withheld,
            "selection": {"moments": self.selected, "rows": self.selection.rows} if self.selected else None,
            "folds": [fold._asdict() for fold in self.folds],
            "settings": {"sources": self.sources, "labels": self.labels, "fps": self.fps},
        }

    def _pooled_maps(self) -> dict[str, dict[str, float]]:
        """Return each system's `TRACK_map_pooled`, which under the paper's rules is its `TRACK_map` too."""
        metrics = ("map_pooled", "map") if self.labels == "paper" else ("map_pooled",)
        rows: dict[str, dict[str, float]] = {}
        for track, systems in self.pooled_precisions.items():
            for system, precisions in systems.items():
                mean = fmean(precisions.values())
                rows.setdefault(system, {}).update({f"{track}_{metric}": mean for metric in metrics})
        return rows

    def _classes(self, track: str) -> dict[str, Any]:
        names = self.procedure.tracks[track].names
        return {
            system: {names[label]: scores for label, scores in class_scores(*labels).items()}
            for system, labels in self.pooled_labels(track).items()
        }


def _rank(system: str) -> tuple[int, int, str]:
    """Order by source, then from the plainest system up, with each control just before its system.

    A system of another name comes after the known ones.
    """
    number = re.search(r"_([0-9]+)$", system)
    kind = next((place for place, name in enumerate(_ORDER) if system.startswith(name)), len(_ORDER))
    return int(number[1]) if number else 1, kind, "" if "swapped" in system else system
