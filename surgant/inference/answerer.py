"""The language model's greedy answers: the text that `generate` gives, in a few passes instead of dozens."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import Cache

from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.frames import clip_samples
from processing_surgant.processing_surgant import SurgAntProcessor
from processing_surgant.questions import wording_index, wording_key
from processing_surgant.token_tree import TokenTree, grow, tree_inputs
from surgant.inference.drafts import Drafter
from surgant.kernels import with_fast_kernels

CPU_CLIPS, GPU_CLIPS = 2, 64
QUESTIONS_PER_ROW = 16  # attention over a row grows with the square of its length


@dataclass
class _Answer:
    """An answer under way. `last` is its newest token, which has not been through the model yet."""

    question: str
    parent: int
    last: int
    limit: int  # on its number of tokens
    tokens: list[int] = field(default_factory=list)
    finished: bool = False


class Answerer:
    """Answers questions about clips of cached features."""

    def __init__(self, model: SurgAntModel, processor: SurgAntProcessor) -> None:
        self._model, self._processor = with_fast_kernels(model), processor
        self._drafter = Drafter(processor)
        self._known = wording_index(processor.procedure)

    @torch.no_grad()
    def answer(
        self, features: Any, samples: Sequence[int], questions: Sequence[str], states: Tensor | None = None
    ) -> list[str]:
        """Answer `questions[i]` about the clip that ends at `features[samples[i]]`.

        `states` has the case's state for each row of `features`. Without them, each clip is a bare one.
        """
        prompts = {question: self._processor.prompt_ids(question) for question in set(questions)}
        asked_at = defaultdict(list)
        for place, sample in enumerate(samples):
            asked_at[int(sample)].append(place)
        rows = (
            (sample, places[first : first + QUESTIONS_PER_ROW])
            for sample, places in sorted(asked_at.items())
            for first in range(0, len(places), QUESTIONS_PER_ROW)
        )
        decode = self._verify_drafts if self._model.reads_token_trees else self._generate
        answers = [""] * len(questions)
        while batch := list(islice(rows, CPU_CLIPS if self._model.device.type == "cpu" else GPU_CLIPS)):
            clips = clip_samples(np.array([sample for sample, _ in batch]), self._model.config.num_frames)
            video = {"video_features": features[clips]}
            video |= {} if states is None else {"case_states": states[clips]}
            texts = [[questions[place] for place in places] for _, places in batch]
            decoded = decode(self._on_device(video), texts, prompts)
            for place, tokens in zip((p for _, places in batch for p in places), decoded, strict=True):
                answers[place] = self._processor.answer_text(tokens)
        return answers

    def _generate(
        self, video: dict[str, Any], texts: list[list[str]], prompts: dict[str, list[int]]
    ) -> list[list[int]]:
        inputs = self._on_device(self._processor.pad([prompts[text] for row in texts for text in row]))
        limit = self._limit(inputs["input_ids"][0].tolist())
        rows = [number for number, row in enumerate(texts) for _ in row]
        video = {name: clips[rows] for name, clips in video.items()}
        sequences = self._model.generate(**inputs, **video, max_new_tokens=limit)
        return sequences[:, inputs["input_ids"].shape[1] :].tolist()

    def _verify_drafts(
        self, video: dict[str, Any], texts: list[list[str]], prompts: dict[str, list[int]]
    ) -> list[list[int]]:
        """Each pass reads a draft of every unfinished answer, and keeps as much as the model agrees with."""
        for text in {text for row in texts for text in row}:
            self._drafter.prepare(text, self._known.get(wording_key(text)))
        trees = [TokenTree() for _ in texts]
        rows = [
            [
                _Answer(
                    text, tree.add_shared(prompts[text][:-1]), prompts[text][-1], self._limit(prompts[text])
                )
                for text in row
            ]
            for tree, row in zip(trees, texts, strict=True)
        ]
        answers = [answer for row in rows for answer in row]
        carried, cached = {"video_states": self._model.get_video_states(**video)}, 0
        while any(rows := [[answer for answer in row if not answer.finished] for row in rows]):
            branches = [
                [(answer.parent, [answer.last, *self._draft(answer)]) for answer in row] for row in rows
            ]
            nodes = grow(trees, branches)
            first = min(row[0].start for row in nodes if row)
            inputs = self._on_device(tree_inputs(trees, cached))
            cached = len(trees[0])
            outputs = self._model(**inputs, **carried, logits_to_keep=cached - first, use_cache=True)
            carried |= {name: value for name, value in outputs.items() if isinstance(value, Cache)}
            best = outputs.logits[:, first - cached :].argmax(-1).tolist()
            for tree, row, row_nodes, choices in zip(trees, rows, nodes, best, strict=True):
                for answer, branch in zip(row, row_nodes, strict=True):
                    self._accept(answer, tree, branch, choices[branch.start - first :])
        for answer in answers:
            self._drafter.learn(answer.question, answer.tokens)
        return [answer.tokens for answer in answers]

    def _limit(self, prompt: Sequence[int]) -> int:
        return min(self._model.generation_config.max_new_tokens, self._processor.room_after(prompt))

    def _draft(self, answer: _Answer) -> list[int]:
        return self._drafter.draft(answer.question, answer.tokens, answer.limit - len(answer.tokens) - 1)

    def _accept(self, answer: _Answer, tree: TokenTree, branch: range, choices: list[int]) -> None:
        """Take the model's choices along a branch, up to and including the first that leaves it."""
        for node, choice in zip(branch, choices, strict=False):
            answer.parent, answer.last = node, choice
            answer.tokens.append(choice)
            answer.finished = (
                choice == self._processor.tokenizer.eos_token_id or len(answer.tokens) >= answer.limit
            )
            if answer.finished or node + 1 not in branch or tree.tokens[node + 1] != choice:
                return

    def _on_device(self, inputs: dict[str, Tensor]) -> dict[str, Any]:
        return {name: value.to(self._model.device) for name, value in inputs.items()}
