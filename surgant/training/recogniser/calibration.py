"""The last numbers: what instruments' logits mean, what they say about the phase, and how far to trust it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from configuration_surgant.configuration_recogniser import TrackSettings
from modeling_surgant.readout import Readout
from modeling_surgant.workflow import Workflow
from surgant.training.recogniser.cases import TrainingCases
from surgant.training.recogniser.targets import LabelledCase, track_columns

INSTRUMENT_SHARE = 0.5  # the pictures already tell the read-out some of what the instruments do
OWN_SLOPE = 0.15  # how freely a label's scale may differ from its track's
ROWS_A_CASE = 500


def platt_scaling(logits: Mapping[LabelledCase, Tensor], cases: TrainingCases) -> tuple[Tensor, Tensor]:
    """Return a scale and a shift for each label, from the logits of held-out cases.

    Some instruments occur in one case only, so each one's scale and shift are drawn towards the track's.
    """
    tracks = cases.tracks
    labels = sum(track["size"] for track in tracks)
    scale, shift = torch.ones(labels), torch.zeros(labels)
    for track, columns in track_columns(tracks):
        if track["exclusive"] or not logits or track["name"] not in cases.checked_tracks:
            continue
        said = torch.cat([_thinned(rows[:, columns]) for rows in logits.values()])
        truth = torch.cat([_thinned(case.targets[:, columns]) for case in logits])
        known = ~(said + truth).isnan()
        if len(truth[known].unique()) == 2:
            which, rows = torch.eye(track["size"])[known.nonzero()[:, 1]], said[known][:, None]
            inputs = torch.cat([rows, OWN_SLOPE * rows * which, which], 1)
            model = LogisticRegression(C=0.1, max_iter=1000).fit(inputs.double(), truth[known])
            shared, own, shifts = torch.tensor(model.coef_[0]).split([1, track["size"], track["size"]])
            if shared > 0:
                scale[columns] = (shared + OWN_SLOPE * own).clamp(min=shared / 2)
                shift[columns] = shifts + model.intercept_[0]
    return scale, shift


def instrument_weights(
    cases: Iterable[LabelledCase], tracks: Sequence[TrackSettings]
) -> tuple[Tensor, Tensor]:
    """Return how each overlapping label shifts each exclusive one's logit, (labels, labels), and a bias.

    It needs labels only, so cases without video teach it too. Phases count alike, so it adds no prior.
    """
    targets = torch.cat([_thinned(case.targets) for case in cases])
    weights = torch.zeros(targets.shape[1] + 1, targets.shape[1])
    overlapping = np.flatnonzero([not track["exclusive"] for track in tracks for _ in range(track["size"])])
    for track, columns in track_columns(tracks):
        known = targets[~targets[:, np.r_[overlapping, columns]].isnan().any(1)]
        truth = known[:, columns].argmax(1)
        if track["exclusive"] and len(overlapping) and len(truth.unique()) > 1:
            model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
            model.fit(known[:, overlapping].double(), truth)
            fitted = np.column_stack([model.coef_, model.intercept_])
            fitted = fitted if len(model.classes_) > 2 else np.vstack([-fitted, fitted]) / 2
            weights[np.append(overlapping, -1)[:, None], columns.start + model.classes_] = torch.tensor(
                fitted.T
            ).float()
    return INSTRUMENT_SHARE * weights[:-1], INSTRUMENT_SHARE * weights[-1]


def calibrate(readout: Readout, scale: Tensor, shift: Tensor, instruments: Tensor) -> None:
    """Put both results into a read-out."""
    for weight in (readout.frame_weight, readout.mean_weight, readout.picture_weight):
        weight *= scale
    for bias in (readout.bias, readout.picture_bias):
        bias.mul_(scale).add_(shift)
    readout.instrument_weight = instruments


def half_calibrated(assumed: Workflow, measured: Workflow) -> Workflow:
    """Return a workflow model that expects errors halfway between the assumed and the measured ones."""
    reliability = {
        track: replace(
            found,
            confusion=(found.confusion + assumed.reliability[track].confusion) / 2,
            memory=(found.memory * assumed.reliability[track].memory) ** 0.5,
        )
        for track, found in measured.reliability.items()
    }
    return replace(measured, reliability=reliability)


def _thinned(rows: Tensor) -> Tensor:
    return rows[:: len(rows) // ROWS_A_CASE + 1]
