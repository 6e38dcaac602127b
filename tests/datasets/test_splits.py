from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.splits import (
    choose_split,
    folds,
    folds_for,
    load_folds,
    load_split,
    save_folds,
    save_split,
    select_cases,
)
from surgant.procedures import builtin


def names(*numbers):
    return tuple(f"video{number:02}" for number in numbers)


def corpus_of(numbers, filmed=(), published=None):
    cases = {name: Case(name, {}, (Path(name),) * (name in names(*filmed))) for name in names(*numbers)}
    return Corpus(builtin("cholec80"), cases, published)


TEN = corpus_of(range(1, 11))
PUBLISHED = Split(train=names(*range(1, 8)), test=names(8, 9, 10))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("1-3,7", (1, 2, 3, 7)), (" 07 , VIDEO02,2", (2, 7)), ("4 - 6", (4, 6)), ("none", ())],
)
def test_names_numbers_and_ranges(text, numbers):
    assert select_cases(corpus_of([1, 2, 3, 4, 6, 7]), text) == names(*numbers)


@pytest.mark.parametrize("text", ["11", "9-11", "3-1", "vidoe01", "", "1,,2", "1-", "1-99999999999999"])
def test_a_slip_is_an_error(text):
    with pytest.raises(InputError, match="Choose among the 10 cases"):
        select_cases(TEN, text)


def test_a_number_that_two_cases_share_is_refused():
    corpus = Corpus(TEN.procedure, {name: Case(name, {}) for name in ("B001", "C001")})
    with pytest.raises(InputError, match="B001 and C001 share a number"):
        select_cases(corpus, "1")


def test_a_case_on_two_sides_is_refused():
    with pytest.raises(InputError, match="--train-cases and --test-cases both hold video03"):
        choose_split(TEN, train="1-3", test="3-4")


def test_the_published_test_cases_are_used_where_present():
    split = choose_split(corpus_of(range(1, 10), published=PUBLISHED))
    assert split.test == names(8, 9)
    assert len(split.validation) == 1 and len(split.train) == 6
    for part in (range(1, 6), range(8, 11)):
        assert all(astuple(choose_split(corpus_of(part, published=PUBLISHED))))


def test_the_seed_decides_an_unpublished_split():
    assert choose_split(TEN, seed=1) == choose_split(TEN, seed=1)
    assert len({choose_split(TEN, seed=seed) for seed in range(5)}) > 1


def test_sides_that_are_not_given_are_filled():
    assert choose_split(TEN, validation="3", test="4-10") == Split(
        names(1, 2), names(3), names(*range(4, 11))
    )
    assert choose_split(TEN, train="1-7", validation="8").test == names(9, 10)
    split = choose_split(corpus_of(range(1, 11), published=PUBLISHED), train="1-3")
    assert (sorted(split.train + split.validation), split.test) == ([*names(1, 2, 3)], PUBLISHED.test)


@given(st.integers(1, 30), st.sets(st.integers(1, 30)), st.integers(0, 99))
def test_a_split_covers_each_case_once_and_holds_out_only_filmed_ones(count, filmed, seed):
    corpus = corpus_of(range(1, count + 1), filmed)
    split = choose_split(corpus, seed=seed)
    assert sorted(split.train + split.validation + split.test) == list(corpus.cases)
    if any(case.parts for case in corpus.cases.values()):
        assert any(corpus.cases[name].parts for name in split.train)
        assert all(corpus.cases[name].parts for name in split.validation + split.test)


@pytest.mark.parametrize(("how", "count"), [("case", 5), ("2", 2), ("3", 3)])
def test_folds_test_each_filmed_case_once(how, count):
    corpus = corpus_of(range(1, 11), filmed=range(1, 6))
    splits = folds_for(corpus, how)
    assert len(splits) == count
    assert sorted(name for split in splits for name in split.test) == [*names(1, 2, 3, 4, 5)]
    for split in splits:
        assert sorted(split.train + split.validation + split.test) == list(corpus.cases)
        assert len(split.validation) == 1 and set(names(*range(6, 11))) <= set(split.train)


@pytest.mark.parametrize("how", ["0", "1", "11", "group", "surgeon"])
def test_impossible_folds_are_refused(how):
    with pytest.raises(InputError, match="ross-validat"):
        folds_for(TEN, how)


def test_splits_and_folds_survive_saving(tmp_path):
    save_split(PUBLISHED, tmp_path / "split.json")
    save_folds(folds(TEN, 3), tmp_path / "folds.json")
    assert load_split(tmp_path / "split.json") == PUBLISHED
    assert load_folds(tmp_path / "folds.json") == folds(TEN, 3)


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1}', '{"format_version": 2}'])
def test_a_damaged_split_is_refused(tmp_path, text):
    (tmp_path / "split.json").write_text(text)
    with pytest.raises(InputError, match=r"split\.json is not a usable split"):
        load_split(tmp_path / "split.json")
