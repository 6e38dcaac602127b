"""Finds the clauses of a question, and takes off the words that only frame one."""

from collections.abc import Iterator
from itertools import takewhile

from surgant.inference.understanding.words import PAUSE, STOP, Words, lexicon

QUESTION_WORDS = frozenset(["what", "which", "when", "where", "how", "why", "who", "whether"])
OPENERS = QUESTION_WORDS | {"is", "are", "was", "were", "will", "did", "do", "have", "has", "can", "should"}


def unframed(words: Words) -> Words:
    """Drop "I was hoping you could tell me", "ok so" and "guys" from around each clause."""
    result: list[str] = []
    clause: list[str] = []
    for word in (*words, STOP):
        if word in (PAUSE, STOP):
            result += [*_core(tuple(clause)), word]
            clause = []
        else:
            clause.append(word)
    return tuple(result)


def clauses(words: Words) -> Iterator[tuple[str, Words]]:
    """Yield each clause, after the strongest mark before it. "And" parts two questions as a stop does."""
    mark, clause = STOP, list[str]()
    for word, after in zip((*words, STOP), (*words[1:], STOP, STOP), strict=False):
        if word in (PAUSE, STOP, "and", "also", "plus") or (word in ("or", "but", "so") and after in OPENERS):
            if clause:
                yield mark, tuple(clause)
                mark, clause = PAUSE, []
            mark = mark if word in (PAUSE, "but", "so") else STOP
        else:
            clause.append(word)


def _core(clause: Words) -> Words:
    lists = lexicon()
    while len(clause) > 1 and clause[-1] in lists.fillers_after:
        clause = clause[:-1]
    framing = lists.fillers | lists.framing | lists.asking
    frame = tuple(takewhile(framing.__contains__, clause[:-1]))
    for length in range(len(frame), 0, -1):
        head, rest = {*frame[:length]}, clause[length:]
        if head <= lists.fillers and rest[0] in (*OPENERS, "could", "would"):
            return rest
        if head & lists.asking and rest[0] in (*QUESTION_WORDS, "the", "if", "that"):
            return ("whether", *rest[1:]) if rest[0] in ("if", "that") else rest
    return clause
