"""From folders of cases to a finished SurgAnt checkpoint."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import set_seed

from modeling_surgant.case_state import state_size
from modeling_surgant.checkpoint_files import Source
from modeling_surgant.modeling_recogniser import Recogniser
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.processing_recogniser import RecogniserProcessor
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.data.checks import checked
from surgant.data.read import read_corpus
from surgant.features import CachedFeatures, FrameEncoder, corpus_features
from surgant.inference.encoders import load_encoder
from surgant.inference.language_models import join, load_with_tokenizer
from surgant.inference.loading import loading
from surgant.inference.model_files import load_model, save_parts
from surgant.inference.record import TrainingRecord
from surgant.questions import CaseQuestions
from surgant.training import run
from surgant.training.answers.arguments import PAPER, PAPER_BATCH, PAPER_ENDOVIS_BATCH, AnswerArguments
from surgant.training.answers.examples import ClipExamples
from surgant.training.answers.states import CaseStates, TrainingScores
from surgant.training.answers.trainer import AnswerTrainer
from surgant.training.arguments import parse_arguments, refusing_flags
from surgant.training.finish import finish
from surgant.training.provenance import inherited_fingerprints, save_provenance
from surgant.training.recogniser.cases import TrainingCases
from surgant.training.recogniser.cross_fit import blocks_to_tune
from surgant.training.recogniser.fit import fit_recogniser
from surgant.training.recogniser.parts import WORK_FOLDER, clean_up, delete_features, discard_damaged_parts
from surgant.training.recogniser.targets import LabelledCase
from surgant.training.states import remove_states, train_or_resume

logger = logging.getLogger(__name__)
_MODEL_FLAGS = ("fps", "num_frames", "fusion", "use_gru", "use_gate", "lora_dropout")
_RECORDED_FLAGS = ("preset", "labels", "seed")
_LANGUAGE_FLAGS = ("num_train_epochs", "learning_rate", "per_device_train_batch_size")


def main(argv: Sequence[str]) -> None:
    """Train with the flags of train_surgant.py."""
    train(parse_arguments(AnswerArguments, argv, "train", PAPER))


def train(arguments: AnswerArguments) -> None:
    """Train one model, or one for each fold."""
    run.refuse_finished(arguments.output_dir)
    corpus = read_cases(arguments)
    run.train_each_split(arguments, corpus, partial(train_split, corpus))


def read_cases(arguments: AnswerArguments) -> Corpus:
    """Read and check the data, and settle the one flag that depends on it."""
    corpus = checked(
        read_corpus(
            arguments.data,
            rules=arguments.labels,
            label_fps=arguments.label_fps,
            frames_fps=arguments.frames_fps,
        )
    )
    if arguments.per_device_train_batch_size is None:
        arguments.per_device_train_batch_size = (
            PAPER_BATCH if corpus.procedure.tracks else PAPER_ENDOVIS_BATCH
        )
    return corpus


def train_split(corpus: Corpus, arguments: AnswerArguments, split: Split) -> None:
    """Train one model into `arguments.output_dir`."""
    if not any(corpus.cases[name].parts for name in split.train):
        raise InputError(f"No training case in {', '.join(arguments.data)} has a video. Add the videos.")
    seen = [corpus.cases[name] for name in (*split.train, *split.validation)]
    set_seed(arguments.seed)
    recogniser, sampling = load_encoder(
        arguments.encoder, arguments.image_size, arguments.pooling, arguments.encoder_architecture
    )
    mean, std = tuple(arguments.image_mean or sampling.mean), tuple(arguments.image_std or sampling.std)
    crop = tuple(arguments.crop) if arguments.crop else None
    sampling = replace(sampling, mean=mean, std=std, fps=arguments.fps, crop=crop)
    language = None if arguments.recognition_only else load_with_tokenizer(arguments.language_model)
    tested = [corpus.cases[name] for name in split.test]
    in_encoder = inherited_fingerprints([arguments.encoder], tested)
    inherited = in_encoder | inherited_fingerprints(filter(None, [arguments.resume_from_checkpoint]), tested)
    run.refuse_another(arguments, seen)
    carried_on = _recogniser_of_other_run(arguments)
    recogniser = carried_on or recogniser
    encoder, cases = FrameEncoder.of(recogniser.to(arguments.device), sampling), None
    if arguments.preset != "paper" and not carried_on:
        cases = TrainingCases.of(corpus.procedure, seen, encoder, in_encoder)
    if cases is None and arguments.recognition_only:
        raise InputError("--recognition-only needs cases with video and labelled phases, steps or gestures.")
    if cases is None or not blocks_to_tune(recogniser, cases, arguments):
        features = corpus_features(seen, encoder)  # before the folder is claimed: they need none of it

    folder = Path(arguments.output_dir)
    backbones = {"encoder": arguments.encoder} | (
        {"language_model": arguments.language_model} if language else {}
    )
    settings = {
        name: getattr(arguments, name) for name in (*_RECORDED_FLAGS, *_LANGUAGE_FLAGS * bool(language))
    }
    with run.claimed(arguments, seen):
        if arguments.should_save:
            save_provenance(folder, split, seen, inherited, backbones, settings)
        held_out: Mapping[LabelledCase, Tensor] = {}
        if cases:
            discard_damaged_parts(arguments)
            features, held_out = fit_recogniser(
                recogniser, cases, arguments, also_encode=seen * bool(language)
            )
            settings["tuned_blocks"] = recogniser.config.tuned_blocks
        model, processor = recogniser, RecogniserProcessor(sampling, corpus.procedure)
        if language:
            set_seed(arguments.seed)  # a resumed run skips what came before
            model = join(recogniser, *language, **_model_settings(recogniser, arguments))
            model.source = Source(str(folder.resolve()))  # so that each saved state knows its cases too
            processor = SurgAntProcessor(language[1], sampling, corpus.procedure)
            scores = TrainingScores(recogniser, cases.labelled if cases else (), held_out, arguments.seed)
            settings |= _train_answers(model, processor, arguments, corpus, split, features, scores)
        if arguments.should_save:
            save_parts(model, processor, folder)
            replace(TrainingRecord.load(folder), settings=settings).save(folder)
        finish(arguments, arguments.data, any(case.parts for case in tested))
        delete_features(arguments)
    remove_states(arguments)
    clean_up(arguments)


def _recogniser_of_other_run(arguments: AnswerArguments) -> Recogniser | None:
    """Return the recogniser in a state from elsewhere: its language model has learnt those features."""
    state = Path(arguments.resume_from_checkpoint or arguments.output_dir).resolve()
    if state.is_relative_to(Path(arguments.output_dir).resolve()):
        return None
    if arguments.recognition_only or not (state / "config.json").is_file():
        raise InputError(
            f"{state} is not a language model's saved state. To start from a run, use --encoder."
        )
    with loading(state):
        recogniser = load_model(state).recogniser
    return recogniser if recogniser.config.tracks else None


def _model_settings(recogniser: Recogniser, arguments: AnswerArguments) -> dict[str, Any]:
    settings = {name: getattr(arguments, name) for name in _MODEL_FLAGS}
    if arguments.use_state and arguments.preset != "paper" and recogniser.workflow:
        settings["state_size"] = state_size(recogniser.workflow)
    return settings


def _train_answers(
    model: SurgAntModel,
    processor: SurgAntProcessor,
    arguments: AnswerArguments,
    corpus: Corpus,
    split: Split,
    features: Mapping[str, CachedFeatures | Tensor],
    scores: TrainingScores,
) -> dict[str, Any]:
    arguments = copy.copy(arguments)  # these changes are the language model's alone
    if WORK_FOLDER in Path(arguments.resume_from_checkpoint or "").parts:  # a state of the recogniser's
        arguments.resume_from_checkpoint = None
    no_picture = torch.full((model.config.feature_size,), torch.nan, dtype=torch.half)
    # Workers cannot read a device's memory.
    if not arguments.use_cpu and not arguments.dataloader_num_workers:
        features = {name: cached[:].to(arguments.device) for name, cached in features.items()}
        no_picture, arguments.dataloader_pin_memory = no_picture.to(arguments.device), False
    if model.config.state_size:  # so cases without video teach it too
        unfilmed = {
            name: no_picture.expand(len(case.targets), -1)
            for name, case in scores.labelled.items()
            if name not in features and not case.case.written_questions
        }
        features = {**features, **unfilmed}

    def follow(name: str, samples: list[int]) -> CaseStates:
        return CaseStates(model, corpus.procedure, scores(name, features[name]), samples)

    def examples(names: Sequence[str], budget: int | None) -> ClipExamples:
        questions = {
            name: CaseQuestions(
                corpus.cases[name], corpus.procedure, fps=arguments.fps, rules=arguments.labels
            )
            for name in names
            if name in features
        }
        return ClipExamples(
            questions,
            features,
            corpus.procedure,
            num_frames=arguments.num_frames,
            budget=budget or 0,
            seed=arguments.seed,
            as_paper=arguments.preset == "paper",
            follow=follow if model.config.state_size else None,
            answers_from_state=arguments.labels == "default",
        )

    training, validation = (
        examples(split.train, arguments.max_pairs),
        examples(split.validation, arguments.validation_pairs),
    )
    if not len(training):
        raise InputError(
            "No sampled frame of the training cases has a label. Raise --fps, or check the labels."
        )
    if not len(validation):
        logger.info("There are no validation cases with video, so the last weights are kept.")
        arguments = run.without_validation(arguments)
    logger.info("Training on %d pairs and validating on %d.", training.pair_count, validation.pair_count)
    arguments.per_device_train_batch_size = arguments.batch_size_for(len(training))
    with refusing_flags():
        trainer = AnswerTrainer(
            model, processor, arguments, training, validation if len(validation) else None
        )
    train_or_resume(trainer)
    trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    return {
        "pairs": training.pair_count,
        "per_device_train_batch_size": arguments.per_device_train_batch_size,
        "validation_loss": trainer.state.best_metric,
        "written_questions": training.written_wordings,
    }
