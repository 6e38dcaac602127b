"""The one scorer: from systems' predictions about a case to their scores, and the traces that plots draw."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from processing_surgant.questions import Question, Value
from surgant.analysis import Analysis
from surgant.data.case import Case
from surgant.data.timeline import UNLABELLED, Timeline
from surgant.metrics.answers import answer_tallies, coverage
from surgant.metrics.anticipation import HORIZONS
from surgant.metrics.presence import average_precisions
from surgant.metrics.tally import Tally
from surgant.metrics.timelines import (
    class_scores,
    frame_accuracy,
    relaxed_labels,
    timeline_scores,
    top_k_accuracy,
)
from surgant.scoring.anticipation import (
    CHANCE,
    RANK,
    SURGERY,
    last_minutes_tallies,
    true_waits,
    until_tallies,
)
from surgant.scoring.predictions import analysis_predictions
from surgant.scoring.queries import QUERIES, query_tallies
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

LANGUAGE_MODEL = "language_model"
TOP_K = (3, 5)
MOST_CALIBRATED = 100  # moments of a case
LABEL_METRICS = ("precision", "recall", "jaccard")

LabelScores = dict[str, dict[str, float]]  # by metric, then by each label that the case's truth has


class Trace(NamedTuple):
    """One task through one case, as label ids or minutes.

    For an overlapping track, the truth is (samples, labels) of presence, and the predictions are scores.
    """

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
    label_scores: dict[str, dict[str, LabelScores]]  # by track and system


def score_analysis(analysis: Analysis, truth: Mapping[str, Timeline]) -> dict[str, dict[str, float]]:
    """Return an analysis's `online` and `offline` scores by metric, as `evaluate` gives them for its case.

    It keeps too few forecasts of the time until each label for the anticipation scores.
    """
    tracks = {track: timeline for track, timeline in truth.items() if track in analysis.procedure.tracks}
    targets = Targets(Case(analysis.case, tracks), analysis.procedure, fps=analysis.fps or 1, rules="default")
    systems = score_case(targets, analysis_predictions(targets, analysis)).tallies
    return {
        system: {metric: tally.score for metric, tally in tallies.items() if not np.isnan(tally.score)}
        for system, tallies in systems.items()
    }


def score_case(targets: Targets, systems: dict[str, Predictions]) -> CaseResult:
    """Score each system wherever it was asked, and all of them at the language model's moments."""
    selection = targets.selection if any(name.startswith(LANGUAGE_MODEL) for name in systems) else None
    whole = {n: r for n, r in systems.items() if selection is None or not n.startswith(LANGUAGE_MODEL)}
    tallies = {name: _tallies(targets, predictions, None) for name, predictions in whole.items()}
    for name, predictions in whole.items():
        if QUERIES in predictions:
            tallies[name] |= query_tallies(targets, predictions[QUERIES])
    traces: dict[str, Trace] = {}
    label_scores: dict[str, dict[str, LabelScores]] = {}
    for task, question in targets.questions.items():
        if task not in targets.tasks or not (question.about == "current" or question.kind == "minutes"):
            continue
        predicted = {name: predictions[task] for name, predictions in whole.items() if task in predictions}
        traces[task] = trace = _trace(targets, question, predicted)
        if question.about == "current":
            label_scores[task] = {}
            for name in trace.predicted:
                if question.kind == "label":
                    scores, by_label = _exclusive_scores(
                        targets, question, trace, name, predicted[name].scores
                    )
                else:
                    scores, by_label = _overlapping_scores(question, trace, name)
                tallies[name] |= {f"{task}_{metric}": Tally.mean([score]) for metric, score in scores.items()}
                label_scores[task][name] = by_label
    _add_anticipation(targets, whole, tallies, traces)
    if selection is None:
        return CaseResult(tallies, {}, 0, traces, label_scores)
    selection_tallies = {name: _tallies(targets, each, selection) for name, each in systems.items()}
    return CaseResult(tallies, selection_tallies, len(selection), traces, label_scores)


def _add_anticipation(
    targets: Targets,
    systems: Mapping[str, Predictions],
    tallies: dict[str, dict[str, Tally]],
    traces: dict[str, Trace],
) -> None:
    """Score the time until each label and the last minutes, and keep what the plot of calibration draws."""
    if (left := traces.get(SURGERY)) is None:
        return
    waits = true_waits(targets)
    for name, predictions in systems.items():
        tallies[name] |= until_tallies(waits, predictions)
        if name in left.predicted:
            tallies[name] |= last_minutes_tallies(left.truth, left.predicted[name])
    outcomes = {
        CHANCE.format(t): np.where(rows > 0, rows <= max(HORIZONS), np.nan) for t, rows in waits.items()
    }
    kept = slice(None, None, len(left.times) // MOST_CALIBRATED + 1)
    for key, truth in {RANK: left.truth, **outcomes}.items():
        said = {name: each[key].scores for name, each in systems.items() if key in each}
        if found := {name: rows[kept].copy() for name, rows in said.items() if rows is not None}:
            traces[key] = Trace(left.times[kept], truth[kept].copy(), found, {})


def track_scores(
    truth: NDArray, predicted: NDArray, scores: NDArray | None = None, top_k: Sequence[int] = ()
) -> dict[str, float]:
    """Score an exclusive track's label ids, and give top-k if there are `scores` (samples, labels)."""
    ranked = {} if scores is None else {f"top{k}": top_k_accuracy(truth, scores, k) for k in top_k}
    return timeline_scores(truth, predicted) | ranked


def _trace(targets: Targets, question: Question, predicted: Mapping[str, TaskPredictions]) -> Trace:
    times, truth = targets.times(question.task), targets.tasks[question.task].truth
    if question.kind == "set":
        sets: Sequence[Any] = truth
        present = np.array([[name in each for name in _names(question)] for each in sets], bool)
        scores = {name: each.scores for name, each in predicted.items() if each.scores is not None}
        return Trace(times, present, scores, {})
    return Trace(
        times,
        _numbers(question, truth),
        {name: _numbers(question, each.values) for name, each in predicted.items()},
        {name: each.ranges for name, each in predicted.items() if each.ranges is not None},
    )


def _exclusive_scores(
    targets: Targets, question: Question, trace: Trace, system: str, graded: NDArray | None
) -> tuple[dict[str, float], LabelScores]:
    names, predicted = _names(question), trace.predicted[system]
    relaxed = relaxed_labels(targets.case.tracks[question.task], names, trace.times, predicted)
    scores = track_scores(trace.truth, predicted, graded, [k for k in TOP_K if k < len(names)])
    del scores["accuracy"]  # already tallied question by question, so that it can be pooled
    scores["accuracy_relaxed"] = frame_accuracy(trace.truth, relaxed)
    by_label = {}
    for suffix, ids in (("", predicted), ("_relaxed", relaxed)):
        classes = {names[n]: each for n, each in class_scores(trace.truth, ids).items() if each["support"]}
        for metric in LABEL_METRICS:
            by_label[metric + suffix] = {label: each[metric] for label, each in classes.items()}
    return scores, by_label


def _overlapping_scores(
    question: Question, trace: Trace, system: str
) -> tuple[dict[str, float], LabelScores]:
    precisions = average_precisions(trace.truth, trace.predicted[system], _names(question))
    return {"map": float(np.mean(list(precisions.values())))} if precisions else {}, {"ap": precisions}


def _names(question: Question) -> tuple[str, ...]:
    assert question.track is not None
    return question.track.names


def _tallies(targets: Targets, predictions: Predictions, moments: NDArray | None) -> dict[str, Tally]:
    """Tally the metrics that add up question by question, at all moments or at the given sample numbers."""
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
    if sentences:
        from surgant.metrics.words import word_tallies  # NLTK is slow to import, and a report scores no words

        tallies |= word_tallies(references, sentences)
    return tallies | ({"unparsed": Tally.percent(unparsed)} if unparsed else {})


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
