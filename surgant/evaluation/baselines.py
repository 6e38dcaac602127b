"""The two systems that see no video.

`constant` gives the training cases' commonest answer, or their median time. `clock` does the same among the
questions asked in the same five minutes of an operation, and is `constant` where there were none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import numpy as np

from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value, wording_key
from surgant.data.case import Case
from surgant.data.readers.options import Rules
from surgant.evaluation.exam import Exam, Replies, Said
from surgant.questions import WRITTEN

BIN_SECONDS = 300

Key = tuple[str, str, int | None]  # the task, a written question's wording, and the bin (None for any time)
Experience = dict[Key, Any]  # one case's true answers: a Counter of labels, or an array of minutes


def experience(exam: Exam) -> Experience:
    """Sum up what the baselines learn from one case, so that each fold need not read it again."""
    seen: dict[Key, list[Value]] = defaultdict(list)
    for task, asked in exam.asked.items():
        for key, value in zip(_keys(exam, task), asked.truth, strict=True):
            seen[key].append(value)
    return {key: np.array(v) if isinstance(v[0], float) else Counter(v) for key, v in seen.items()}


class Baselines:
    """Both systems, fitted. An answer is None for a task that no training case has."""

    def __init__(self, experiences: Iterable[Experience]) -> None:
        self._seen: dict[Key, list[Any]] = defaultdict(list)
        for case in experiences:
            for key, answers in case.items():
                for wider in dict.fromkeys(_widening(key)):
                    self._seen[wider].append(answers)
        self._answer = cache(self._typical)

    @classmethod
    def fit(
        cls, procedure: Procedure, cases: Iterable[Case], *, fps: float = 1, rules: Rules = "default"
    ) -> Self:
        """Learn from the cases' labels."""
        return cls(experience(Exam(case, procedure, fps=fps, rules=rules)) for case in cases)

    def constant(self, task: str) -> Value | None:
        """Return the one answer that is given throughout."""
        return self._answer((task, "", None))

    def clock(self, task: str, time: float) -> Value | None:
        """Return the answer at `time` seconds."""
        return self._answer((task, "", int(time // BIN_SECONDS)))

    def replies(self, exam: Exam) -> dict[str, Replies]:
        """Return what `constant` and `clock` say about a case."""
        systems: dict[str, Replies] = {"constant": {}, "clock": {}}
        for task in exam.asked:
            keys = _keys(exam, task)
            systems["constant"][task] = _said(exam, task, [self._answer((*key[:2], None)) for key in keys])
            systems["clock"][task] = _said(exam, task, [self._answer(key) for key in keys])
        return systems

    def _typical(self, key: Key) -> Value | None:
        seen = next((self._seen[wider] for wider in _widening(key) if wider in self._seen), None)
        if seen is None:
            return None
        if isinstance(seen[0], np.ndarray):
            return float(np.median(np.concatenate(seen)))
        return sum(seen, Counter()).most_common(1)[0][0]


def _keys(exam: Exam, task: str) -> list[Key]:
    asked = exam.asked[task]
    bins = (asked.samples / exam.fps // BIN_SECONDS).astype(int).tolist()
    if task != WRITTEN:
        return [(task, "", time_bin) for time_bin in bins]
    return [(task, wording_key(text), time_bin) for text, time_bin in zip(asked.wordings, bins, strict=True)]


def _widening(key: Key) -> tuple[Key, ...]:
    task, wording, _ = key
    return key, (task, wording, None), (task, "", None)


def _said(exam: Exam, task: str, values: list[Value | None]) -> Said:
    if not exam.asked[task].references:
        return Said(values)
    sentences = {
        v: str(v) if task == WRITTEN else exam.sentence(task, v) for v in set(values) if v is not None
    }
    return Said(values, [sentences.get(value, "") for value in values])  # type: ignore[arg-type]
