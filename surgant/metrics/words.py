"""Scores of an answer's wording, in percent: BLEU, n-gram precisions, ROUGE-L, METEOR and exact match."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from types import SimpleNamespace

import numpy as np
from nltk.stem import PorterStemmer
from nltk.translate.meteor_score import single_meteor_score
from numpy.typing import NDArray
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer
from sacrebleu import BLEU

from surgant.metrics.tally import Tally
from surgant.metrics.wordnet import find_wordnet

ORDERS = (1, 2, 3, 4)

_remembered = lru_cache(maxsize=2**16)
_bleu = BLEU(effective_order=True)
# Left to choose a tokenizer, rouge-score logs the choice, and configures the root logger to do so.
_rouge = RougeScorer(["rougeL"], tokenizer=DefaultTokenizer())
_stemmer = SimpleNamespace(stem=_remembered(PorterStemmer().stem))


def word_tallies(references: Sequence[str], predictions: Sequence[str]) -> dict[str, Tally]:
    """Tally `bleu_N`, `precision_Ngram`, `rouge_l`, `exact_match` and, where WordNet is, `meteor`.

    BLEU and the precisions are those of the whole corpus, unsmoothed. The others are means over answers.
    """
    pairs = Counter(zip(references, predictions, strict=True))
    repeats = np.array(list(pairs.values()))

    def mean(shares: Sequence[float] | NDArray) -> Tally:
        return Tally(np.array([100.0 * (repeats @ shares), repeats.sum()]))

    overlaps = np.array([_overlaps(*_renumbered(*pair)) for pair in pairs])
    ngrams = repeats @ overlaps[:, :-1]
    tallies = {f"bleu_{n}": Tally(ngrams, partial(_corpus_bleu, order=n)) for n in ORDERS}
    tallies |= {f"precision_{n}gram": Tally(ngrams, partial(_precision, order=n)) for n in ORDERS}
    tallies["rouge_l"] = mean(overlaps[:, -1])
    if find_wordnet() is not None:
        tallies["meteor"] = mean([_meteor(*pair) for pair in pairs])
    tallies["exact_match"] = mean([_plain(reference) == _plain(said) for reference, said in pairs])
    return tallies


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _renumbered(*texts: str) -> list[str]:
    """Count off the numbers as they appear. BLEU and ROUGE see only which are equal, so few pairs remain."""
    seen: dict[str, str] = {}
    return [re.sub("[0-9]+", lambda digits: seen.setdefault(digits[0], str(len(seen))), t) for t in texts]


@_remembered
def _overlaps(reference: str, prediction: str) -> tuple[float, ...]:
    bleu = _bleu.sentence_score(prediction, [reference])
    rouge = _rouge.score(reference, prediction)["rougeL"].fmeasure
    return (*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len, rouge)


def _corpus_bleu(ngrams: NDArray, order: int) -> float:
    *counts, length, reference_length = ngrams.astype(int).tolist()
    return BLEU.compute_bleu(
        counts[:order], counts[4:], length, reference_length, max_ngram_order=order
    ).score


def _precision(ngrams: NDArray, order: int) -> float:
    return 100 * float(ngrams[order - 1] / max(ngrams[order + 3], 1))


def _meteor(reference: str, prediction: str) -> float:
    tokens = (_bleu.tokenizer(text).split() for text in (reference, prediction))
    return single_meteor_score(*tokens, stemmer=_stemmer, wordnet=find_wordnet())
