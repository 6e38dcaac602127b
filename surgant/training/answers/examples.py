"""Training examples, put into words only when a batch asks for them."""

from collections.abc import Callable, Mapping, Sequence, Sized
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from processing_surgant.frames import clip_samples
from processing_surgant.procedure import Procedure
from processing_surgant.processing_surgant import IGNORED, SurgAntProcessor
from processing_surgant.questions import questions_for
from surgant.features import CachedFeatures
from surgant.questions import WRITTEN, CaseQuestions, Pair
from surgant.training.answers.states import CaseStates

MAX_PASSES = 5  # over a small dataset, however large the budget
FIRST_WORDING_SHARE = 0.25
BARE_CLIP_SHARE = 0.15


class Clip(NamedTuple):
    """One example: a clip's features (T, F), and (question, answer) pairs about its last frame."""

    features: Tensor
    pairs: list[tuple[str, str]]
    states: Tensor | None = None  # the case's, at each frame


class ClipExamples(Dataset):
    """Clips drawn evenly from the cases' moments, until they hold `budget` pairs (0: every moment, once).

    An example holds all its moment's questions, variously worded. As in the paper (`as_paper`), it is
    instead a single pair in its first wording.

    `follow` gives a case's states at some samples. With `answers_from_state`, the forecast's answers then
    stand in for the true ones, which also hold the luck of one case.
    """

    def __init__(
        self,
        questions: Mapping[str, CaseQuestions],
        features: Mapping[str, CachedFeatures | Tensor],
        procedure: Procedure,
        *,
        num_frames: int,
        budget: int,
        seed: int,
        as_paper: bool = False,
        follow: Callable[[str, list[int]], CaseStates] | None = None,
        answers_from_state: bool = False,
    ) -> None:
        self._cases = [(questions[name], features[name]) for name in questions]
        self._num_frames, self._seed, self._as_paper = num_frames, seed, as_paper
        self._wordings = {task: question.wordings for task, question in questions_for(procedure).items()}
        counts = [_pair_counts(*case) for case in self._cases]
        self._case_starts = np.cumsum([0, *map(len, counts)])
        pair_counts = np.concatenate([np.zeros(0, int), *counts])
        self._pair_starts = np.append(0, pair_counts.cumsum())
        # An item is the number of a pair, or of a moment.
        items = np.arange(self._pair_starts[-1]) if as_paper else np.flatnonzero(pair_counts)
        pairs_each = 1 if as_paper or not len(items) else pair_counts[items].mean()
        if budget and len(items):
            wanted = min(int(np.ceil(budget / pairs_each)), MAX_PASSES * len(items))
            items = items[
                ((np.arange(wanted) + np.random.default_rng(seed).random()) * len(items) / wanted).astype(int)
            ]
        self._items = items
        self.written_wordings = sorted(
            {text for each in questions.values() for text in each.written_wordings}
        )
        self.pair_count = round(len(items) * pairs_each)
        self._states, self._answers_from_state = {}, answers_from_state
        for case, (name, first) in enumerate(zip(questions, self._case_starts, strict=False)):
            moments = items[slice(*np.searchsorted(items, self._case_starts[case : case + 2]))] - first
            if follow and len(moments):
                self._states[case] = follow(name, questions[name].samples[moments].tolist())

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Clip:
        item = self._items[index]
        moment = np.searchsorted(self._pair_starts, item, side="right") - 1 if self._as_paper else item
        case = int(np.searchsorted(self._case_starts, moment, side="right")) - 1
        questions, features = self._cases[case]
        within_case = int(moment - self._case_starts[case])
        sample = int(questions.samples[within_case])
        clip = features[clip_samples(sample, self._num_frames)]
        pairs = questions.pairs(within_case)
        if self._as_paper:
            return Clip(clip, [pairs[item - self._pair_starts[moment]][1:]])
        # Seeded by the index, so that a resumed or distributed run sees the same words.
        random = np.random.default_rng([self._seed, index])
        states = None
        if known := self._states.get(case):
            states, said = (known.bare if random.random() < BARE_CLIP_SHARE else known.since_start)(sample)
            if self._answers_from_state:
                pairs = [pair._replace(answer=said.get(pair.task, pair.answer)) for pair in pairs]
        return Clip(clip, [(self._worded(pair, random), pair.answer) for pair in pairs], states)

    def _worded(self, pair: Pair, random: np.random.Generator) -> str:
        if pair.task == WRITTEN or random.random() < FIRST_WORDING_SHARE:
            return pair.question
        return _respelt(str(random.choice(self._wordings[pair.task])), random)


class ClipCollator:
    """Turns examples into the model's inputs: a row for each clip, or else for each pair."""

    def __init__(self, processor: SurgAntProcessor, row_per_clip: bool) -> None:
        self._processor, self._row_per_clip = processor, row_per_clip

    def __call__(self, clips: Sequence[Clip]) -> dict[str, Tensor]:
        video = {"video_features": torch.stack([clip.features for clip in clips])}
        if states := [clip.states for clip in clips if clip.states is not None]:
            video["case_states"] = torch.stack(states)
        tokens = [[_tokens(self._processor, *pair) for pair in clip.pairs] for clip in clips]
        if self._row_per_clip:
            return self._processor.pack(tokens) | video
        inputs = self._processor.pad(*zip(*(pair for pairs in tokens for pair in pairs), strict=True))
        # As `pack` gives them: Trainer's label smoothing would not shift the labels itself.
        targets = torch.nn.functional.pad(inputs["labels"][:, 1:], (0, 1), value=IGNORED)
        rows = [number for number, pairs in enumerate(tokens) for _ in pairs]
        video = {name: each[rows] for name, each in video.items()}
        return inputs | video | {"labels": targets, "shift_labels": targets}


@lru_cache(2**14)
def _tokens(processor: SurgAntProcessor, question: str, answer: str) -> tuple[list[int], list[int]]:
    prompt_ids, answer_ids = processor.prompt_ids(question), processor.answer_ids(answer)
    processor.room_after(prompt_ids + answer_ids[:-1])
    return prompt_ids, answer_ids


def _pair_counts(questions: CaseQuestions, features: Sized) -> np.ndarray:
    counts = np.array([len(questions.written_pairs(moment)) for moment in range(len(questions.samples))], int)
    for task in questions.tasks:
        counts += np.array([value is not None for value in questions.values(task)], bool)
    return np.where(questions.samples < len(features), counts, 0)


def _respelt(question: str, random: np.random.Generator) -> str:
    """Type a question as people do: sometimes in lower case, or without its question mark."""
    question = question.lower() if random.random() < 0.25 else question
    return question.rstrip("?.") if random.random() < 0.25 else question
