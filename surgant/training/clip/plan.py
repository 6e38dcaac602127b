"""What each stage trains on, settled and checked before any long work."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor
from transformers import AutoTokenizer, CLIPConfig

from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.checks import checked, video_facts
from surgant.data.leaks import case_fingerprints, refuse_leaks, refuse_trained_on
from surgant.data.read import read_corpus
from surgant.data.splits import choose_split
from surgant.inference.clip_labels import TextBank
from surgant.inference.clip_zero_shot import clip_sampling
from surgant.inference.loading import loading
from surgant.training.clip.arguments import ClipArguments, Recipe
from surgant.training.provenance import inherited_fingerprints

logger = logging.getLogger(__name__)
PAPER_STRIDE = 5  # "one frame every five frames"
PAPER_VIDEOS = 9, 1, 3


@dataclass(frozen=True)
class Stage:
    """One dataset's turn."""

    number: int
    source: str
    corpus: Corpus
    sampling: FrameSampling
    tokenizer: Any
    bank: TextBank
    split: Split = Split()
    inherited: frozenset[str] = frozenset()  # fingerprints of the cases that the weights have seen before
    earlier_procedures: tuple[str, ...] = ()
    base_embeddings: dict[str, Tensor] = field(default_factory=dict)  # by view; the folds share them

    @property
    def track(self) -> str:
        """The finest track, which names the stage."""
        return self.corpus.procedure.exclusive_tracks[-1]

    @property
    def name(self) -> str:
        """The stage's name in notes and tables."""
        return f"{self.number}-{self.track}"

    def recipe(self, arguments: ClipArguments) -> Recipe:
        """Return how it is trained."""
        return arguments.recipe(of_gestures=self.track == "gesture")

    def cases(self, *sides: Iterable[str]) -> list[Case]:
        """Return the cases of some sides of the split."""
        return [self.corpus.cases[name] for side in sides for name in side]

    def filmed(self, side: Iterable[str]) -> list[Case]:
        """Return the cases of one side that have video, and labels for CLIP."""
        tracks = self.corpus.procedure.exclusive_tracks
        return [case for case in self.cases(side) if case.parts and any(map(case.tracks.get, tracks))]


def read_stages(arguments: ClipArguments, config: CLIPConfig) -> list[Stage]:
    """Read and check every stage's folder."""
    with loading(arguments.base_model):
        tokenizer = AutoTokenizer.from_pretrained(arguments.base_model, trust_remote_code=False)
        pretrained = clip_sampling(arguments.base_model, config)
    stages = []
    for number, source in enumerate(arguments.stages, 1):
        rules: Any = arguments.preset
        is_last = number == len(arguments.stages)
        folders = [source, *arguments.data] if is_last else [source]
        corpus = checked(
            read_corpus(folders, rules=rules, label_fps=arguments.label_fps, frames_fps=arguments.frames_fps)
        )
        if arguments.follows_paper:
            corpus = replace(corpus, procedure=_in_papers_words(corpus.procedure))
        crop = tuple(arguments.crop) if arguments.crop and is_last else None
        sampling = replace(pretrained, fps=_sampling_rate(arguments, corpus, source), crop=crop)
        try:
            bank = TextBank(corpus.procedure, tokenizer, config.text_config.max_position_embeddings)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        stages.append(Stage(number, source, corpus, sampling, tokenizer, bank))
    return stages


def with_splits(stages: Sequence[Stage], last_split: Split, arguments: ClipArguments) -> list[Stage]:
    """Give the earlier stages their default splits. No weights may meet a case that will test them."""
    named = arguments.train_cases, arguments.validation_cases, arguments.test_cases, arguments.cross_validate
    planned: list[Stage] = []
    seen = inherited_fingerprints([arguments.base_model], [])
    for stage in stages:
        is_last = stage is stages[-1]
        split = last_split if is_last else choose_split(stage.corpus, seed=arguments.seed)
        earlier = tuple(one.corpus.procedure.name for one in planned)
        stage = replace(stage, split=split, inherited=frozenset(seen), earlier_procedures=earlier)
        if arguments.follows_paper and stage.track == "phase" and not (is_last and any(named)):
            stage = _with_papers_videos(stage)
        refuse_leaks(stage.corpus, stage.split)
        if is_last or arguments.compare:
            refuse_trained_on(stage.cases(stage.split.test), seen)
        if not stage.filmed(stage.split.train):
            raise InputError(f"No training case of {stage.source} has video. Name some with --train-cases.")
        if is_last and arguments.compare and not stage.filmed(stage.split.test):
            raise InputError(
                f"--compare needs a test case with video. Name one of {stage.source} with --test-cases."
            )
        seen = seen.union(*map(case_fingerprints, stage.cases(stage.split.train, stage.split.validation)))
        planned.append(stage)
    return planned


def _sampling_rate(arguments: ClipArguments, corpus: Corpus, source: str) -> float:
    first = next((case.parts for case in corpus.cases.values() if case.parts), None)
    if first is None:
        raise InputError(f"{source} holds labels but no video, and CLIP learns from frames. Add the videos.")
    if arguments.fps is not None:
        return arguments.fps
    rate = round(video_facts(first).frame_rate, 2)
    return rate / PAPER_STRIDE if arguments.follows_paper else min(1.0, rate)


def _in_papers_words(procedure: Procedure) -> Procedure:
    tracks = {}
    for name, track in procedure.tracks.items():
        labels = (replace(one, sentences=one.paper_sentences or one.sentences) for one in track.labels)
        tracks[name] = replace(track, labels=tuple(labels))
    return replace(procedure, tracks=tracks)


def _with_papers_videos(stage: Stage) -> Stage:
    """Keep 13 videos. The paper names none, so each side keeps to the default split where it can."""
    split, (train, validation, test) = stage.split, PAPER_VIDEOS
    names = tuple(case.name for case in stage.filmed((*split.train, *split.validation, *split.test)))
    if len(names) < sum(PAPER_VIDEOS):
        logger.info(
            "%s has fewer than the paper's %d videos, so all are used.", stage.source, sum(PAPER_VIDEOS)
        )
        return stage
    return replace(stage, split=Split(names[:train], names[train : train + validation], names[-test:]))
