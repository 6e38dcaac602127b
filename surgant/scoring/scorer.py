"""From one system's predictions about one case to its tallies, and to the traces that the plots draw."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.questions import Question, Value
from surgant.data.timeline import UNLABELLED
from surgant.metrics.answers import answer_tallies, coverage
from surgant.metrics.tally import Tally
from surgant.metrics.timelines import timeline_scores, top_k_accuracy
from surgant.metrics.words import word_tallies
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

LANGUAGE_MODEL = "language_model"
TOP_K = (3, 5)


class Trace(NamedTuple):
    """One task through one case, as label ids or minutes."""

    times: NDArray
    truth: NDArray
    predicted: dict[str, NDArray]  # by system
    ranges: dict[str, NDArray]


class CaseResult(NamedTuple):
    """All that is kept of a case. Tallies are by system and metric, and traces by task."""

    tallies: dict[str, dict[str, Tally]]
    selection_tallies: dict[str, dict[str, Tally]]  # where a language model was asked at only some moments
    selected: int
    traces: dict[str, Trace]


def score_case(targets: Targets, systems: dict[str, Predictions]) -> CaseResult:
    """Score each system wherever it was asked, and all of them at the language model's moments."""
    selection = targets.selection if any(name.startswith(LANGUAGE_MODEL) for name in systems) else None
    whole = {n: r for n, r in systems.items() if selection is None or not n.startswith(LANGUAGE_MODEL)}
    traces = {}
    for task, question in targets.questions.items():
        if task in targets.tasks and (is_timeline(question) or question.kind == "minutes"):
            predicted = {
                name: predictions[task] for name, predictions in whole.items() if task in predictions
            }
            traces[task] = Trace(
                targets.tasks[task].samples / targets.fps,
                _numbers(question, targets.tasks[task].truth),
                {name: _numbers(question, each.values) for name, each in predicted.items()},
                {name: each.ranges for name, each in predicted.items() if each.ranges is not None},
            )
    tallies = {name: _tallies(targets, predictions, None) for name, predictions in whole.items()}
    if selection is None:
        return CaseResult(tallies, {}, 0, traces)
    selection_tallies = {
        name: _tallies(targets, predictions, selection) for name, predictions in systems.items()
    }
    return CaseResult(tallies, selection_tallies, len(selection), traces)


def _tallies(targets: Targets, predictions: Predictions, moments: NDArray | None) -> dict[str, Tally]:
    """Tally every metric that the predictions allow, at all moments or at the given sample numbers."""
    tallies: dict[str, Tally] = {}
    references: list[str] = []
    sentences: list[str] = []
    unparsed: list[bool] = []
    for task, target in targets.tasks.items():
        chosen = target.at(moments)
        if task not in predictions or not chosen.any():
            continue
        predicted = predictions[task]
        unparsed += [value is None for value in compress(predicted.values, chosen)]
        if predicted.sentences is not None:
            references += compress(target.references, chosen)
            sentences += compress(predicted.sentences, chosen)
        if question := targets.questions.get(task):
            tallies |= _task_tallies(targets, question, predicted, chosen)
            if is_timeline(question) and moments is None:
                tallies |= _timeline_tallies(question, target.truth, predicted)
    if sentences:
        tallies |= word_tallies(references, sentences)
    return tallies | ({"unparsed": Tally.percent(unparsed)} if unparsed else {})


def is_timeline(question: Question) -> bool:
    """Say whether a question's answers, one after another, are an exclusive track's timeline."""
    return question.about == "current" and question.kind == "label"


def _numbers(question: Question, values: Sequence[Value | None]) -> NDArray:
    """Return minutes, with NaN for None, or label ids, with UNLABELLED."""
    if question.track is None or question.kind == "minutes":
        return np.array(values, np.float32)
    ids: dict[Any, int] = {name: number for number, name in enumerate(question.track.names)}
    return np.array([ids.get(value, UNLABELLED) for value in values], np.int32)


def _task_tallies(
    targets: Targets, question: Question, predicted: TaskPredictions, chosen: NDArray
) -> dict[str, Tally]:
    target = targets.tasks[question.task]
    truth: Sequence[Any] = target.truth
    if predicted.is_parsed and question.kind == "minutes":
        # A sentence cannot be more exact than the reference sentence, which rounds.
        truth = targets.parsed(question.task, target.references).values
    truth = list(compress(truth, chosen))
    tallies = answer_tallies(question, truth, list(compress(predicted.values, chosen)))
    if predicted.ranges is not None:
        tallies[f"{question.task}_coverage"] = coverage(truth, predicted.ranges[chosen])
    return tallies


def _timeline_tallies(
    question: Question, true_labels: Sequence[Value], predicted: TaskPredictions
) -> dict[str, Tally]:
    truth = _numbers(question, true_labels)
    scores = timeline_scores(truth, _numbers(question, predicted.values))
    del scores["accuracy"]  # already tallied question by question, so that it can be pooled
    if predicted.scores is not None:
        scores |= {
            f"top{k}": top_k_accuracy(truth, predicted.scores, k)
            for k in TOP_K
            if k < predicted.scores.shape[1]
        }
    return {f"{question.task}_{name}": Tally.mean([score]) for name, score in scores.items()}
