"""Which cases are scored, and which the baselines and a workflow model may learn from."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.data.leaks import refuse_leaks
from surgant.data.problems import some_of
from surgant.data.splits import NO_CASES, choose_split, folds_for, refuse_shared_cases, select_cases, without
from surgant.evaluation.source import Fold, PredictionSource

if TYPE_CHECKING:
    from surgant.evaluation.model import Model

logger = logging.getLogger(__name__)

FALLBACK_FOLDS = 10


@dataclass(frozen=True)
class CaseChoice:
    """The flags that choose the cases."""

    train: str | None = None
    validation: str | None = None
    test: str | None = None
    cross_validate: str | None = None
    seed: int = 0

    @property
    def sides(self) -> dict[str, str]:
        """The sides of the split that were given."""
        texts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {side: text for side, text in texts.items() if text is not None}


def plan_folds(
    corpus: Corpus, choice: CaseChoice, models: Sequence["Model"], sources: Sequence[PredictionSource]
) -> list[Fold]:
    """Return the folds, of which a plain split has one. `sources` holds the models too."""
    covered = _covered(corpus, sources)
    if saved := next((model.folds for model in models if model.folds), None):
        folds = _saved_folds(corpus, choice, saved)
    elif choice.cross_validate is not None:
        if models:
            raise InputError(
                f"{models[0].name} is one model, which cannot be cross-validated. "
                "Train with --cross-validate, and evaluate that run's folder without the flag."
            )
        folds = _new_folds(corpus, choice, covered if sources else None)
    elif sources:
        saved_split = next((source.split for source in sources if source.split), None)
        folds = _split_for_sources(corpus, choice, covered, saved_split, is_model=bool(models))
    else:
        split = choose_split(corpus, choice.train, choice.validation or NO_CASES, choice.test, choice.seed)
        folds = [Fold(split.test, split.train, split.validation)]
        if not split.train:
            raise InputError("No case is left to fit the baselines on. Give more in --data or --train-cases.")
    _refuse_unscorable(corpus, folds, sources)
    test, fit, calibration = folds[0]  # where there are several, each holds every case
    refuse_leaks(corpus, Split(without(fit, calibration), calibration, test), whole=False)
    return folds


def _covered(corpus: Corpus, sources: Sequence[PredictionSource]) -> tuple[str, ...]:
    covered = tuple(corpus.cases)
    for source in sources:
        names = source.covered(corpus)
        if not (covered := _among(covered, names)):
            has = f"predictions for {some_of(names)}" if names else "no video to watch"
            raise InputError(
                f"{source.name} has {has}, and the cases to score are {some_of(corpus.cases)}. "
                "A model needs the cases' videos, and predictions need their names: check --data."
            )
        if unknown := without(names, corpus.cases):
            logger.warning(
                f"{source.name}: --data has no labels for {some_of(unknown)}, so they are not scored."
            )
    return covered


def _saved_folds(corpus: Corpus, choice: CaseChoice, saved: Sequence[Split]) -> list[Fold]:
    if choice.sides or choice.cross_validate:
        raise InputError(
            "A cross-validation run is scored on its own folds. Leave out the flags that choose cases."
        )
    if absent := without((name for split in saved for name in split.test), corpus.cases):
        raise InputError(f"The run's folds test {some_of(absent)}, which --data lacks. Give the run's data.")
    return [_fold(split, corpus.cases) for split in saved]


def _new_folds(corpus: Corpus, choice: CaseChoice, predicted: Sequence[str] | None) -> list[Fold]:
    if choice.sides:
        raise InputError("--cross-validate chooses the cases itself. Leave out the flags that name cases.")
    tested = corpus if predicted is None else _labels_of(corpus, predicted)
    others = without(corpus.cases, tested.cases)
    splits = folds_for(tested, str(choice.cross_validate), seed=choice.seed)
    return [_fold(replace(split, train=split.train + others), corpus.cases) for split in splits]


def _split_for_sources(
    corpus: Corpus, choice: CaseChoice, covered: Sequence[str], saved: Split | None, *, is_model: bool
) -> list[Fold]:
    given = {side: select_cases(corpus, text) for side, text in choice.sides.items()}
    refuse_shared_cases(Split(**given))
    free = without(covered, *given.values())
    if saved and not _among(covered, saved.test):
        saved = None  # these are not the run's cases
    # Predictions for only some cases say which are the test cases.
    usual = saved or (corpus.published_split if is_model or len(covered) == len(corpus.cases) else None)
    test = given.get("test", (usual and _among(free, usual.test)) or free)
    if "test" not in given and (left_out := without(free, test)) and not is_model:
        logger.info(f"Only the test cases are scored, not the predictions for {some_of(left_out)}.")
    if saved and "test" not in given and (absent := without(saved.test, test)):
        logger.warning(f"The saved test cases {some_of(absent)} are not among the cases that can be scored.")
    # Only the user knows on which cases their recogniser did not train, so none is drawn to calibrate on.
    validation = given.get("validation", ())
    trained = _among(corpus.cases, saved.train + saved.validation) if saved else ()
    fit = given.get("train", without(trained or corpus.cases, test, validation))
    if fit or len(test) < 2:
        return [Fold(test, fit, validation)]
    count = min(len(test), FALLBACK_FOLDS)
    logger.info(f"No case is left to learn from, so what needs fitting is cross-validated in {count} folds.")
    return [Fold(test[n::count], without(test, test[n::count]), validation) for n in range(count)]


def _refuse_unscorable(corpus: Corpus, folds: Sequence[Fold], sources: Sequence[PredictionSource]) -> None:
    tested = [name for fold in folds for name in fold.test]
    if not tested:
        raise InputError("No case is left to score. Give more in --data, or name some with --test-cases.")
    for source in sources:
        if missing := without(tested, source.covered(corpus)):
            raise InputError(
                f"{source.name} cannot be scored on {some_of(missing)}, for want of their videos or "
                "predictions. Add them, or choose other cases with --test-cases."
            )


def _fold(split: Split, present: Collection[str]) -> Fold:
    """Validation cases that a run drew from its training cases are training cases to the baselines."""
    return Fold(
        split.test, _among(split.train + split.validation, present), _among(split.validation, present)
    )


def _labels_of(corpus: Corpus, names: Iterable[str]) -> Corpus:
    """Return these cases without video, since predictions, unlike a model, can be scored on any."""
    return replace(corpus, cases={name: replace(corpus.cases[name], parts=()) for name in names})


def _among(names: Iterable[str], allowed: Collection[str]) -> tuple[str, ...]:
    return tuple(filter(set(allowed).__contains__, names))
