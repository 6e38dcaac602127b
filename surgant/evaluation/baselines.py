"""The two systems that see no video.

`constant` gives the training cases' commonest answer, or their median time. `clock` does the same among the
questions asked in the same five minutes of an operation, and is `constant` where there were none.
For average precision, both score an instrument by how often it is present in those questions.
For the chance of ending within a time, both give how often those cases did.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np

from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value, wording_key
from surgant.data.case import Case
from surgant.data.readers.options import Rules
from surgant.questions import WRITTEN
from surgant.questions.queries import ELAPSED
from surgant.questions.query_truths import QueryTruth
from surgant.scoring.anticipation import BIN_SECONDS
from surgant.scoring.queries import QUERIES
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

_DEADLINE = f"{QUERIES} ends_within"

Key = tuple[str, str, int | None]  # the task, the wording if it has several, and the bin (None for any time)
TrueAnswers = dict[Key, Any]  # one case's true answers: a Counter of labels, or an array of minutes


def true_answers(targets: Targets) -> TrueAnswers:
    """Collect what the baselines learn from one case, so that each fold need not read it again."""
    seen: dict[Key, list[Value]] = defaultdict(list)
    for task, target in targets.tasks.items():
        for key, value in zip(_keys(targets, task), target.truth, strict=True):
            seen[key].append(value)
    return _collected(seen)


def true_query_answers(truths: Iterable[QueryTruth]) -> TrueAnswers:
    """Collect the same of one case's queries. They depend on the fold, whose cases say what pace is usual."""
    seen: dict[Key, list[Value]] = defaultdict(list)
    for truth in truths:
        seen[_query_key(truth)].append(truth.value)
    return _collected(seen)


def _collected(seen: dict[Key, list[Value]]) -> TrueAnswers:
    return {key: np.array(v) if isinstance(v[0], float) else Counter(v) for key, v in seen.items()}


class Baselines:
    """Both systems, fitted. An answer is None for a task that no training case has."""

    def __init__(self, cases: Iterable[TrueAnswers]) -> None:
        self._seen: dict[Key, list[Any]] = defaultdict(list)
        for case in cases:
            for key, answers in case.items():
                for fallback in dict.fromkeys(_fallbacks(key)):
                    self._seen[fallback].append(answers)
        self._answer = cache(self._typical)

    @classmethod
    def fit(
        cls, procedure: Procedure, cases: Iterable[Case], *, fps: float = 1, rules: Rules = "default"
    ) -> Self:
        """Learn from the cases' labels."""
        return cls(true_answers(Targets(case, procedure, fps=fps, rules=rules)) for case in cases)

    def constant(self, task: str) -> Value | None:
        """Return the one answer that is given throughout."""
        return self._answer((task, "", None))

    def clock(self, task: str, time: float) -> Value | None:
        """Return the answer at `time` seconds."""
        return self._answer((task, "", int(time // BIN_SECONDS)))

    def predict(self, targets: Targets) -> dict[str, Predictions]:
        """Return what `constant` and `clock` say about a case."""
        systems: dict[str, Predictions] = {"constant": {}, "clock": {}}
        for task in targets.tasks:
            keys = _keys(targets, task)
            systems["constant"][task] = self._predict(targets, task, [(*key[:2], None) for key in keys])
            systems["clock"][task] = self._predict(targets, task, keys)
        keys = [_query_key(truth) for truth in targets.queries]
        constant = [self._answer((*key[:2], None)) for key in keys]
        clock = [
            truth.value if truth.query == ELAPSED else self._answer(key)  # it sees the time itself
            for truth, key in zip(targets.queries, keys, strict=True)
        ]
        for system, values in (("constant", constant), ("clock", clock)):
            systems[system][QUERIES] = TaskPredictions(values)
        return systems

    def _predict(self, targets: Targets, task: str, keys: list[Key]) -> TaskPredictions:
        predictions = _worded(targets, task, [self._answer(key) for key in keys])
        question = targets.questions.get(task)
        if not question or (question.about, question.kind) != ("current", "set") or not self._like(keys[0]):
            return predictions
        assert question.track is not None
        shares = {key: self._shares(key, question.track.names) for key in set(keys)}
        return replace(predictions, scores=np.array([shares[key] for key in keys]))

    def _like(self, key: Key) -> list[Any]:
        """Return each training case's answers to the questions that are most like this one."""
        return next((self._seen[fallback] for fallback in _fallbacks(key) if fallback in self._seen), [])

    def _typical(self, key: Key) -> Value | None:
        if not (seen := self._like(key)):
            return None
        if isinstance(seen[0], np.ndarray):
            return float((np.mean if key[0] == _DEADLINE else np.median)(np.concatenate(seen)))
        return sum(seen, Counter()).most_common(1)[0][0]

    def _shares(self, key: Key, names: Sequence[str]) -> list[float]:
        """Return how often each label of an overlapping track is present."""
        sets: Counter = sum(self._like(key), Counter())
        return [sum(count for each, count in sets.items() if name in each) / sets.total() for name in names]


def _keys(targets: Targets, task: str) -> list[Key]:
    target = targets.tasks[task]
    bins = (targets.times(task) // BIN_SECONDS).astype(int).tolist()
    if task != WRITTEN:
        return [(task, "", time_bin) for time_bin in bins]
    return [(task, wording_key(text), time_bin) for text, time_bin in zip(target.wordings, bins, strict=True)]


def _query_key(truth: QueryTruth) -> Key:
    return f"{QUERIES} {truth.query.task}", truth.query.wordings[0], int(truth.time // BIN_SECONDS)


def _fallbacks(key: Key) -> tuple[Key, ...]:
    """Return the key, then the same at any time, then at any time and in any wording."""
    task, wording, _ = key
    return key, (task, wording, None), (task, "", None)


def _worded(targets: Targets, task: str, values: list[Value | None]) -> TaskPredictions:
    if not targets.tasks[task].references:
        return TaskPredictions(values)
    sentences = {
        v: str(v) if task == WRITTEN else targets.sentence(task, v) for v in set(values) if v is not None
    }
    return TaskPredictions(values, [sentences.get(value, "") for value in values])  # type: ignore[arg-type]
