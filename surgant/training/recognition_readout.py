"""Fits one track's linear read-out by ridge regression, with scores for each case from a fit without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import pad

from modeling_surgant.recognition import Look

PENALTY = 4.0  # times the inputs' mean variance, over the number of cases
FRAME_SCALE = 0.3  # the frame itself is penalised more than its change from the look, which travels better
SHARPNESS = 8.0  # from regression outputs to log-probabilities; the workflow's calibration refines it
RARE = 0.01  # a label with less than this share of a case counts for less than the others
FOLDS = 5
ROWS_A_CASE = 1000  # neighbouring samples repeat each other


@dataclass(frozen=True)
class Recording:
    """One case as the head sees it. Its features stay in the cache until they are needed."""

    features: Any
    samples: NDArray[np.int64]  # of the familiar frames
    centre: Tensor
    look: Sequence[float]

    def inputs(self) -> Tensor:
        """Return a row for each of `samples`: its change from the look, the frame, and a constant."""
        frames = self.features[self.samples].float() - self.centre
        return pad(
            torch.cat([frames - Look(*self.look)(frames), FRAME_SCALE * frames], dim=1), (0, 1), value=1
        )


class Readout(NamedTuple):
    """A track's columns of the head's buffers."""

    frame_weight: Tensor
    look_weight: Tensor
    bias: Tensor


def fit_readout(
    recordings: Sequence[Recording], truths: Sequence[NDArray[np.bool_]], exclusive: bool
) -> tuple[Readout, list[Tensor]]:
    """Fit on each recording's truth (samples, labels). Also return its logits from a fit without its fold.

    A single recording has only its own fit to be scored by.
    """
    count = min(FOLDS, len(recordings))
    folds = [range(fold, len(recordings), count) for fold in range(count)]
    moments = [sum(_moments(recordings[case], truths[case], exclusive) for case in fold) for fold in folds]
    solution = _solve(moments, len(recordings))
    outputs: dict[int, Tensor] = {}
    for number, fold in enumerate(folds):
        others = moments[:number] + moments[number + 1 :]
        without = _solve(others, len(recordings) - len(fold)) if others else solution
        outputs |= {case: recordings[case].inputs() @ without for case in fold}
    held_out = [outputs[case] for case in range(len(recordings))]
    scale, shift = (SHARPNESS, 0.0) if exclusive else _to_logits(held_out, truths)
    change, frame = (scale * solution[:-1]).chunk(2)
    readout = Readout(change + FRAME_SCALE * frame, -change, scale * solution[-1] + shift)
    return readout, [scale * rows + shift for rows in held_out]


def _moments(recording: Recording, truth: NDArray[np.bool_], exclusive: bool) -> Tensor:
    """Return the weighted products of the inputs with the inputs and the targets, which add up over cases.

    Each case counts the same, and in an exclusive track so does each of its labels.
    """
    rows = np.flatnonzero(truth.any(1) | (not exclusive))
    rows = rows[:: -(-len(rows) // ROWS_A_CASE)]
    targets = torch.from_numpy(truth[rows]).float()
    alike = targets @ targets.sum(0) if exclusive else torch.full((len(rows),), len(rows))
    inputs = recording.inputs()[rows]
    return (inputs.T / (alike + RARE * len(rows))) @ torch.cat([inputs, targets], dim=1)


def _solve(moments: Sequence[Any], cases: int) -> Tensor:
    total = torch.as_tensor(sum(moments), dtype=torch.float64)
    gram, products = total[:, : len(total)], total[:, len(total) :]
    variance = (gram.diagonal() - gram[-1] ** 2 / gram[-1, -1])[:-1].mean()
    gram.diagonal()[:-1] += PENALTY / cases * variance + 1e-8  # identical frames have no variance
    return torch.linalg.solve(gram, products).float()


def _to_logits(outputs: Sequence[Tensor], truths: Sequence[NDArray[np.bool_]]) -> tuple[float, float]:
    """Return Platt's scale and shift, shared by the labels, since some occur in one case alone."""
    # Two made-up rows cover a track whose labels are never, or always, present.
    said = np.append(torch.cat(list(outputs)), [0, 1])[:, None]
    model = LogisticRegression(C=100).fit(said, np.append(np.concatenate(truths), [False, True]))
    return model.coef_.item(), model.intercept_.item()
