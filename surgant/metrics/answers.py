"""Scores of what answers say, whatever their wording. None is an answer that is missing or unparsable."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from processing_surgant.questions import Question, Value, end_label
from surgant.metrics.tally import Tally

MAX_UNPARSED_PERCENT = 1


def answer_tallies(
    question: Question, truth: Sequence[Value], predicted: Sequence[Value | None]
) -> dict[str, Tally]:
    """Tally one task: `{task}_mae` for minutes, else `_accuracy`, `_macro_f1` and, for sets, `_set_f1`.

    None counts as wrong, and `{task}_unparsed` is its share. The MAE cannot count it: see `is_withheld`.
    """
    tallies = {"unparsed": Tally.percent([value is None for value in predicted])}
    if question.kind == "minutes":
        errors = np.abs(np.array(predicted, float) - np.array(truth, float))
        tallies["mae"] = Tally.mean(errors[~np.isnan(errors)])
    else:
        tallies |= _label_tallies(question, Counter(zip(truth, predicted, strict=True)))
    return {f"{question.task}_{name}": tally for name, tally in tallies.items()}


def is_withheld(unparsed: Tally) -> bool:
    """Say whether too many answers lack a number for the error of the others to mean anything."""
    return unparsed.score > MAX_UNPARSED_PERCENT


def coverage(truth: Sequence[Value], ranges: NDArray) -> Tally:
    """Tally how often the true minutes lie within their (low, high) range."""
    minutes = np.array(truth, float)
    return Tally.percent((ranges[:, 0] <= minutes) & (minutes <= ranges[:, 1]))


def _label_tallies(question: Question, pairs: Counter[tuple[Value, Value | None]]) -> dict[str, Tally]:
    assert question.track is not None
    end = end_label(question.track.name)
    columns = {name: column for column, name in enumerate(question.track.names)}
    right, overlap = 0, 0.0
    classes = np.zeros((2, len(columns) + 1))  # found, and true + predicted; last, "nothing follows"
    for pair, count in pairs.items():
        # The benchmark's labels say "operation ended" where ours say "end of step".
        true, said = (end if value == "operation ended" and value not in columns else value for value in pair)
        true_set, said_set = _members(true), _members(said)
        shared = true_set & said_set
        right += count * (true == said)
        overlap += count * (2 * len(shared) / (len(true_set) + len(said_set)) if shared else true == said)
        for row, names in ((0, shared), (1, true_set), (1, said_set)):
            classes[row, [columns.get(name, -1) for name in names]] += count
    tallies = {
        "accuracy": Tally(np.array([100.0 * right, pairs.total()])),
        "macro_f1": Tally(classes.ravel(), _macro_f1),
    }
    if question.kind == "set":
        tallies["set_f1"] = Tally(np.array([100 * overlap, pairs.total()]))
    return tallies


def _members(value: Value | None) -> set[str]:
    return {value} if isinstance(value, str) else set(value) if isinstance(value, tuple) else set()


def _macro_f1(counts: NDArray) -> float:
    found, named = counts.reshape(2, -1)
    # With no class on either side, as when no instrument is used and none is named, there is no score.
    return 200 * float(np.mean(found[named > 0] / named[named > 0])) if named.any() else np.nan
