"""Training examples, put into words only when a batch asks for them."""

from collections.abc import Mapping, Sequence, Sized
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

MAX_PASSES = 5  # over a small dataset, however large the budget
FIRST_WORDING_SHARE = 0.25


class Clip(NamedTuple):
    """One example: a clip's features (T, F), and (question, answer) pairs about its last frame."""

    features: Tensor
    pairs: list[tuple[str, str]]


class ClipExamples(Dataset):
    """Clips drawn evenly from the cases' moments, until they hold `budget` pairs (0: every moment, once).

    An example holds all its moment's questions, variously worded. As in the paper (`as_paper`), it is
    instead a single pair in its first wording.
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

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Clip:
        item = self._items[index]
        moment = np.searchsorted(self._pair_starts, item, side="right") - 1 if self._as_paper else item
        case = np.searchsorted(self._case_starts, moment, side="right") - 1
        questions, features = self._cases[case]
        within_case = int(moment - self._case_starts[case])
        clip = features[clip_samples(questions.samples[within_case], self._num_frames)]
        pairs = questions.pairs(within_case)
        if self._as_paper:
            return Clip(clip, [pairs[item - self._pair_starts[moment]][1:]])
        # Seeded by the index, so that a resumed or distributed run sees the same words.
        random = np.random.default_rng([self._seed, index])
        return Clip(clip, [(self._worded(pair, random), pair.answer) for pair in pairs])

    def _worded(self, pair: Pair, random: np.random.Generator) -> str:
        if pair.task == WRITTEN or random.random() < FIRST_WORDING_SHARE:
            return pair.question
        return _respelt(str(random.choice(self._wordings[pair.task])), random)


class ClipCollator:
    """Turns examples into the model's inputs: a row for each clip, or else for each pair."""

    def __init__(self, processor: SurgAntProcessor, row_per_clip: bool) -> None:
        self._processor, self._row_per_clip = processor, row_per_clip

    def __call__(self, clips: Sequence[Clip]) -> dict[str, Tensor]:
        features = torch.stack([clip.features for clip in clips])
        tokens = [[_tokens(self._processor, *pair) for pair in clip.pairs] for clip in clips]
        if self._row_per_clip:
            return self._processor.pack(tokens) | {"video_features": features}
        inputs = self._processor.pad(*zip(*(pair for pairs in tokens for pair in pairs), strict=True))
        # As `pack` gives them: Trainer's label smoothing would not shift the labels itself.
        targets = torch.nn.functional.pad(inputs["labels"][:, 1:], (0, 1), value=IGNORED)
        features = features[[number for number, pairs in enumerate(tokens) for _ in pairs]]
        return inputs | {"labels": targets, "shift_labels": targets, "video_features": features}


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
