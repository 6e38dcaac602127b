"""Tells a question's intent. It knows no procedure, is fitted on first use, and is kept in the cache.

Two logistic regressions are averaged: one on a sentence encoder's embedding, which knows synonyms, and one on
pairs of words, which knows tense and order.
"""

import hashlib
import logging
import os
import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import softmax
from transformers import AutoModel, AutoTokenizer

from surgant import InputError
from surgant.inference.loading import loading, model_folder
from surgant.inference.understanding.words import LABEL, REFUSED, TIME, Words, lexicon, replaced
from surgant.storage import atomic_path, cache_folder

logger = logging.getLogger(__name__)

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_VARIABLE = "SURGANT_SENTENCE_ENCODER"
UNKNOWN_LABEL = "unknown_label"  # the intent of a question about a label, with something else in its place
_SPOKEN = {LABEL: "widget", TIME: "ten minutes"}  # what the encoder reads for them
_ENCODED = 8  # wordings of each line. Pairs of words cost less, and learn from all.
_INVERSE_PENALTY = {"embedding": 50.0, "pairs": 100.0}
_UNKNOWN_LABEL_SHARE = 0.3  # of the wordings with a label
_BATCH = 128


class SentenceEncoder:
    """The mean of a text encoder's tokens, at unit length."""

    def __init__(self, name: str) -> None:
        try:
            with loading(folder := model_folder(name)):
                self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
                self._model = AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
        except InputError as error:
            raise InputError(
                f"A question in your own words needs a sentence encoder. {error} "
                f"Ask once with the network on, or set {ENCODER_VARIABLE} to a folder that holds it."
            ) from error

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        order, rows = np.argsort([len(text) for text in texts], kind="stable"), []
        for batch in np.split(order, range(_BATCH, len(order), _BATCH)):
            inputs = self._tokenizer(
                [texts[n] for n in batch], padding=True, truncation=True, return_tensors="pt"
            )
            tokens = self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            rows.append(torch.nn.functional.normalize(tokens.sum(1)))
        return torch.cat(rows).numpy()[np.argsort(order)]

    def is_english(self, word: str) -> bool:
        """Say whether the encoder's vocabulary has the whole word."""
        return len(self._tokenizer.tokenize(word)) == 1


class Guess(NamedTuple):
    """The likeliest intent, its probability, and the cosine to the nearest of its wordings."""

    intent: str
    probability: float
    likeness: float


class Classifier:
    """Guesses the intent of a plain question, and whether a new word is like one of that intent's."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self._intents = [*lexicon().wordings, UNKNOWN_LABEL]
        self._words = sorted(lexicon().ordinary)

    def guess(self, words: Words) -> Guess:
        """Take words as `Lexicon.plain` gives them, with their labels and times masked."""
        if intent := lexicon().intent_of.get(words):
            return Guess(intent, 1.0, 1.0)
        embedding, weights = self.encoder([_spoken(words)]), self._weights
        logits = (
            self._logits("embedding", embedding),
            self._logits("pairs", _pairs([words], weights["terms"])),
        )
        chances = softmax(logits, axis=1).mean(0)
        best = int(chances.argmax())
        likeness = (weights["wordings"][weights["intents"] == best] @ embedding[0]).max()
        return Guess(self._intents[best], float(chances[best]), float(likeness))

    def synonymy(self, word: str, intent: str) -> float:
        """Return the cosine between a word and the nearest word of an intent's wordings."""
        is_own = np.isin(self._words, [*lexicon().words_of[intent]])
        return float((self._weights["words"][is_own] @ self.encoder([word])[0]).max())

    def _logits(self, model: str, features: Any) -> NDArray:
        return (features @ self._weights[model].T)[0] + self._weights[f"{model}_bias"]

    @cached_property
    def _weights(self) -> dict[str, NDArray]:
        # The encoder is known by what it makes of one sentence, whatever its name.
        probe = np.signbit(self.encoder(["how long is left"]))
        sources = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.*")))
        key = hashlib.blake2b(b"".join([probe.tobytes(), *sources]), digest_size=16).hexdigest()
        path = cache_folder() / "questions" / f"{key}.safetensors"
        with suppress(OSError, SafetensorError):
            return load_file(path)
        weights = {name: np.ascontiguousarray(array) for name, array in self._fit()}
        with suppress(InputError), atomic_path(path) as scratch:  # without a cache it is only slower
            save_file(weights, scratch)
        return weights

    def _fit(self) -> Iterator[tuple[str, NDArray]]:
        from sklearn.linear_model import LogisticRegression  # slow to import

        logger.info("Learning the wordings of questions. This is done once.")
        few, few_intents = self._examples(lexicon().expanded(_ENCODED))
        many, many_intents = self._examples(lexicon().wordings)
        embeddings = self.encoder([_spoken(words) for words in few])
        terms, counts = np.unique([term for words in many for term in _terms(words)], return_counts=True)
        terms = terms[counts > 1]
        yield from {"wordings": embeddings, "intents": few_intents, "terms": terms}.items()
        yield "words", self.encoder(self._words)
        for name, features, targets in (
            ("embedding", embeddings, few_intents),
            ("pairs", _pairs(many, terms), many_intents),
        ):
            model = LogisticRegression(C=_INVERSE_PENALTY[name], max_iter=1000)
            model.fit(features, targets)
            yield from {name: model.coef_, f"{name}_bias": model.intercept_}.items()

    def _examples(self, wordings: Mapping[str, Sequence[Words]]) -> tuple[list[Words], NDArray]:
        """Return the wordings and their intents. Some come again with another thing for their label."""
        draw, things = random.Random(0), sorted(lexicon().subjects)
        examples = [(words, intent) for intent, own in wordings.items() for words in own]
        for words, intent in examples.copy():
            if LABEL in words and intent not in REFUSED and draw.random() < _UNKNOWN_LABEL_SHARE:
                examples.append((replaced(words, {(LABEL,): (draw.choice(things),)}), UNKNOWN_LABEL))
        return [words for words, _ in examples], np.array([self._intents.index(name) for _, name in examples])


def default_classifier() -> Classifier:
    """Return the classifier of the encoder that the environment names, or of the default one."""
    return _classifier(os.environ.get(ENCODER_VARIABLE) or DEFAULT_ENCODER)


@cache
def _classifier(name: str) -> Classifier:
    return Classifier(SentenceEncoder(name))


def _spoken(words: Words) -> str:
    return " ".join(_SPOKEN.get(word, word) for word in words)


def _terms(words: Words) -> set[int]:
    """Hash the words, the neighbours, and the pairs at any distance, which catch "when did ... start"."""
    neighbours = (f"{one} {other}" for one, other in pairwise(("^", *words, "$")))
    apart = (f"{one}+{other}" for one, other in combinations(words, 2))
    return {zlib.crc32(term.encode()) for term in (*words, *neighbours, *apart)}


def _pairs(questions: Sequence[Words], terms: NDArray) -> Any:
    """Return a row of unit length for each question, with a column for each of the terms."""
    column_of = {term: column for column, term in enumerate(terms.tolist())}
    rows = [[column_of[term] for term in sorted(_terms(words) & column_of.keys())] for words in questions]
    values = [len(row) ** -0.5 for row in rows for _ in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((values, list(chain(*rows)), starts), (len(rows), len(terms)), np.float32)
