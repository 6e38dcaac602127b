"""Guesses how an answer will go on, so that the language model can check many tokens in one pass."""

from collections.abc import Iterator, Sequence

from processing_surgant.processing_surgant import SurgAntProcessor
from processing_surgant.questions import Question, Value, end_label

CONTEXT = 3  # tokens that decide a guess
_START = -1
_MINUTES = [*(tenths / 10 for tenths in range(100)), *map(float, range(10, 240))]


class Drafter:
    """A table of which token followed which: first in the templates, then in the latest answers.

    A wrong guess costs time only. The next second's answers are mostly this second's, so most are right.
    """

    def __init__(self, processor: SurgAntProcessor) -> None:
        self._processor = processor
        self._following: dict[str, dict[tuple[int, ...], int]] = {}

    def prepare(self, question: str, known: Question | None) -> None:
        """Start a question's table from its template, filled with each value that it could have."""
        if question not in self._following:
            self._following[question] = {}
            for value in _values(known) if known else ():
                assert known is not None
                self.learn(question, self._processor.answer_ids(known.answer(value)))

    def learn(self, question: str, answer: Sequence[int]) -> None:
        """Expect this answer from now on."""
        table, tokens = self._following[question], (_START, *answer)
        for place in range(1, len(tokens)):
            for length in range(1, min(place, CONTEXT) + 1):
                table[tokens[place - length : place]] = tokens[place]

    def draft(self, question: str, start: Sequence[int], limit: int) -> list[int]:
        """Guess up to `limit` tokens that follow the start of an answer, without the end token."""
        table, tokens = self._following[question], [_START, *start]
        seen = set[tuple[int, ...]]()
        while len(tokens) <= len(start) + limit and (context := tuple(tokens[-CONTEXT:])) not in seen:
            seen.add(context)
            guess = next((table[context[n:]] for n in range(len(context)) if context[n:] in table), None)
            if guess is None or guess == self._processor.tokenizer.eos_token_id:
                break
            tokens.append(guess)
        return tokens[len(start) + 1 :]


def _values(question: Question) -> Iterator[Value]:
    if question.track is None or question.kind == "minutes":
        yield from _MINUTES
    elif question.kind == "label":
        yield from (end_label(question.track.name), *question.track.names)
    else:
        yield from ((), *((name,) for name in question.track.names), question.track.names[-2:])
