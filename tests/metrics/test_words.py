import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

from surgant.metrics import words
from surgant.metrics.tally import Tally
from surgant.metrics.wordnet import find_wordnet

tokens = st.sampled_from(
    ["The", "step", "steps", "is", "left", "2", "2.05", "05", "12.0", "1,2", "G1", "G12"]
)
sentences = st.lists(tokens, max_size=7).map(" ".join)


def scores(references, predictions):
    return {name: tally.score for name, tally in words.word_tallies(references, predictions).items()}


@settings(max_examples=40)
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_word_scores_equal_their_libraries(pairs):
    pairs = [*pairs, pairs[0]]
    references, predictions = zip(*pairs, strict=True)
    ours = scores(references, predictions)
    for n in words.ORDERS:
        bleu = BLEU(max_ngram_order=n, smooth_method="none").corpus_score(predictions, [references])
        assert ours[f"bleu_{n}"] == pytest.approx(bleu.score)
        assert ours[f"precision_{n}gram"] == pytest.approx(bleu.precisions[-1])
    rouge = [RougeScorer(["rougeL"]).score(*pair)["rougeL"].fmeasure for pair in pairs]
    assert ours["rouge_l"] == pytest.approx(100 * np.mean(rouge))


@pytest.mark.wordnet
def test_meteor_equals_nltk_and_knows_synonyms():
    assert find_wordnet() is not None, "install WordNet: see docs/evaluation.md"
    reference, prediction = "remove the small tumor", "remove the small tumour"
    expected = single_meteor_score(reference.split(), prediction.split(), wordnet=find_wordnet())
    assert scores([reference], [prediction])["meteor"] == pytest.approx(100 * expected)
    assert expected == pytest.approx(1 - 0.5 / 4**3)  # all four words match, in one chunk


def test_meteor_is_left_out_without_wordnet(monkeypatch):
    monkeypatch.setattr(words, "find_wordnet", lambda: None)
    assert "meteor" not in scores(["a"], ["a"])


def test_exact_match_ignores_case_spacing_and_the_full_stop():
    assert scores(["It is idle", "It is idle"], ["it  is idle.", "It is cutting"])["exact_match"] == 50


def test_pooled_tallies_equal_one_corpus():
    references = ["the next step is a b", "about 3 minutes left now"]
    predictions = ["the next step is a", "about 4 minutes left now or so"]
    apart = [words.word_tallies([r], [p]) for r, p in zip(references, predictions, strict=True)]
    pooled = {name: Tally.pool([case[name] for case in apart]).score for name in apart[0]}
    assert pooled == pytest.approx(scores(references, predictions))
