"""Trains the temporal model, and keeps as much of it for each track as held-out cases bear out."""

import copy
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import set_seed

from configuration_surgant import RecogniserConfig
from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.readout import normalised_scores
from modeling_surgant.temporal import TemporalModel
from surgant.data.timeline import Segment, Timeline
from surgant.training.arguments import CaseArguments
from surgant.training.recogniser.cases import TrainingCases, outside
from surgant.training.recogniser.parts import schedule, train_part
from surgant.training.recogniser.simulation import LONGEST, SimulatedCases, collate
from surgant.training.recogniser.targets import LabelledCase, label_loss, track_columns, track_score

logger = logging.getLogger(__name__)
LAYERS = 4  # which reach 680 steps, more than a median case
BATCH_SIZE, LEARNING_RATE, SMOOTHING = 8, 1e-2, 0.02
STEPS_A_CASE, LEAST_STEPS, CPU_STEPS, GPU_STEPS = 10, 100, 250, 1000
SHARES = (0.0, 0.5, 1.0)

Rows = Mapping[LabelledCase, Tensor]


class TemporalLoss(nn.Module):
    """The loss of both modes."""

    def __init__(self, temporal: TemporalModel) -> None:
        super().__init__()
        self.temporal = temporal

    def rate_factors(self) -> Iterator[tuple[list[nn.Parameter], float]]:
        """Yield all weights, at one rate."""
        yield list(self.parameters()), 1.0

    def forward(self, rows: Tensor, targets: Tensor) -> dict[str, Tensor]:
        config: Any = self.temporal.config
        scores = normalised_scores(rows[..., -targets.shape[-1] :], config)
        rows = torch.cat([rows[..., : -targets.shape[-1]], scores], -1)
        targets = targets.where(~rows.isnan().any(-1, keepdim=True), torch.nan)
        modes = (self.temporal(rows, causal).nan_to_num() for causal in (True, False))
        losses = sum(label_loss(logits, targets, config.tracks, SMOOTHING) for logits in modes)
        # A mean of each sequence's mean is the same however the batch is shared among processes.
        steps = (~targets.isnan()).any(-1).sum(1).clamp(min=1)
        return {"loss": (torch.as_tensor(losses).sum(1) / steps).mean()}


def fit_temporal(
    recogniser: Recogniser,
    cases: TrainingCases,
    scored: Rows,
    arguments: CaseArguments,
) -> dict[LabelledCase, Tensor]:
    """Give the recogniser a temporal model if it helps. Return the folds' cases' online scores.

    `scored` holds the rows that it learns errors from. Each fold is judged by a model trained without it.
    """
    config, timelines, folds = copy.copy(recogniser.config), cases.labelled, cases.folds
    median = np.median([len(case.targets) for case in timelines])
    config.temporal_layers, config.temporal_stride = LAYERS, math.ceil(median / (1.25 * LONGEST))
    labels = sum(config.track_sizes)
    before = {case: scored[case][:, -labels:] for fold in folds for case in fold}
    corrections = {}
    for number, fold in enumerate(folds, 1):
        others, donors = outside(fold, timelines), {case: scored[case] for case in outside(fold, scored)}
        model = _trained(f"temporal-fold-{number}", config, others, donors, arguments)
        with torch.no_grad():
            for case in fold:
                corrections[case] = [
                    model(scored[case][None], causal)[0] - before[case] for causal in (True, False)
                ]
    share = torch.zeros(labels)
    for track, columns in track_columns(config.tracks):
        judges = [case for case in corrections if case.targets[:, columns].nansum()]
        if judges and track["name"] in cases.checked_tracks:
            by_share: dict[float, list[list[float]]] = {each: [] for each in SHARES}
            for case, each in product(judges, SHARES):
                modes = [(before[case] + each * mode)[:, columns] for mode in corrections[case]]
                by_share[each].append(_scores(modes, case.targets[:, columns], track, cases))
            share[columns] = chosen = best_share(by_share)
            said = ", ".join(f"{np.mean(rows):.1f}% at {each:g}" for each, rows in by_share.items())
            logger.info(
                "`%s` takes %g of the temporal model's correction. Held-out cases score %s.",
                track["name"],
                chosen,
                said,
            )
    if share.any():
        recogniser.config.update({"temporal_layers": LAYERS, "temporal_stride": config.temporal_stride})
        recogniser.temporal = _trained("temporal", recogniser.config, timelines, scored, arguments)
        recogniser.temporal.share = share
        recogniser.temporal.to(recogniser.device)
    return {
        case: normalised_scores(before[case] + share * modes[0], config)
        for case, modes in corrections.items()
    }


def best_share(scores: Mapping[float, Sequence[Sequence[float]]]) -> float:
    """From each share's scores (cases, measures), pick the best whose gains exceed their standard errors."""
    gains = {share: np.subtract(rows, scores[0]) for share, rows in scores.items()}

    def is_clear(gain: np.ndarray) -> bool:
        error = gain.std(0) / math.sqrt(max(1, len(gain) - 1))
        return bool((gain.mean(0) >= error).all())

    return max((share for share in gains if is_clear(gains[share])), key=lambda share: gains[share].sum())


def _trained(
    name: str,
    config: RecogniserConfig,
    timelines: Sequence[LabelledCase],
    donors: Rows,
    arguments: CaseArguments,
) -> TemporalModel:
    steps = min(
        max(STEPS_A_CASE * len(timelines), LEAST_STEPS), CPU_STEPS if arguments.use_cpu else GPU_STEPS
    )
    plan = schedule(name, steps, BATCH_SIZE, LEARNING_RATE, arguments)
    set_seed(arguments.seed)
    model = TemporalModel(config)
    for weight in model.correction[-1].parameters():  # so that it starts from each frame's own scores
        nn.init.zeros_(weight)
    for layer in model.layers:
        nn.init.zeros_(layer.get_parameter("attention.offset_bias.weight"))
    unstrided = copy.copy(config)  # the sequences are thinned instead, which comes to the same
    unstrided.temporal_stride = 1
    model.config = unstrided
    examples = SimulatedCases(config, timelines, donors, plan.steps * plan.batch_size, arguments.seed)
    train_part(TemporalLoss(model), examples, plan, arguments, data_collator=collate)
    model.config = config
    return model.requires_grad_(False).cpu().eval()


def _scores(modes: Sequence[Tensor], truth: Tensor, track: Any, cases: TrainingCases) -> list[float]:
    """Score the logits themselves and, for an exclusive track, what the workflow model makes of them."""
    workflow, fps = cases.workflow, cases.sampling.fps
    own = float(np.mean([track_score(logits, truth, track["exclusive"]) for logits in modes]))
    if (name := track["name"]) not in workflow.tracks:
        return [own]
    times, names = np.arange(len(truth)) / fps, workflow.labels[name]
    online, offline = ({name: logits.log_softmax(1).numpy()} for logits in modes)
    at = np.arange(0, len(times), len(times) // LONGEST + 1)
    live = torch.tensor(
        np.array([each.current[name].probabilities for each in workflow.forecasts(times, online, at=at)])
    )
    spans = workflow.timeline(times, offline, len(times) / fps)[name]
    decoded = torch.from_numpy(Timeline(Segment(*span) for span in spans).presence(times, names)).float()
    return [own, (track_score(live, truth[at], True) + track_score(decoded, truth, True)) / 2]
