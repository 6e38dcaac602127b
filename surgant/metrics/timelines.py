"""Scores of one case's timeline, in percent.

`truth` and `predicted` hold a label id for each sample. Samples whose truth is UNLABELLED are left out.
A prediction of UNLABELLED, which stands for "cannot tell" or for no prediction at all, is an error.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surgant.data.timeline import UNLABELLED, Timeline

OVERLAPS = (10, 25, 50)
CLASS_SCORES = ("precision", "recall", "f1", "jaccard")
RELAXED_SECONDS = 10
_SLACK = 1e-6  # seconds, so that a sample exactly RELAXED_SECONDS from a boundary is placed alike at any rate


def best_labels(scores: ArrayLike) -> NDArray[np.int64]:
    """Return the id of each sample's highest score. A row of NaN gives UNLABELLED."""
    scores = np.asarray(scores, float)
    return np.where(np.isnan(scores).any(1), UNLABELLED, scores.argmax(1))


def frame_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the share of samples with the right label. It is strict: boundaries get no tolerance."""
    truth, predicted = _labelled(truth, predicted)
    return 100 * float(np.mean(truth == predicted))


def top_k_accuracy(truth: ArrayLike, scores: ArrayLike, k: int) -> float:
    """Return the share of samples whose true label is among the k highest scores. Ties count against it."""
    truth, scores = _labelled(truth, scores)
    true_scores = np.take_along_axis(scores, truth[:, None], 1)
    rank = (scores >= true_scores).sum(1)
    return 100 * float(np.mean((rank <= k) & ~np.isnan(scores).any(1)))


def confusion_matrix(truth: ArrayLike, predicted: ArrayLike, label_count: int) -> NDArray[np.int64]:
    """Count the samples by true label (rows) and predicted label (columns, with UNLABELLED last)."""
    truth, predicted = _labelled(truth, predicted)
    counts = np.zeros((label_count, label_count + 1), np.int64)
    np.add.at(counts, (truth, np.where(predicted == UNLABELLED, label_count, predicted)), 1)
    return counts


def class_scores(truth: ArrayLike, predicted: ArrayLike) -> dict[int, dict[str, float]]:
    """Return CLASS_SCORES and `support` (true samples) by label id.

    A class that is neither in the truth nor predicted has no entry, so it enters no mean.
    A class that is in only one of the two scores 0.
    """
    from sklearn.metrics import jaccard_score, precision_recall_fscore_support  # a second to import

    truth, predicted = _labelled(truth, predicted)
    labels = np.setdiff1d(np.union1d(truth, predicted), [UNLABELLED])
    options = {"labels": labels, "average": None, "zero_division": 0}
    *shares, support = precision_recall_fscore_support(truth, predicted, **options)
    table = np.column_stack([*shares, jaccard_score(truth, predicted, **options)]) * 100
    return {
        int(label): {**dict(zip(CLASS_SCORES, row.tolist(), strict=True)), "support": int(count)}
        for label, row, count in zip(labels, table, support, strict=True)
    }


def relaxed_labels(
    truth: Timeline, names: Sequence[str], times: ArrayLike, predicted: ArrayLike
) -> NDArray[np.int64]:
    """Return the predicted ids, with the true one wherever a boundary is only a little late or early.

    The previous true label is forgiven until RELAXED_SECONDS after it ends, and the next from RELAXED_SECONDS
    before it starts. The result is scored like any prediction, so no score can pass 100.
    """
    times, predicted, runs = np.asarray(times, float), np.asarray(predicted), truth.runs()
    # The last entry stands for the neighbour that the first and the last run lack, and is never near.
    ids = np.array([*(names.index(run.label) for run in runs), UNLABELLED])
    starts = np.array([*(run.start for run in runs), np.inf])
    ends = np.array([*(run.end for run in runs), -np.inf])
    run = runs.positions(times)
    before, after = np.maximum(run - 1, -1), run + 1
    is_late = (predicted == ids[before]) & (times - ends[before] < RELAXED_SECONDS - _SLACK)
    is_early = (predicted == ids[after]) & (starts[after] - times <= RELAXED_SECONDS + _SLACK)
    return np.where((is_late | is_early) & (truth.positions(times) != UNLABELLED), ids[run], predicted)


def edit_score(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return 100 less the Levenshtein distance between the orders of segments, as a share of the longer."""
    true_order, predicted_order = (_segments(ids)[0] for ids in _labelled(truth, predicted))
    columns = np.arange(len(predicted_order) + 1)
    distances = columns
    for row, label in enumerate(true_order, 1):
        best = np.minimum(distances[1:] + 1, distances[:-1] + (predicted_order != label))
        # The running minimum adds the third move, an insertion, to the whole row at once.
        distances = np.minimum.accumulate(np.r_[row, best] - columns) + columns
    return 100 * (1 - float(distances[-1]) / max(len(true_order), len(predicted_order)))


def segmental_f1(truth: ArrayLike, predicted: ArrayLike, overlap: float) -> float:
    """Return F1@overlap: a segment is found if one of its label has at least that IoU with it, in percent."""
    true_ids, predicted_ids = _labelled(truth, predicted)
    labels, starts, ends = _segments(true_ids)
    predicted_segments = list(zip(*_segments(predicted_ids), strict=True))
    found = set()
    for label, start, end in predicted_segments:
        shared = np.minimum(end, ends) - np.maximum(start, starts)
        ious = 100 * shared * (labels == label) / (np.maximum(end, ends) - np.minimum(start, starts))
        if ious.max() >= overlap:
            found.add(ious.argmax())
    return 100 * 2 * len(found) / (len(labels) + len(predicted_segments))


def timeline_scores(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Return accuracy, edit, F1@10/25/50, and the macro and weighted means of the class scores."""
    scores = {"accuracy": frame_accuracy(truth, predicted), "edit": edit_score(truth, predicted)}
    scores |= {f"f1@{overlap}": segmental_f1(truth, predicted, overlap) for overlap in OVERLAPS}
    classes = class_scores(truth, predicted).values()
    for mean, weights in (("macro", None), ("weighted", [each["support"] for each in classes])):
        for name in CLASS_SCORES:
            scores[f"{mean}_{name}"] = float(np.average([each[name] for each in classes], weights=weights))
    return scores


def _labelled(truth: ArrayLike, predicted: ArrayLike) -> tuple[NDArray, NDArray]:
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    if len(truth) != len(predicted):
        raise ValueError(f"There are {len(truth)} true samples but {len(predicted)} predicted ones.")
    labelled = truth != UNLABELLED
    if not labelled.any():
        raise ValueError("No sample has a true label.")
    return truth[labelled], predicted[labelled]


def _segments(ids: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return the labels, starts and ends of the runs. A run of UNLABELLED is a segment that matches none."""
    starts = np.flatnonzero(np.r_[True, ids[1:] != ids[:-1]])
    return ids[starts], starts, np.r_[starts[1:], len(ids)]
