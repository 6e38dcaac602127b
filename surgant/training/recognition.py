"""Fits the recognition head and the workflow model that it feeds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from modeling_surgant.recognition import RecognitionHead
from modeling_surgant.workflow import Workflow
from processing_surgant.procedure import Procedure
from surgant.data.case import Case, Split
from surgant.features import CachedFeatures, FrameEncoder
from surgant.inference.workflows import calibrate_workflow, fit_workflow
from surgant.training.recognition_familiarity import fit_familiarity, stranger_features


def fit_recognition(
    procedure: Procedure,
    cases: Mapping[str, Case],
    split: Split,
    features: Mapping[str, CachedFeatures],
    encoder: FrameEncoder,
) -> tuple[RecognitionHead, dict[str, Any], Workflow] | None:
    """Return the head, its settings and the calibrated workflow model, or None without labelled video."""
    workflow = fit_workflow(procedure, (cases[name] for name in split.train))
    filmed = [cases[name] for name in split.train if name in features and cases[name].tracks]
    if workflow is None or not filmed:
        return None
    fps = encoder.sampling.fps
    familiarity = fit_familiarity((features[case.name] for case in filmed), stranger_features(encoder))
    tracks, weights, biases = [], [], []
    for name, track in procedure.tracks.items():
        if having := [case for case in filmed if name in case.tracks]:
            x = torch.cat([features[case.name][:] for case in having]).double()
            y = [
                case.tracks[name].presence(np.arange(len(features[case.name])) / fps, track.names)
                for case in having
            ]
            targets, centred = torch.from_numpy(np.concatenate(y)).double(), x - x.mean(0)
            moments = centred.T @ centred
            weight = 10 * torch.linalg.solve(
                moments + (moments.diag().mean() + 1e-6) * torch.eye(len(moments)), centred.T @ targets
            )
            tracks.append([name, len(track.names), track.exclusive])
            weights.append(weight)
            biases.append(10 * targets.mean(0) - 5 - x.mean(0) @ weight)
    settings: dict[str, Any] = {"tracks": tracks, "familiarity": familiarity.sizes}
    head = RecognitionHead(len(weights[0]), **settings)
    head.weight, head.bias, head.familiarity = (
        torch.cat(weights, 1).float(),
        torch.cat(biases).float(),
        familiarity,
    )
    held_out = [(cases[name], features[name][:]) for name in split.validation if name in features]
    readings = (
        (case, np.arange(len(x)) / fps, {t: s.numpy() for t, s in head(x).items()}) for case, x in held_out
    )
    return head, settings, calibrate_workflow(workflow, readings)
