"""What is fitted around the last CLIP: "cannot tell", the sequence transformer and the workflow model."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from modeling_surgant.clip_cached import CachedCLIP
from surgant.data.timeline import UNLABELLED
from surgant.inference.clip_checkpoint import ClipCheckpoint, frame_embedder
from surgant.inference.clip_labels import Frequencies
from surgant.inference.workflows import calibrate_workflow, decode_timelines, fit_workflow
from surgant.metrics.timelines import best_labels, frame_accuracy
from surgant.training.clip.arguments import ClipArguments
from surgant.training.clip.contrastive import Sides
from surgant.training.clip.plan import Stage
from surgant.training.clip.sequence import train_sequence
from surgant.training.clip.views import View, embed_views, label_frequencies
from surgant.training.recognition_familiarity import fit_familiarity, stranger_features

logger = logging.getLogger(__name__)


def stage_frequencies(stage: Stage, sides: Sides, arguments: ClipArguments) -> Frequencies | None:
    """Return how common each label is in training. The paper predicts by the sentences alone."""
    return None if arguments.follows_paper else label_frequencies(sides.train, stage.corpus.procedure)


def fit_recogniser(model: CachedCLIP, stage: Stage, sides: Sides, arguments: ClipArguments) -> ClipCheckpoint:
    """Fit on the training cases, those without video included. Calibrate and choose in validation."""
    procedure, encoder = stage.corpus.procedure, frame_embedder(model, stage.sampling)
    train, validation = (embed_views(model, views, arguments) for views in (sides.train, sides.validation))
    frames = ClipCheckpoint(
        model,
        stage.tokenizer,
        procedure,
        encoder,
        stage_frequencies(stage, sides, arguments),
        None if arguments.follows_paper else fit_familiarity(train, stranger_features(encoder)),
        workflow=fit_workflow(procedure, stage.cases(stage.split.train)),
    )
    if not validation:
        logger.info("Without validation cases there is no sequence transformer, and no calibration.")
        return frames
    alone = _calibrated(frames, sides.validation, validation)
    if not arguments.sequence:
        return alone
    sequence = train_sequence(frames.scorer, sides.train, train, arguments)
    in_context = _calibrated(replace(frames, sequence=sequence), sides.validation, validation)
    before, after = (_accuracies(one, sides.validation, validation) for one in (alone, in_context))
    is_kept = helps(before, after)
    logger.info(
        "The sequence transformer is %s. In validation it takes the live labels from %.1f%% right to %.1f%%, "
        "and the timeline from %.1f%% to %.1f%%.",
        *("kept" if is_kept else "left out", before[0], after[0], before[1], after[1]),
    )
    return in_context if is_kept else alone


def helps(before: Sequence[float], after: Sequence[float]) -> bool:
    """Say whether one accuracy rose and none fell."""
    change = np.subtract(after, before)
    return bool(change.max() > 0 and change.min() >= 0)


def _calibrated(
    checkpoint: ClipCheckpoint, views: Sequence[View], embeddings: Sequence[Tensor]
) -> ClipCheckpoint:
    readings = (
        (view.case, view.times, checkpoint.scores(features, causal=True))
        for view, features in zip(views, embeddings, strict=True)
    )
    return replace(checkpoint, workflow=calibrate_workflow(checkpoint.require_workflow(), readings))


def _accuracies(
    checkpoint: ClipCheckpoint, views: Sequence[View], embeddings: Sequence[Tensor]
) -> list[float]:
    """Return the mean accuracy of the causal scores, and that of the workflow model's timeline."""
    rows = []
    for view, features in zip(views, embeddings, strict=True):
        live, offline = (checkpoint.scores(features, causal) for causal in (True, False))
        duration = len(view.times) / checkpoint.sampling.fps
        timelines = decode_timelines(checkpoint.require_workflow(), view.times, offline, duration)
        for track in sorted(live.keys() & timelines.keys()):
            if ((truth := view.labels[track]) != UNLABELLED).any():
                decoded = timelines[track].label_ids(view.times, checkpoint.procedure.tracks[track].names)
                rows.append([frame_accuracy(truth, ids) for ids in (best_labels(live[track]), decoded)])
    return np.mean(rows or [[0, 0]], axis=0).tolist()
