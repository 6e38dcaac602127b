"""The simple system that the workflow model has to beat: a first-order Markov chain and a lookup table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value
from surgant.analysis.decoding import CaseScores
from surgant.data.case import Case
from surgant.data.timeline import UNLABELLED
from surgant.scoring.predictions import latest
from surgant.scoring.targets import Predictions, Targets, TaskPredictions


class MarkovBaseline:
    """Counts one track's changes from sample to sample in the training labels.

    Its forecast is the training cases' median time, or commonest answer, for the label that it recognises.
    """

    def __init__(self, procedure: Procedure, track: str, cases: Sequence[Case], *, fps: float) -> None:
        self.track, self.names = track, procedure.tracks[track].names
        moves, first = np.full((len(self.names),) * 2, 0.01), np.full(len(self.names), 0.01)
        answers: dict[tuple[str, int], list[Any]] = defaultdict(list)
        for case in cases:
            timeline = case.tracks[track]
            ids = timeline.label_ids(np.arange(timeline.end * fps) / fps, self.names)
            ids = ids[ids != UNLABELLED]
            np.add.at(moves, (ids[:-1], ids[1:]), 1)
            first[ids[0]] += 1
            for task, target in Targets(case, procedure, fps=fps, rules="default").tasks.items():
                labels = timeline.label_ids(target.samples / fps, self.names).tolist()
                for label, value in zip(labels, target.truth, strict=True):
                    answers[task, label].append(value)
        self._moves, self._first = moves / moves.sum(1, keepdims=True), first / first.sum()
        self._usual = {
            key: float(np.median(seen)) if isinstance(seen[0], float) else Counter(seen).most_common(1)[0][0]
            for key, seen in answers.items()
        }

    def online(self, scores: NDArray, weight: float = 0.5) -> NDArray[np.intp]:
        """Return each sample's likeliest label, given the weighted log-scores up to it."""
        belief, ids = self._first, []
        for likelihood in np.exp(weight * np.nan_to_num(scores)):
            belief = belief * likelihood
            ids.append(belief.argmax())
            belief = belief / belief.sum() @ self._moves
        return np.array(ids)

    def offline(self, scores: NDArray, weight: float = 0.5) -> NDArray[np.intp]:
        """Return the likeliest sequence of labels (Viterbi)."""
        logs, moves = weight * np.nan_to_num(scores), np.log(self._moves)
        best, origins = np.log(self._first) + logs[0], []
        for row in logs[1:]:
            paths = best[:, None] + moves
            origins.append(paths.argmax(0))
            best = paths.max(0) + row
        ids = [best.argmax()]
        for origin in reversed(origins):
            ids.append(origin[ids[-1]])
        return np.array(ids[::-1])

    def predict(self, targets: Targets, scored: CaseScores, weight: float = 0.5) -> dict[str, Predictions]:
        """Return what `markov_online` and `markov_offline` say about a case."""
        times, scores = scored.times, scored.scores[self.track]

        def predicted(task: str, ids: NDArray) -> TaskPredictions:
            return TaskPredictions(
                [self._answer(task, label) for label in ids[latest(times, targets, task)].tolist()]
            )

        online = self.online(scores, weight)
        return {
            "markov_online": {task: predicted(task, online) for task in targets.tasks},
            "markov_offline": {self.track: predicted(self.track, self.offline(scores, weight))},
        }

    def _answer(self, task: str, label: int) -> Value | None:
        return self.names[label] if task == self.track else self._usual.get((task, label))


def without_sentences(systems: dict[str, Predictions]) -> dict[str, Predictions]:
    """Keep the values alone, which spares scoring the wording."""
    return {
        system: {task: replace(predicted, sentences=None) for task, predicted in predictions.items()}
        for system, predictions in systems.items()
    }
