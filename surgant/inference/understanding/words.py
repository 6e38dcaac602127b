"""A text as lower-case words, and the word lists and wordings that questions are compared with."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Any

import yaml

Words = tuple[str, ...]
LABEL, TIME = "<label>", "<time>"
PAUSE, STOP = ",", "?"  # all other punctuation becomes one of these
_RESPELLINGS = {
    r"\bwon't": "will not",
    r"\bcan't": "can not",
    r"n't\b": " not",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"'m\b": " am",
    r"'d\b": " would",
    r"\b(what|how|when|where|who|it|that|there|he|she|surgeon|phase|step|patient)'s\b": r"\1 is",
    r"'s\b": "",
    r"(\d)h(\d)": r"\1 h \2",
    r"(\d),(\d\d?)\b": r"\1.\2",
}
_TOKEN = re.compile(r"(?<=\s)-\d+|\d+:\d+|\d*\.\d+|\d+|[^\W_]+|[?;]|[,.!:()\u2013\u2014]|(?<=\s)-+|--")
_ARTICLES = ("the", "a", "an")
_NEUTRAL_INTENTS = 3
_EXPANSIONS = 40  # drawn from one line of wordings


def tokenise(text: str) -> Words:
    """Split a question or a label into words, numbers and the two marks. Contractions are written out."""
    text = (
        unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("&", " and ").replace("+", " and ")
    )
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", text).casefold()  # CalotTriangleDissection
    for pattern, written in _RESPELLINGS.items():
        text = re.sub(pattern, written, text)
    tokens = (
        token if token[-1].isalnum() else STOP if token in "?;" else PAUSE for token in _TOKEN.findall(text)
    )
    return replaced(tuple(tokens), lexicon().spellings)


def replaced(words: Words, phrases: Mapping[Words, Words]) -> Words:
    """Replace phrases from left to right, the longest first."""
    result: list[str] = []
    while words:
        length = next((n for n in range(min(8, len(words)), 0, -1) if words[:n] in phrases), 0)
        result += phrases[words[:length]] if length else words[:1]
        words = words[length or 1 :]
    return tuple(result)


class Lexicon:
    """The content of vocabulary.yaml and wordings.yaml."""

    def __init__(self) -> None:
        lists = _load("vocabulary.yaml")
        self.spellings, self._same = _phrases(lists["spellings"]), _phrases(lists["same"])
        self._lines = {intent: text.splitlines() for intent, text in _load("wordings.yaml").items()}
        self.synonyms = [group.split() for group in lists["synonyms"]]
        sets = {name: frozenset(text.split()) for name, text in lists.items() if isinstance(text, str)}
        self.marked, self.everyday, self.subjects = sets["marked"], sets["everyday"], sets["subjects"]
        self.asking, self.framing = sets["asking"], sets["framing"]
        self.fillers, self.fillers_after = sets["fillers"], sets["fillers_after"]
        self._listed = [*self.spellings, *self._same, *self.synonyms, _ARTICLES, *sets.values()]

    def plain(self, words: Words) -> Words:
        """Return a question without politeness or articles, and with one word for each thing."""
        words = replaced(replaced(words, self._same), self._same)
        return tuple(word for word in words if word not in _ARTICLES)

    def expanded(self, count: int) -> dict[str, list[Words]]:
        """Return about `count` wordings from each line, by intent. Every alternative is in at least one."""
        return {
            intent: sorted(
                {self._wording(text) for line in lines for text in _expansions(line, count)} - {()}
            )
            for intent, lines in self._lines.items()
        }

    @cached_property
    def wordings(self) -> dict[str, list[Words]]:
        """Each intent's wordings."""
        return self.expanded(_EXPANSIONS)

    @cached_property
    def words_of(self) -> dict[str, frozenset[str]]:
        """The words of each intent's wordings."""
        return {intent: frozenset().union(*wordings) for intent, wordings in self.wordings.items()}

    @cached_property
    def intent_of(self) -> dict[Words, str]:
        """The intent of each wording that has only one."""
        counts = Counter(self._all_wordings())
        return {words: intent for intent, own in self.wordings.items() for words in own if counts[words] == 1}

    @cached_property
    def neutral(self) -> frozenset[str]:
        """The words that say little about the intent."""
        counts = Counter(
            word for intent, words in self.words_of.items() if intent not in REFUSED for word in words
        )
        return self.everyday.union(word for word, count in counts.items() if count >= _NEUTRAL_INTENTS)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each known word comes in the wordings, plus one."""
        return Counter(word for words in (*self._listed, *self._all_wordings()) for word in words)

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """The words that stand next to each other in a wording or a phrase, before it is made plain."""
        texts = (
            text
            for lines in self._lines.values()
            for line in lines
            for text in _expansions(line, _EXPANSIONS)
        )
        return frozenset(pair for words in (*self._same, *map(str.split, texts)) for pair in pairwise(words))

    @cached_property
    def ordinary(self) -> frozenset[str]:
        """The words that a question which can be answered may have, beside its label."""
        asked = (words for intent, words in self.words_of.items() if intent not in REFUSED)
        return self.everyday.union(_ARTICLES, *asked, *self._same)

    def _wording(self, text: str) -> Words:
        text = re.sub(r"\bany +X", "X", text)  # as a label is found
        return self.plain(tuple({"X": LABEL, "T": TIME}.get(word, word) for word in text.split()))

    def _all_wordings(self) -> Iterator[Words]:
        return (words for wordings in self.wordings.values() for words in wordings)


REFUSED = ("unsupported", "judgement", "other")
lexicon = cache(Lexicon)


def _load(name: str) -> Any:
    return yaml.load(files(__package__).joinpath(name).read_bytes(), yaml.BaseLoader)


def _phrases(table: Mapping[str, Sequence[str]]) -> dict[Words, Words]:
    return {tuple(old.split()): tuple(new.split()) for new, olds in table.items() for old in olds}


def _expansions(line: str, count: int) -> Iterator[str]:
    """Yield some of the texts that `(a|b) c (d|)` stands for, the same ones each time."""
    brackets = [piece.split("|") for piece in re.split(r"[()]", line)]
    shuffle, count = random.Random(line), max(count, *map(len, brackets))
    columns = [shuffle.sample((options * count)[:count], count) for options in brackets]
    return map(" ".join, zip(*columns, strict=True))
