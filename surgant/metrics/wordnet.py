"""Finds the WordNet that METEOR needs. It is never downloaded."""

import io
import warnings
from functools import cache
from pathlib import Path
from typing import IO

import nltk
from nltk.corpus import WordNetCorpusReader, wordnet

SYSTEM_WORDNET = Path("/usr/share/wordnet")
MISSING = (
    "METEOR is left out because WordNet is not installed. "
    "Run `python -m nltk.downloader wordnet`, or install the system package wordnet-base."
)


class _SystemWordNet(WordNetCorpusReader):
    """The wordnet-base package lacks two files of NLTK's copy. METEOR uses nothing from either."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(45)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


@cache
def find_wordnet() -> WordNetCorpusReader | None:
    """Return NLTK's WordNet, else the system's, else None."""
    try:
        wordnet.ensure_loaded()
        return wordnet
    except LookupError:
        if not (SYSTEM_WORDNET / "data.noun").exists():
            return None
    nltk.data.path.append(str(SYSTEM_WORDNET))  # NLTK reads corpora only from its search path
    with warnings.catch_warnings(action="ignore"):  # that there is no multilingual data
        return _SystemWordNet(str(SYSTEM_WORDNET), None)
