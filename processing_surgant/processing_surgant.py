"""Questions to prompts, answers to labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import BatchFeature

from .errors import InputError
from .frames import FrameSampling
from .procedure import Procedure
from .processing_recogniser import RecogniserProcessor
from .questions import question_tokens
from .token_tree import TokenTree, grow, tree_inputs

IGNORED = -100


class SurgAntProcessor(RecogniserProcessor):
    """Prepares a SurgAnt model's inputs. A prompt is the question and a line break; the answer follows.

    Example:

    ```python
    >>> inputs = processor(videos=frames, text=["What is the next phase?", "How much longer?"])
    >>> batch = processor(videos=[clip_a, clip_b], text=questions, answers=answers)  # with labels
    ```
    """

    def __init__(
        self,
        tokenizer: Any,
        sampling: FrameSampling | Mapping[str, Any] | None = None,
        procedure: Procedure | None = None,
    ) -> None:
        super().__init__(sampling, procedure, tokenizer=tokenizer)

    @property
    def model_input_names(self) -> list[str]:
        return ["input_ids", "attention_mask", "pixel_values_videos"]

    def __call__(  # type: ignore[override]
        self,
        videos: Any = None,
        text: str | Sequence[str] | None = None,
        answers: str | Sequence[str] | None = None,
        return_tensors: str = "pt",
        padding: bool = True,
    ) -> BatchFeature:
        """Prepare a clip (frames, oldest first) or a clip for each question, and left-padded questions.

        With `answers` there are also `labels`, which cover each answer and one end token.
        """
        if return_tensors != "pt" or not padding:
            raise InputError("The processor gives padded PyTorch tensors only.")
        inputs = {} if text is None else self._text_inputs(_listed(text), answers and _listed(answers))
        if videos is not None:
            pixels = inputs["pixel_values_videos"] = self._pixels(videos)
            if text is not None and len(pixels) not in (1, len(_listed(text))):
                raise InputError(f"There are {len(pixels)} clips: give one clip, or one for each question.")
        return BatchFeature(inputs)

    def prompt_ids(self, question: str) -> list[int]:
        """Return a question's tokens."""
        return question_tokens(
            question,
            lambda prompt: self.tokenizer(prompt, split_special_tokens=True, verbose=False).input_ids,
        )

    def answer_ids(self, answer: str) -> list[int]:
        """Return an answer's tokens and the end token."""
        ids = self.tokenizer(answer, add_special_tokens=False, split_special_tokens=True).input_ids
        return [*ids, self.tokenizer.eos_token_id]

    def room_after(self, ids: Sequence[int]) -> int:
        """Return how many more tokens the language model can take. Refuse a text that leaves none."""
        if len(ids) >= (context := self.tokenizer.model_max_length):
            start = " ".join(self.answer_text(ids[:12]).split())
            raise InputError(
                f'"{start}..." fills the language model\'s {context} tokens. '
                "Shorten it, or train with a language model that takes more."
            )
        return context - len(ids)

    def decode_answers(self, sequences: Tensor, inputs: Mapping[str, Tensor]) -> list[str]:
        """Return the answers in what `model.generate(**inputs)` gave."""
        return [self.answer_text(ids) for ids in sequences[:, inputs["input_ids"].shape[1] :].tolist()]

    def answer_text(self, ids: Sequence[int]) -> str:
        """Undo `answer_ids`."""
        return self.tokenizer.decode(ids, skip_special_tokens=True).strip()

    def pack(self, clips: Sequence[Sequence[tuple[Sequence[int], Sequence[int]]]]) -> dict[str, Tensor]:
        """Return training inputs with one row for all the (prompt ids, answer ids) of each clip.

        The tokens that predict an answer come last in their row, so logits are needed only there.
        """
        trees = [TokenTree() for _ in clips]
        branches = [
            [(tree.add_shared(prompt[:-1]), [prompt[-1], *answer[:-1]]) for prompt, answer in pairs]
            for tree, pairs in zip(trees, clips, strict=True)
        ]
        grow(trees, branches)
        targets = _left_padded(
            [[token for _, answer in pairs for token in answer] for pairs in clips], IGNORED
        )
        return tree_inputs(trees) | {"labels": targets, "shift_labels": targets}  # Trainer looks for `labels`

    def pad(
        self, prompts: Sequence[Sequence[int]], answers: Sequence[Sequence[int]] | None = None
    ) -> dict[str, Tensor]:
        """Return plain inputs, with a left-padded row for each prompt and its answer."""
        rows = prompts if answers is None else [[*p, *a] for p, a in zip(prompts, answers, strict=True)]
        inputs = {
            "input_ids": _left_padded(rows, self.tokenizer.eos_token_id),
            "attention_mask": _left_padded([[1] * len(row) for row in rows], 0),
        }
        if answers is not None:
            inputs["labels"] = _left_padded(answers, IGNORED, max(map(len, rows)))
        return inputs

    def _text_inputs(self, questions: Sequence[str], answers: Sequence[str] | None) -> dict[str, Tensor]:
        if not questions or (answers and len(answers) != len(questions)):
            raise InputError("Give at least one question, and an answer to each of them or to none.")
        prompts = [self.prompt_ids(question) for question in questions]
        return self.pad(prompts, [self.answer_ids(answer) for answer in answers] if answers else None)


def _listed(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _left_padded(rows: Sequence[Sequence[int]], value: int, length: int | None = None) -> Tensor:
    length = length or max(map(len, rows))
    return torch.tensor([[value] * (length - len(row)) + list(row) for row in rows])


SurgAntProcessor.register_for_auto_class()
