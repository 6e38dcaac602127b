"""The recogniser that the last CLIP becomes."""

import copy

import torch

from modeling_surgant.clip_cached import CachedCLIP
from modeling_surgant.modeling_recogniser import Recogniser, ScoreStream
from surgant.data.leaks import case_fingerprints
from surgant.features import FrameEncoder, corpus_features
from surgant.inference.clip_labels import Frequencies, LabelScorer, clip_recogniser
from surgant.training.clip.arguments import ClipArguments
from surgant.training.clip.contrastive import Sides
from surgant.training.clip.plan import Stage
from surgant.training.clip.views import label_frequencies
from surgant.training.recogniser.cases import TrainingCases
from surgant.training.recogniser.fit import donor_cases, fit_recogniser, fit_time


def stage_frequencies(stage: Stage, sides: Sides, arguments: ClipArguments) -> Frequencies | None:
    """Return how common each label is in training. The paper predicts by the sentences alone."""
    return None if arguments.follows_paper else label_frequencies(sides.train, stage.corpus.procedure)


def recogniser_from(model: CachedCLIP, stage: Stage, sides: Sides, arguments: ClipArguments) -> Recogniser:
    """CLIP gives the encoder, and its sentences the head's start. Only validation cases are new to it."""
    scorer = LabelScorer(model, stage.bank, stage_frequencies(stage, sides, arguments))
    recogniser, procedure = clip_recogniser(copy.deepcopy(model), scorer), stage.corpus.procedure
    recogniser.config.tuned_blocks = model.trained_blocks
    encoder = FrameEncoder.of(recogniser, stage.sampling)
    seen = stage.inherited.union(*map(case_fingerprints, stage.cases(stage.split.train)))
    known = stage.cases(stage.split.train, stage.split.validation)
    tracks = recogniser.config.tracks if arguments.follows_paper else None
    cases = TrainingCases.of(procedure, known, encoder, seen, tracks)
    assert cases is not None  # the stage has trained on labelled video
    if not arguments.follows_paper:
        sizes = list(scorer.track_sizes.values())
        parts = (each.to(model.device).split(sizes) for each in (scorer.weight, scorer.bias))
        recogniser.readout = None
        head_start = dict(zip(scorer.track_sizes, zip(*parts, strict=True), strict=True))
        fit_recogniser(recogniser, cases, arguments, head_start=head_start)
        return recogniser
    # The paper scores by the sentences, and announces a transformer over the embeddings.
    recogniser.config.temporal_reads_features = True
    chosen = [*donor_cases(cases), *cases.unseen]
    features = corpus_features([each.case for each in chosen], encoder)
    with torch.no_grad():
        scored = {
            each: ScoreStream(recogniser).rows(features[each.name][:].to(model.device)).cpu()
            for each in chosen
        }
    fit_time(recogniser, cases, scored, arguments)
    return recogniser
