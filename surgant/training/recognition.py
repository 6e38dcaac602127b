"""Fits the recognition head and the workflow model that it feeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling_surgant.familiarity import Familiarity
from modeling_surgant.recognition import RecognitionHead
from modeling_surgant.workflow import Workflow
from processing_surgant.procedure import Procedure, Track
from surgant.data.case import Case, Split
from surgant.features import CachedFeatures, FrameEncoder
from surgant.inference.workflows import calibrate_workflow, fit_workflow
from surgant.training.recognition_familiarity import fit_familiarity, stranger_features
from surgant.training.recognition_readout import Recording, fit_readout

LOOK = (1 / 2, 1 / 60)  # the look's memory and prior, as shares of the median case
CALIBRATION_CASES = 12  # its search runs each case many times, and it settles only a few numbers


def fit_recognition(
    procedure: Procedure,
    cases: Mapping[str, Case],
    split: Split,
    features: Mapping[str, CachedFeatures],
    encoder: FrameEncoder,
) -> tuple[RecognitionHead, dict[str, Any], Workflow] | None:
    """Return the head, its settings and the workflow model, or None without labelled video.

    Both learn from the training and validation cases alike. The workflow model is calibrated on cases'
    scores from heads fitted without them.
    """
    known = [cases[name] for name in (*split.train, *split.validation)]
    filmed = {case.name: features[case.name] for case in known if case.tracks and case.name in features}
    workflow = fit_workflow(procedure, known)
    if workflow is None or not filmed:
        return None
    familiarity = fit_familiarity(filmed.values(), stranger_features(encoder))
    look = [share * float(np.median([len(frames) for frames in filmed.values()])) for share in LOOK]
    centre, recordings = _recordings(filmed, familiarity, look)
    times = {name: recording.samples / encoder.sampling.fps for name, recording in recordings.items()}

    tracks, readouts = [], []
    held_out: dict[str, dict[str, Any]] = {name: {} for name in recordings}
    for track in procedure.tracks.values():
        if truths := _truths(track, cases, times):
            readout, logits = fit_readout(
                [recordings[name] for name in truths], [*truths.values()], track.exclusive
            )
            tracks.append([track.name, len(track.names), track.exclusive])
            readouts.append(readout)
            if track.exclusive and len(truths) > 1:
                for name, rows in zip(truths, logits, strict=True):
                    held_out[name][track.name] = rows.log_softmax(1).numpy()
    if not tracks:
        return None

    settings: dict[str, Any] = {"tracks": tracks, "look": look, "familiarity": familiarity.sizes}
    head = RecognitionHead(len(centre), **settings)
    head.centre, head.familiarity = centre, familiarity
    head.frame_weight, head.look_weight, head.bias = (
        torch.cat(parts, -1) for parts in zip(*readouts, strict=True)
    )
    scored = [name for name in held_out if held_out[name]]
    spread = scored[:: len(scored) // (CALIBRATION_CASES + 1) + 1]
    readings = ((cases[name], times[name], held_out[name]) for name in spread)
    return head, settings, calibrate_workflow(workflow, readings)


def _recordings(
    filmed: Mapping[str, CachedFeatures], familiarity: Familiarity, look: Sequence[float]
) -> tuple[Tensor, dict[str, Recording]]:
    """Return the mean of the cases' mean frames, and each case without its unfamiliar frames."""
    samples = {name: np.flatnonzero(familiarity(frames[:])) for name, frames in filmed.items()}
    samples = {name: familiar for name, familiar in samples.items() if len(familiar)}
    centre = torch.stack([filmed[name][samples[name]].float().mean(0) for name in samples]).mean(0)
    return centre, {name: Recording(filmed[name], samples[name], centre, look) for name in samples}


def _truths(track: Track, cases: Mapping[str, Case], times: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """Return which labels hold at each time, for the cases that can teach this track."""
    labelled = {name: cases[name].tracks[track.name] for name in times if track.name in cases[name].tracks}
    truths = {name: timeline.presence(times[name], track.names) for name, timeline in labelled.items()}
    return {
        name: truth for name, truth in truths.items() if truth.size and (truth.any() or not track.exclusive)
    }
