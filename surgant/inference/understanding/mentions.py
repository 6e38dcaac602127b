"""Finds the labels that a question names, from the procedure's names, aliases and sentences alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from processing_surgant.procedure import Label, Procedure, Track
from surgant.inference.understanding.words import LABEL, PAUSE, STOP, Words, lexicon, tokenise

# How well a word matches one of a label's. A word of its sentences only adds to a word of its name.
DESCRIBED, RELATED, INFLECTED, EXACT = range(4)
_LINKS = frozenset(["the", "a", "an", "of", "and", "s", PAUSE])
_AUXILIARIES = ("is", "be", "been", "being", "get", "got", "go", "goes", "gone", "put", "taken")
_WITHIN = _LINKS - {PAUSE} | {*_AUXILIARIES, "in", "into", "on", "off", "from", "out", "up"}  # a mention
_ENDINGS = re.compile(r"(?<=\w{3})(?:ation|ating|ion|ing|ment|ure|ated|ate|ed|al|um|ic|e|y)?s?$")
_SHORTEST_ABBREVIATION = 4


class Candidate(NamedTuple):
    """A label that some words may stand for."""

    track: Track
    label: str


@dataclass(frozen=True)
class _Entry:
    track: Track
    label: str
    spellings: tuple[Words, ...]
    described: frozenset[str]  # the stems of its sentences


class LabelFinder:
    """Takes a name in any order and inflection, or a part of it. Several labels may fit equally."""

    def __init__(self, procedure: Procedure) -> None:
        labels = [(track, label) for track in procedure.tracks.values() for label in track.labels]
        self._entries = [_entry(*each) for each in labels]
        self._tracks = procedure.tracks
        self._instruments = {entry.spellings[0][-1] for entry in self._entries if not entry.track.exclusive}
        texts = (text for _, label in labels for text in (label.name, *label.aliases, *label.sentences))
        self.words = frozenset(word for text in texts for word in tokenise(text))
        self.names = frozenset(word for entry in self._entries for words in entry.spellings for word in words)

    def knows(self, word: str) -> bool:
        """Say whether a word is a form of a word of some name."""
        return any(_match(word, own) for own in self.names)

    def find(self, words: Words) -> tuple[Words, list[list[Candidate]]]:
        """Return the words with `LABEL` for each mention, and each mention's candidates."""
        masked: list[str] = []
        mentions, start = [], 0
        while start < len(words):
            stop, entries = self._longest(words, start)
            if not entries:
                masked.append(words[start])
                start += 1
                continue
            # "the closure phase" is one mention, and says which track it means.
            noun = lexicon().plain(words[stop : stop + 1])
            if noun in (("phase",), ("instrument",), ("forceps",)) or set(noun) & self._tracks.keys():
                entries = [entry for entry in entries if entry.track.name == words[stop]] or entries
                stop += 1
            while masked and masked[-1] in ("the", "a", "an", "any", *self._tracks):
                masked.pop()
            masked.append(LABEL)
            mentions.append([Candidate(entry.track, entry.label) for entry in entries])
            start = stop
        return tuple(masked), mentions

    def _longest(self, words: Words, start: int) -> tuple[int, list[_Entry]]:
        """Return the end of the longest mention that begins at `start`, and the labels that fit it best."""
        found: tuple[int, list[_Entry]] = start, []
        entries = self._entries
        for stop in range(start + 1, len(words) + 1):
            span = words[start:stop]
            entries = [entry for entry in entries if self._may_hold(entry, span[-1], is_first=len(span) == 1)]
            if not entries:
                break
            before, after = words[start - 1] if start else STOP, words[stop] if stop < len(words) else STOP
            fits = [self._fit(entry, span, before, after) for entry in entries]
            if best := max(fits):
                found = stop, [entry for entry, fit in zip(entries, fits, strict=True) if fit == best]
        return found

    def _may_hold(self, entry: _Entry, word: str, is_first: bool) -> bool:
        is_named = any(_match(word, own) for spelling in entry.spellings for own in spelling)
        # In "did the scissors cut it", they are a second label and no part of the cutting.
        is_described = _describes(entry, word) and word not in self._instruments
        return is_named or is_described or (word in _WITHIN and not is_first)

    def _fit(self, entry: _Entry, span: Words, before: str, after: str) -> tuple[int, ...]:
        """Return whether the span is a whole name, and how well it matches. Empty if it is no mention."""
        return max(self._fit_spelling(entry, spelling, span, before, after) for spelling in entry.spellings)

    def _fit_spelling(
        self, entry: _Entry, spelling: Words, span: Words, before: str, after: str
    ) -> tuple[int, ...]:
        ordinary, pairs = lexicon().ordinary, lexicon().pairs
        levels = {word: max(_match(word, own) for own in spelling) for word in span}
        named = [word for word, level in levels.items() if level]
        rest = [word for word in span if word not in named and word not in _WITHIN]
        if (
            not named
            or not all(_describes(entry, word) for word in rest)
            or {span[0], span[-1]} & _WITHIN - {*named}
        ):
            return ()
        is_whole = all(any(_match(word, own) for word in named) for own in spelling)
        if all(word in ordinary for word in named):
            # "close" names a closure, but not in "close to the end".
            if not is_whole or (len(span) == 1 and ((before, span[0]) in pairs or (span[0], after) in pairs)):
                return ()
        elif not is_whole and not self._tells_apart(entry, spelling, {word: levels[word] for word in named}):
            return ()
        is_verb = before in ("we", "they", "he", "she") or any(word.endswith(("ed", "ing")) for word in named)
        return is_whole, len(named), is_whole * sum(levels.values()) - (is_verb and not entry.track.exclusive)

    def _tells_apart(self, entry: _Entry, spelling: Words, levels: dict[str, int]) -> bool:
        """Say whether a part of a name may stand for it: "rongeurs" may, but "pituitary" is also a gland."""
        if len(levels) > 1:
            return True
        ((word, level),) = levels.items()
        if word.isdigit() or (level == RELATED and not any(own.startswith(word) for own in spelling)):
            return False
        if entry.track.exclusive or _match(word, spelling[-1]):
            return True
        return not any(stem(word) in other.described for other in self._entries if other.track.exclusive)


@lru_cache(2**14)
def stem(word: str) -> str:
    """Return what a word's forms share, in British or American spelling. A `clipper` is not `clipping`."""
    word = re.sub(r"(?<=\w)[ao]e(?=\w\w)", "e", word).replace("our", "or").replace("iz", "is")
    return re.sub(r"([a-z])\1$|(?<=\w{3})e$", r"\1", _ENDINGS.sub("", word, 1))


def _entry(track: Track, label: Label) -> _Entry:
    spellings = [_content(tokenise(text)) for text in (label.name, *label.aliases)]
    # A number in front, as in "3. Rhexis" or "s6_horizontal_stapling", need not be said.
    spellings += [words[1:] for words in spellings if words[1:] and re.fullmatch(r"\w?\d+", words[0])]
    described = frozenset(stem(word) for text in label.sentences for word in tokenise(text))
    return _Entry(track, label.name, tuple(words or ("",) for words in spellings), described)


def _content(words: Iterable[str]) -> Words:
    words = tuple(word for word in words if word not in (PAUSE, STOP))
    return tuple(word for word in words if word not in _LINKS) or words


def _describes(entry: _Entry, word: str) -> bool:
    return word.isalpha() and word not in lexicon().ordinary and stem(word) in entry.described


@lru_cache(2**16)
def _match(word: str, own: str) -> int:
    if word == own:
        return EXACT
    if not (word.isalpha() and own.isalpha()):
        return DESCRIBED
    if stem(word) == stem(own):
        return INFLECTED
    is_short = len(word) >= _SHORTEST_ABBREVIATION and own.startswith(word) and word not in lexicon().counts
    return RELATED if is_short or stem(own) in _synonyms().get(stem(word), ()) else DESCRIBED


@cache
def _synonyms() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for group in lexicon().synonyms:
        for word in group:
            table.setdefault(stem(word), set()).update(map(stem, group))
    return table
