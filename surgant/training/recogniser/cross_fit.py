"""Tunes the encoder so that every held-out case is scored by weights that never saw it.

An encoder is tuned briefly without each fold. If those beat the frozen one on their folds, their weights are
averaged (a "model soup") and tuned on from there on all cases, so the check is not wasted work.
"""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from modeling_surgant.modeling_recogniser import LabelHead, Recogniser
from surgant import InputError
from surgant.data.case import Case
from surgant.features import FrameEncoder, corpus_features
from surgant.inference.encoder_blocks import encoder_blocks
from surgant.training import run
from surgant.training.arguments import CaseArguments
from surgant.training.recogniser.cases import HELD_OUT_CASES, TrainingCases, outside, spread
from surgant.training.recogniser.parts import Schedule, schedule, weights_path, work_folder
from surgant.training.recogniser.pictures import Draw, PictureStore, draw_pictures
from surgant.training.recogniser.readout import EncodedCase, ReadoutFit
from surgant.training.recogniser.targets import LabelledCase, track_columns, track_score
from surgant.training.recogniser.tuning import tune, uses_cpu_bf16

logger = logging.getLogger(__name__)
CPU_STEPS, GPU_STEPS = 512, 4000
CPU_BATCH, GPU_BATCH = 16, 64
MOST_PASSES = 6  # over the labelled frames, by default
FOLD_SHARE = 0.25  # the length of each fold's tuning, against the final one's
THINNED_SAMPLES = 150  # of a case, where its features serve only to compare encoders
CASES_TO_TUNE_ON_PHASES = 8  # with fewer, and no instruments, tuning learns the patients

HeadStart = Mapping[str, tuple[Tensor, Tensor]]  # by track: a weight (labels, pooled_size) and a bias


def blocks_to_tune(recogniser: Recogniser, cases: TrainingCases, arguments: CaseArguments) -> int:
    """Return --tuned-blocks or, by default, all of them wherever tuning can be checked and may help."""
    depth, asked = len(encoder_blocks(recogniser.vision_tower)), arguments.tuned_blocks
    if asked is None:
        has_instruments = not all(track["exclusive"] for track in cases.tracks)
        return (
            depth if cases.folds and (has_instruments or len(cases.filmed) >= CASES_TO_TUNE_ON_PHASES) else 0
        )
    if asked > depth:
        raise InputError(f"This encoder has {depth} blocks, so --tuned-blocks cannot be {asked}.")
    return asked


def tune_encoder(
    recogniser: Recogniser, cases: TrainingCases, blocks: int, head_start: HeadStart, arguments: CaseArguments
) -> dict[LabelledCase, Tensor] | None:
    """Tune in place, and return the unseen cases' logits. Return None if the frozen encoder is kept."""
    config, frozen_encoder = recogniser.config, FrameEncoder.of(recogniser, cases.sampling)
    fitted_on = [spread(outside(fold, cases.filmed), HELD_OUT_CASES) for fold in cases.folds]
    frozen: list[dict[str, float]] = []
    for fold, others in zip(cases.folds, fitted_on, strict=True):
        fit = ReadoutFit(config, _encoded(others, frozen_encoder, None))
        frozen += [_scores(fit, case, cases) for case in _encoded(fold, frozen_encoder, None)]

    inherited_blocks, pretrained = config.tuned_blocks, _copied(recogniser.vision_tower)
    config.label_head, config.tuned_blocks = True, max(blocks, inherited_blocks)
    recogniser.label_head = _fresh_head(recogniser, head_start)
    start, plans = _copied(recogniser), _plans(cases, arguments)
    *checks, final = plans
    held_out: dict[LabelledCase, Tensor] = {}
    tuned, results = [], []
    with _stored_pictures(plans, cases, arguments) as store:
        for plan, fold, others in zip(checks, cases.folds, fitted_on, strict=True):
            recogniser.load_state_dict(start)
            tune(recogniser, blocks, cases.sampling, store, plans[plan], plan, arguments)
            results.append(_copied(recogniser))
            encoder, cache = tuned_encoder(recogniser, cases, arguments), work_folder(arguments)
            fit = ReadoutFit(config, _encoded(others, encoder, cache))
            held_out |= {
                case.case: fit.logits(case) for case in _encoded(fold, encoder, cache, thinned=False)
            }
            tuned += [_scores(fit, case, cases) for case in _encoded(fold, encoder, cache)]
        if results and not _is_better(tuned, frozen) and arguments.tuned_blocks is None:
            logger.info("The encoder stays as it was. --tuned-blocks would tune it all the same.")
            recogniser.vision_tower.load_state_dict(pretrained)
            recogniser.label_head, config.label_head, config.tuned_blocks = None, False, inherited_blocks
            return None
        if results:
            recogniser.load_state_dict({name: _mean([each[name] for each in results]) for name in start})
        tune(recogniser, blocks, cases.sampling, store, plans[final], final, arguments)
    return held_out


def tuned_encoder(recogniser: Recogniser, cases: TrainingCases, arguments: CaseArguments) -> FrameEncoder:
    """Return the encoder for features that only this run needs, in the precision of its tuning."""
    return FrameEncoder.of(recogniser, cases.sampling, bf16=uses_cpu_bf16(recogniser, arguments))


def _plans(cases: TrainingCases, arguments: CaseArguments) -> dict[Schedule, list[Draw]]:
    """Return each fold's schedule and pictures, and then the final ones."""
    batch = arguments.tuning_batch_size or (CPU_BATCH if arguments.use_cpu else GPU_BATCH)
    frames = sum(len(case.targets) for case in cases.filmed)
    steps = arguments.tuning_steps or min(
        CPU_STEPS if arguments.use_cpu else GPU_STEPS, MOST_PASSES * frames // batch
    )
    parts = {
        f"encoder-fold-{number}": (round(FOLD_SHARE * steps), outside(fold, cases.filmed))
        for number, fold in enumerate(cases.folds, 1)
    }
    plans = {}
    for name, (length, filmed) in (parts | {"encoder": (steps, cases.filmed)}).items():
        plan = schedule(name, length, batch, arguments.tuning_learning_rate, arguments)
        plans[plan] = draw_pictures(filmed, cases.tracks, plan.steps * plan.batch_size, arguments.seed)
    return plans


@contextmanager
def _stored_pictures(
    plans: Mapping[Schedule, Sequence[Draw]], cases: TrainingCases, arguments: CaseArguments
) -> Iterator[PictureStore]:
    """Keep the pictures that unfinished parts will draw, and delete them however the work ends."""
    folder, wanted = work_folder(arguments) / "pictures", defaultdict(set)
    for plan, draws in plans.items():
        for case, sample in draws if not weights_path(plan, arguments).exists() else ():
            wanted[case].add(sample)
    store = PictureStore(folder, cases.filmed, cases.sampling)
    try:
        for case in list(wanted)[arguments.process_index :: arguments.world_size]:
            store.keep(case, wanted[case])
        run.wait_for_everyone(arguments)
        yield store
        run.wait_for_everyone(arguments)
    finally:  # in every process, since the others are killed if one fails
        shutil.rmtree(folder, ignore_errors=True)


def _encoded(
    cases: Sequence[LabelledCase], encoder: FrameEncoder, cache: Path | None, thinned: bool = True
) -> list[EncodedCase]:
    strides = {case.name: -(-len(case.targets) // THINNED_SAMPLES) if thinned else 1 for case in cases}
    samples = {case.name: np.arange(0, len(case.targets), strides[case.name]) for case in cases}

    def wanted(case: Case) -> NDArray:
        return samples[case.name]

    features = corpus_features([each.case for each in cases], encoder, wanted, cache)
    return [EncodedCase(case, features[case.name], samples[case.name], strides[case.name]) for case in cases]


def _scores(fit: ReadoutFit, case: EncodedCase, cases: TrainingCases) -> dict[str, float]:
    logits, truth = fit.logits(case), case.case.targets[case.samples]
    return {
        track["name"]: track_score(logits[:, columns], truth[:, columns], track["exclusive"])
        for track, columns in track_columns(cases.tracks)
    }


def _is_better(tuned: Sequence[Mapping[str, float]], frozen: Sequence[Mapping[str, float]]) -> bool:
    """Compare the cases' scores, summed over the tracks, and say what they were."""
    gain = 0.0
    for track in tuned[0]:
        pairs = np.array([[after[track], before[track]] for after, before in zip(tuned, frozen, strict=True)])
        if len(pairs := pairs[~np.isnan(pairs).any(1)]):
            after, before = pairs.mean(0)
            logger.info(
                "On held-out cases, brief tuning takes the accuracy or mAP of `%s` from %.1f%% to %.1f%%.",
                track,
                before,
                after,
            )
            gain += after - before
    return gain > 0


def _fresh_head(recogniser: Recogniser, head_start: HeadStart) -> LabelHead:
    head = LabelHead(recogniser.config).requires_grad_(False).to(recogniser.device)
    for weight in head.parameters():
        nn.init.zeros_(weight)
    nn.init.constant_(head.patch.bias, -2)  # most instruments are absent
    for track, columns in track_columns(recogniser.config.tracks):
        if track["name"] in head_start:
            head.picture.weight[columns], head.picture.bias[columns] = head_start[track["name"]]
    return head


def _copied(model: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}


def _mean(tensors: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0) if tensors[0].is_floating_point() else tensors[0]
