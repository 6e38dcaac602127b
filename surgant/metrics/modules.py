"""The metrics as `evaluate.Metric`s. Unlike `evaluate.load`, they need no network.

Example: `WordMetrics().compute(predictions=["The next phase is sellar"], references=[...])`
"""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from processing_surgant.questions import Question
from surgant import InputError
from surgant.metrics.answers import answer_tallies, is_withheld
from surgant.metrics.timelines import class_scores, timeline_scores, top_k_accuracy
from surgant.metrics.words import word_tallies


class _Metric(evaluate.Metric):
    dtype = "string"

    def _info(self) -> evaluate.MetricInfo:
        column = datasets.Value(self.dtype)
        features = datasets.Features({"predictions": column, "references": column})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)


class WordMetrics(_Metric):
    """BLEU-1 to 4, the n-gram precisions, ROUGE-L, exact match and, where WordNet is installed, METEOR."""

    def _compute(self, predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
        return {name: tally.score for name, tally in word_tallies(references, predictions).items()}


class AnswerMetrics(_Metric):
    """Accuracy, macro-F1 and set F1, or MAE, of the answers to one `question` of `questions_for`."""

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], question: Question
    ) -> dict[str, float]:
        truth = []
        for reference in references:
            if (value := question.parse(reference)) is None:
                raise InputError(f"The reference `{reference}` must have the form `{question.template}`.")
            truth.append(value)
        tallies = answer_tallies(question, truth, [question.parse(answer) for answer in predictions])
        if is_withheld(tallies[f"{question.task}_unparsed"]):
            tallies.pop(f"{question.task}_mae", None)
        return {name: tally.score for name, tally in tallies.items()}


class TimelineMetrics(_Metric):
    """Frame, class and segment scores of one case's label ids, and top-k if `scores` are given."""

    dtype = "int64"

    def _compute(
        self, predictions: Sequence[int], references: Sequence[int], scores: Any = None, k: int = 5
    ) -> dict[str, Any]:
        truth, predicted = list(references), list(predictions)
        top_k = {} if scores is None else {f"top{k}": top_k_accuracy(truth, scores, k)}
        return {**timeline_scores(truth, predicted), **top_k, "classes": class_scores(truth, predicted)}
