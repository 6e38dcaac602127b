"""Fits the read-out by ridge regression, in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from configuration_surgant import RecogniserConfig
from modeling_surgant.readout import Readout, RunningMean
from surgant.training.recogniser.out_of_domain import PROTOTYPES, apart_from_frames
from surgant.training.recogniser.targets import LabelledCase, track_columns

PENALTY = 4.0  # times the inputs' mean variance, over the number of cases
FRAME_SCALE = (
    0.3  # the frame is penalised more than its change from the running mean, which generalises better
)
SHARPNESS = 8.0  # from regression outputs to logits; calibration refines it
MINOR_SHARE = 0.3  # of the weaker of the label head and the ridge fit, where both speak
RARE = 0.01  # a label with less than this share of a case counts for less than the others
FOLDS = 5
ROWS_A_CASE = 1000  # neighbouring samples repeat each other
CENTRE_GAP = 0.001  # in cosine distance, from any frame: a checkpoint is published


@dataclass(frozen=True, eq=False)
class EncodedCase:
    """A case with features for `samples`, which are `stride` apart. They stay on disk until needed."""

    case: LabelledCase
    features: Any
    samples: NDArray[np.int64]
    stride: int = 1

    def rows(self) -> Tensor:
        """Return the features of `samples`."""
        return self.features[self.samples].float()

    def running_mean(self, config: RecogniserConfig) -> RunningMean:
        """Return a running mean that fades over the same time as it would with every sample."""
        return RunningMean(config.mean_memory / self.stride, config.mean_prior / self.stride)


class ReadoutFit:
    """The normal equations of every track, by fold, so that a fit without a fold costs one more solve."""

    def __init__(self, config: RecogniserConfig, cases: Sequence[EncodedCase]) -> None:
        self._config, self._readouts = config, dict[int | None, Readout]()
        self._folds = [cases[fold::FOLDS] for fold in range(min(FOLDS, len(cases)))]
        self._centre = _centre(cases, config.pooled_size)
        self._moments: list[dict[str, Any]] = [{} for _ in self._folds]  # by track: the sum, and its cases
        for fold, moments in zip(self._folds, self._moments, strict=True):
            for case in fold:
                inputs = self._inputs(case)
                for track, columns in track_columns(config.tracks):
                    truth = case.case.targets[case.samples, columns]
                    if not truth.isnan().all():
                        total, count = moments.get(track["name"], (0, 0))
                        moments[track["name"]] = (
                            total + _moments(inputs, truth, track["exclusive"]),
                            count + 1,
                        )

    def logits(self, case: EncodedCase, *, held_out: bool = False) -> Tensor:
        """Score a case's `samples`: if `held_out`, by a fit without its fold."""
        fold = next((number for number, fold in enumerate(self._folds) if held_out and case in fold), None)
        return self.readout(fold)(case.rows(), case.running_mean(self._config))

    def readout(self, without: int | None = None) -> Readout:
        """Fit on all cases, or on all but one fold. A track that none of them has gets zeros."""
        if without not in self._readouts:
            self._readouts[without] = self._solved(without)
        return self._readouts[without]

    def _solved(self, without: int | None) -> Readout:
        readout, size = Readout(self._config), self._config.pooled_size
        readout.centre = self._centre.clone()
        for track, columns in track_columns(self._config.tracks):
            folds = [each for fold, each in enumerate(self._moments) if fold != without]
            if not (found := [each[track["name"]] for each in folds if track["name"] in each]):
                continue
            moments, cases = (
                torch.stack([total for total, _ in found]).sum(0),
                sum(count for _, count in found),
            )
            in_time = _solve(moments, cases, track["exclusive"])
            change, frame = in_time[:-1].chunk(2)
            readout.frame_weight[:size, columns] = change + FRAME_SCALE * frame
            readout.mean_weight[:size, columns], readout.bias[columns] = -change, in_time[-1]
            alone = _solve(moments[size:, size:], cases, track["exclusive"])
            readout.picture_weight[:size, columns] = FRAME_SCALE * alone[:-1]
            readout.picture_bias[columns] = alone[-1]
            if self._config.label_head:
                _blend_label_head(readout, size, columns, track["exclusive"])
        return readout

    def _inputs(self, case: EncodedCase) -> Tensor:
        """Return a row for each sample: its change from the running mean, the frame, and a constant."""
        frames = (case.rows() - self._centre)[:, : self._config.pooled_size]
        change = frames - case.running_mean(self._config)(frames)
        return pad(torch.cat([change, FRAME_SCALE * frames], dim=1), (0, 1), value=1)


def _centre(cases: Sequence[EncodedCase], size: int) -> Tensor:
    """Return the mean of the cases' pooled features, with zeros for the label head's."""
    means, frames = [], []
    for rows in (case.rows() for case in cases):
        means.append(rows.mean(0))
        frames.append(rows[:: -(-len(rows) // PROTOTYPES), :size].clone())
    mean = torch.stack(means).mean(0)
    return pad(apart_from_frames(mean[None, :size], torch.cat(frames), CENTRE_GAP)[0], (0, len(mean) - size))


def _blend_label_head(readout: Readout, size: int, columns: slice, exclusive: bool) -> None:
    """The head knows no running mean, so it has a say in an exclusive track only for a picture alone."""
    if exclusive:
        readout.picture_weight[:, columns] *= MINOR_SHARE
        readout.picture_bias[columns] *= MINOR_SHARE
        readout.picture_weight[size:][columns, columns].fill_diagonal_(1)
    else:
        for weight in (readout.frame_weight, readout.picture_weight):
            weight[size:][columns, columns].fill_diagonal_(MINOR_SHARE)


def _moments(inputs: Tensor, truth: Tensor, exclusive: bool) -> Tensor:
    """Return the weighted products of the inputs with the inputs and the targets, which add up over cases.

    Each case counts the same, and in an exclusive track so does each of its labels.
    """
    rows = np.flatnonzero(~truth[:, 0].isnan())
    rows = rows[:: -(-len(rows) // ROWS_A_CASE)]
    inputs, targets = inputs[rows], truth[rows]
    alike = targets @ targets.sum(0) if exclusive else torch.full((len(rows),), len(rows))
    return (inputs.T / (alike + RARE * len(rows))) @ torch.cat([inputs, targets], dim=1)


def _solve(moments: Any, cases: int, exclusive: bool) -> Tensor:
    """Return the weights that give logits, with the bias in the last row."""
    total = moments.double()
    gram, products = total[:, : len(total)].clone(), total[:, len(total) :]
    variance = (gram.diagonal() - gram[-1] ** 2 / gram[-1, -1])[:-1].mean()
    gram.diagonal()[:-1] += PENALTY / cases * variance + 1e-8  # identical frames have no variance
    weights = torch.linalg.solve(gram, products)
    if not exclusive:
        # Ridge shrinks a rare label most. Stretch each, so that its frames average +1/2 and the others -1/2.
        shown, others = products, total[:, len(total) - 1, None] - products
        high, low = ((weights * each).sum(0) / each[-1].clamp(min=1e-9) for each in (shown, others))
        weights[-1] -= (high + low) / 2
        varies = (shown[-1] > 1e-6) & (others[-1] > 1e-6) & (high - low > 1e-3)
        weights *= varies / (high - low).clamp(min=1e-3)
        weights[-1] += ~varies * (shown[-1] / gram[-1, -1] - 0.5)
    return SHARPNESS * weights.float()
