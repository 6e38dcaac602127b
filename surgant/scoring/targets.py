"""One case's questions with their true answers, and the shape of a system's predictions for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Procedure
from processing_surgant.questions import Question, Value, questions_for
from surgant.data.case import Case
from surgant.data.readers.options import Rules
from surgant.data.timeline import UNLABELLED
from surgant.metrics.timelines import best_labels
from surgant.questions import WRITTEN, CaseQuestions
from surgant.questions.query_truths import QueryTruth, evenly_spaced, query_truths

LEAST_SELECTED = 5  # moments of a case


@dataclass(frozen=True)
class TaskTargets:
    """One task's questions about a case. Every sequence has an entry for each question."""

    samples: NDArray[np.int64]
    truth: Sequence[Value]
    wordings: Sequence[str] = ()  # empty for a track that is scored although no question asks about it
    references: Sequence[str] = ()

    def at(self, moments: NDArray | None) -> NDArray[np.bool_]:
        """Return which of the questions are asked at these sample numbers. None is all."""
        return np.ones(len(self.samples), bool) if moments is None else np.isin(self.samples, moments)


@dataclass(frozen=True)
class TaskPredictions:
    """A system's predictions for one task, in the order of its `TaskTargets`."""

    values: Sequence[Value | None]  # None: missing, unparsable or "cannot tell"
    sentences: Sequence[str] | None = None
    is_parsed: bool = False  # the values were read from the sentences, so minutes are rounded
    ranges: NDArray | None = None  # (low, high) minutes
    scores: NDArray | None = None  # (questions, labels), from a system that grades its labels
    answered: Sequence[bool] | None = None  # of the queries: those that the system is scored on


Predictions = dict[str, TaskPredictions]  # by task


class Targets:
    """A case's questions by task. A sample number i is the moment i / fps.

    Generating is slow, so a language model is asked only at `selection`: an evenly spaced `share` of the
    moments. It is None where that is all of them. `usual_length` is what `pace` is judged against.
    """

    def __init__(
        self,
        case: Case,
        procedure: Procedure,
        *,
        fps: float,
        rules: Rules,
        share: float = 1,
        usual_length: float | None = None,
    ) -> None:
        self.case, self.fps = case, fps
        self.procedure, self._rules, self._usual_length = procedure, rules, usual_length
        self.questions = scored_questions(procedure)
        questions = CaseQuestions(case, procedure, fps=fps, rules=rules)
        self.sentence = questions.sentence
        selected = max(round(share * len(questions.samples)), LEAST_SELECTED)
        self.selection = evenly_spaced(questions.samples, selected) if share < 1 else None
        tasks = {name: self._track(name) for name in case.tracks if name not in questions.tasks}
        tasks |= {task: self._task(task, questions) for task in questions.tasks}
        tasks[WRITTEN] = _written(questions)
        order = [task for task in (*self.questions, WRITTEN) if task in tasks]
        self.tasks = {task: tasks[task] for task in order if tasks[task].truth}

    @cached_property
    def queries(self) -> list[QueryTruth]:
        """The questions about the past and about one label. The paper's rules have none."""
        if self._rules == "paper":
            return []
        return query_truths(self.case, self.procedure, self.fps, self._usual_length)

    def times(self, task: str) -> NDArray[np.float64]:
        """Return the time of each of a task's questions, in seconds."""
        return self.tasks[task].samples / self.fps

    def parsed(self, task: str, sentences: Sequence[str]) -> TaskPredictions:
        """Return the predictions of a system that answers in words."""
        if task == WRITTEN:
            return TaskPredictions([sentence or None for sentence in sentences], sentences)
        values = {sentence: self.questions[task].parse(sentence) for sentence in set(sentences)}
        return TaskPredictions([values[sentence] for sentence in sentences], sentences, is_parsed=True)

    def recognised(self, track: str, scores: NDArray) -> list[Value | None]:
        """Return the label, or the set of labels, that each row of scores stands for."""
        question = self.questions[track]
        assert question.track is not None
        names = question.track.names
        if question.kind == "label":
            return [None if best == UNLABELLED else names[best] for best in best_labels(scores).tolist()]
        rows = zip((scores > 0).tolist(), np.isnan(scores).any(1), strict=True)
        return [None if is_blind else tuple(compress(names, row)) for row, is_blind in rows]

    def _task(self, task: str, questions: CaseQuestions) -> TaskTargets:
        values = questions.values(task)
        known = np.array([value is not None for value in values], bool)
        truth: list[Any] = list(compress(values, known))
        references = [answer for answer in questions.answers(task) if answer is not None]
        wordings = self.questions[task].wordings[:1] * len(truth)
        return TaskTargets(questions.samples[known], truth, wordings, references)

    def _track(self, name: str) -> TaskTargets:
        track = self.questions[name].track
        assert track is not None
        samples = np.arange(np.ceil(self.case.labelled_end * self.fps), dtype=np.int64)
        present = self.case.tracks[name].presence(samples / self.fps, track.names)
        known = present.any(1) | (not track.exclusive)
        truth: list[Any] = self.recognised(name, present[known])
        return TaskTargets(samples[known], truth)


def scored_questions(procedure: Procedure) -> dict[str, Question]:
    """Return the procedure's questions, and one without wordings for each track that none asks about."""
    questions = questions_for(procedure)
    for name, track in procedure.tracks.items():
        questions.setdefault(name, Question(name, "current", track, "set", "{}", ()))
    return questions


def _written(questions: CaseQuestions) -> TaskTargets:
    samples, wordings, answers = [], [], []
    for moment, sample in enumerate(questions.samples):
        for pair in questions.written_pairs(moment):
            samples.append(sample)
            wordings.append(pair.question)
            answers.append(pair.answer)
    return TaskTargets(np.array(samples, np.int64), answers, wordings, answers)
