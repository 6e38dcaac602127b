"""One case's questions. Texts are made when asked for, so memory does not grow with their number."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, Value, planning_track, questions_for
from surgant.data.case import Case
from surgant.data.readers.options import Rules
from surgant.questions import default_rules, paper_rules

WRITTEN = "written"


class Pair(NamedTuple):
    """A question, in its first wording, and its true answer."""

    task: str
    question: str
    answer: str


class CaseQuestions:
    """The moments of a case that get questions, and the truth at each.

    `samples` and `times` are those moments, as sample numbers and in seconds. `tasks` are the keys of
    `questions_for(procedure)` that the case's tracks and the rules allow. Questions that came with the
    dataset appear only in `pairs`, with the task WRITTEN.
    """

    def __init__(self, case: Case, procedure: Procedure, *, fps: float, rules: Rules = "default") -> None:
        self._remake = partial(CaseQuestions, case, procedure, fps=fps, rules=rules)
        self._is_paper = rules == "paper"
        rule_set = paper_rules if self._is_paper else default_rules
        self._questions = {
            task: question
            for task, question in questions_for(procedure).items()
            if _is_labelled(case, procedure, question)
            and not (self._is_paper and question.about == "current")
        }
        self.tasks = tuple(self._questions)
        self._truths = {task: rule_set.truth(case, procedure, self._questions[task]) for task in self.tasks}
        self._written = {} if self._is_paper and self.tasks else _written_by_sample(case, fps)
        grid = np.arange(math.ceil(case.labelled_end * fps) + 1) / fps
        labelled = np.flatnonzero(rule_set.moments(case, procedure, grid))
        self.samples = np.union1d(labelled, np.fromiter(self._written, int))
        self.times = self.samples / fps
        self._is_labelled = np.isin(self.samples, labelled)

    def __reduce__(self) -> tuple[Any, ...]:
        """The truths are closures, which cannot be pickled, so a spawned worker makes its own."""
        return self._remake, ()

    def values(self, task: str) -> Sequence[Value | None]:
        """Return a task's truth at each moment, minutes unrounded. It is None where its track has a gap."""
        return self._values(task, slice(None))

    def answers(self, task: str) -> list[str | None]:
        """Return `values` as sentences."""
        values = self.values(task)
        sentences = {value: self.sentence(task, value) for value in set(values) if value is not None}
        return [None if value is None else sentences[value] for value in values]

    def pairs(self, moment_index: int) -> list[Pair]:
        """Return all the questions and answers of one moment."""
        moment = slice(moment_index, moment_index + 1 or None)
        made = [
            Pair(task, question.wordings[0], self.sentence(task, value))
            for task, question in self._questions.items()
            if (value := self._values(task, moment)[0]) is not None
        ]
        return made + self.written_pairs(moment_index)

    def written_pairs(self, moment_index: int) -> list[Pair]:
        """Return the questions that the dataset itself holds for one moment."""
        return list(self._written.get(int(self.samples[moment_index]), ()))

    def sentence(self, task: str, value: Value) -> str:
        """Word a value as these rules word their answers."""
        if self._is_paper and isinstance(value, float):
            value = paper_rules.format_minutes(value)
        return self._questions[task].answer(value)

    def _values(self, task: str, moments: slice) -> list[Value | None]:
        values = zip(
            self._truths[task](self.times[moments]), self._is_labelled[moments].tolist(), strict=True
        )
        return [value if is_labelled else None for value, is_labelled in values]


def _is_labelled(case: Case, procedure: Procedure, question: Question) -> bool:
    if not any(case.tracks.get(name) for name in procedure.exclusive_tracks):
        return False
    if question.track is None:
        return True
    if question.track.name != INSTRUMENT:
        return bool(case.tracks.get(question.track.name))
    is_planned = bool(case.tracks.get(str(planning_track(procedure))))
    return INSTRUMENT in case.tracks and (question.about == "current" or is_planned)


def _written_by_sample(case: Case, fps: float) -> dict[int, list[Pair]]:
    written = defaultdict(list)
    for time, question, answer in case.written_questions:
        sample = math.ceil(round(time * fps, 6))
        # Such a question is about one frame, which is shown for a second. A slower sampling may skip it.
        if sample / fps < time + 1:
            written[sample].append(Pair(WRITTEN, question, answer))
    return dict(written)
