"""From labelled cases to a trained recogniser and its workflow model.

The encoder is tuned, and the read-out fitted, on all cases. Whatever depends on how wrong they are (the
instruments' calibration, the temporal model, the workflow model's calibration) learns from held-out scores.
"""

import copy
import logging
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from configuration_surgant import RecogniserConfig
from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.readout import normalised_scores
from surgant.data.case import Case
from surgant.features import CachedFeatures, FrameEncoder, corpus_features
from surgant.inference.workflows import calibrate_workflow
from surgant.training.arguments import CaseArguments
from surgant.training.recogniser.calibration import (
    calibrate,
    half_calibrated,
    instrument_weights,
    platt_scaling,
)
from surgant.training.recogniser.cases import HELD_OUT_CASES, TrainingCases, outside, spread
from surgant.training.recogniser.cross_fit import HeadStart, blocks_to_tune, tune_encoder, tuned_encoder
from surgant.training.recogniser.out_of_domain import fit_out_of_domain, negative_pictures
from surgant.training.recogniser.parts import work_folder
from surgant.training.recogniser.readout import EncodedCase, ReadoutFit
from surgant.training.recogniser.targets import LabelledCase
from surgant.training.recogniser.temporal import fit_temporal

logger = logging.getLogger(__name__)
RUNNING_MEAN = (1 / 2, 1 / 60)  # its memory and its prior, as shares of the median case
CALIBRATION_CASES = 12  # the workflow model's search runs each many times, and settles only a few numbers


def fit_recogniser(
    recogniser: Recogniser,
    cases: TrainingCases,
    arguments: CaseArguments,
    *,
    head_start: HeadStart | None = None,
    also_encode: Sequence[Case] = (),
) -> tuple[dict[str, CachedFeatures], dict[LabelledCase, Tensor]]:
    """Train in place. Return the features of the filmed cases and `also_encode`, and the held-out scores."""
    configure(recogniser.config, cases)
    blocks = blocks_to_tune(recogniser, cases, arguments)
    held_out = tune_encoder(recogniser, cases, blocks, head_start or {}, arguments) if blocks else None
    encoder, cache = FrameEncoder.of(recogniser, cases.sampling), None
    if held_out is not None:
        encoder, cache = tuned_encoder(recogniser, cases, arguments), work_folder(arguments)
    wanted = {case.name: case for case in (*(each.case for each in cases.filmed), *also_encode)}
    features = corpus_features(wanted, encoder, cache=cache)
    scored = fit_readout(
        recogniser, cases, features, encoder(negative_pictures(cases.sampling.size)), held_out
    )
    fit_time(recogniser, cases, scored, arguments)
    return features, scored


def configure(config: RecogniserConfig, cases: TrainingCases) -> None:
    """Set the tracks, and a running mean that suits the cases' length."""
    median = float(np.median([len(case.targets) for case in cases.filmed]))
    config.mean_memory, config.mean_prior = (share * median for share in RUNNING_MEAN)
    config.tracks, config.picture_readout = cases.tracks, True


def fit_readout(
    recogniser: Recogniser,
    cases: TrainingCases,
    features: Mapping[str, CachedFeatures | Tensor],
    negatives: Tensor,
    held_out: Mapping[LabelledCase, Tensor] | None,
) -> dict[LabelledCase, Tensor]:
    """Fit the out-of-domain check and the read-out. Return the scores that `fit_time` needs.

    `held_out` are a tuned encoder's logits. With a frozen one, only the read-out must not see a case.
    """
    config, size = recogniser.config, recogniser.config.pooled_size
    check = fit_out_of_domain((features[case.name] for case in cases.filmed), negatives[:, :size])
    config.prototypes, config.negatives = len(check.prototypes), len(check.negatives)
    encoded = {}
    for case in cases.filmed:
        if len(samples := np.flatnonzero(~check(features[case.name][:][:, :size]))):
            encoded[case] = EncodedCase(case, features[case.name], samples)
    fit = ReadoutFit(config, list(encoded.values()))

    def at_all_samples(case: LabelledCase, is_unseen: bool) -> Tensor:
        logits = torch.full_like(case.targets, torch.nan)
        if each := encoded.get(case):
            logits[each.samples] = (
                held_out[case][each.samples] if is_unseen and held_out else fit.logits(each, held_out=True)
            )
        return logits

    unseen = {case: at_all_samples(case, True) for case in cases.unseen}
    others = {case: at_all_samples(case, False) for case in donor_cases(cases)}
    scale, shift = platt_scaling(unseen, cases)
    readout = copy.deepcopy(fit.readout())
    instruments, bias = instrument_weights(cases.labelled, cases.tracks)
    shift += bias
    calibrate(readout, scale, shift, instruments)
    scored = {
        case: normalised_scores(readout.with_instruments(scale * logits + shift), config)
        for case, logits in (others | unseen).items()
    }
    recogniser.out_of_domain, recogniser.readout = check.to(recogniser.device), readout.to(recogniser.device)
    return scored


def donor_cases(cases: TrainingCases) -> list[LabelledCase]:
    """Return seen cases to teach the temporal model its errors, where the only unseen case must judge it."""
    seen = outside(cases.unseen, cases.filmed)
    return spread(seen, HELD_OUT_CASES) if len(cases.folds) == 1 else []


def fit_time(
    recogniser: Recogniser,
    cases: TrainingCases,
    scored: Mapping[LabelledCase, Tensor],
    arguments: CaseArguments,
) -> None:
    """Train the temporal model and calibrate the workflow model, from the unseen and donor cases' rows."""
    online = {case: scored[case][:, -case.targets.shape[1] :] for case in cases.unseen}
    if not online:
        logger.info("No case can be held out, so there is no temporal model, and no calibration.")
    elif arguments.sequence:
        online = fit_temporal(recogniser, cases, scored, arguments)
    checked = cases.checked_tracks
    examples = (
        (
            case.case,
            np.arange(len(rows)) / cases.sampling.fps,
            {t: s.numpy() for t, s in recogniser.by_track(rows).items() if t in checked},
        )
        for case, rows in spread(list(online.items()), CALIBRATION_CASES)
    )
    workflow = calibrate_workflow(cases.workflow, examples)
    if recogniser.label_head is not None:  # the scores are those of encoders that learnt less than this one
        workflow = half_calibrated(cases.workflow, workflow)
    recogniser.config.workflow, recogniser.groups = workflow.to_dict(), workflow.groups_to_list()
    recogniser.eval()
