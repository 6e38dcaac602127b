"""Mends a slip of the finger, and leaves alone a word that is merely unknown."""

from collections.abc import Callable, Container, Iterator, Mapping
from difflib import get_close_matches
from itertools import pairwise
from string import ascii_lowercase

from surgant.inference.understanding.words import PAUSE, STOP, Words, lexicon, replaced

_LONG, _LONG_LIKENESS = 10, 0.88  # so long a word may have two slips: `clamping` is only two from `clipping`


def corrected(
    words: Words, known: Mapping[str, int], names: Container[str], is_english: Callable[[str], bool]
) -> Words:
    """Replace each unknown word by a `known` one that is a slip away.

    An English word, such as `net` in `net phase`, is replaced only where its neighbours call for it.
    """
    result: list[str] = []
    # As in "gastro-jejunal" and "hydro dissection".
    words = replaced(words, {pair: ("".join(pair),) for pair in pairwise(words) if "".join(pair) in names})
    for word, after in zip(words, (*words[1:], STOP), strict=False):
        if word in known or not word.isalpha():
            result.append(word)
            continue
        before = result[-1] if result else STOP
        near = sorted(
            set(_slips(word)) & known.keys(),
            key=lambda each: (each[0] != word[0], len(each) < len(word), -known[each], each),
        )
        fitting = [each for each in near if _fits(before, each, after)]
        if len(word) < 3 or is_english(word):
            result.append(fitting[0] if fitting and len(words) > 1 else word)
            continue
        alike = get_close_matches(word, known, 1, _LONG_LIKENESS) if len(word) >= _LONG else []
        joined = [
            f"{word[:n]} {word[n:]}" for n in range(2, len(word)) if (word[:n], word[n:]) in lexicon().pairs
        ]
        result += [*fitting, *near, *joined, *alike, word][0].split()
    return tuple(result)


def _fits(before: str, word: str, after: str) -> bool:
    pairs = (before, word), (word, after)
    return all(pair in lexicon().pairs or STOP in pair or PAUSE in pair for pair in pairs)


def _slips(word: str) -> Iterator[str]:
    """Yield each spelling with one letter dropped, swapped, changed or added."""
    for place in range(len(word) + 1 if len(word) < 40 else 0):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail[1:]
            yield head + letter + tail
