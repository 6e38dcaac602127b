"""`surgant evaluate`, as a function."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from surgant import InputError
from surgant.data.case import Corpus
from surgant.data.case_videos import visible_entries
from surgant.data.checks import checked
from surgant.data.problems import some_of
from surgant.data.read import read_with_predictions
from surgant.data.readers.options import Rules
from surgant.evaluation import processes
from surgant.evaluation.answer_file import AnswerFile
from surgant.evaluation.baselines import Baselines, true_answers, true_query_answers
from surgant.evaluation.plan import CaseChoice, plan_folds
from surgant.evaluation.predicted_timelines import PredictedTimelines
from surgant.evaluation.results import Evaluation
from surgant.evaluation.source import Fold, PredictionSource, numbered
from surgant.metrics import wordnet
from surgant.questions import CaseQuestions
from surgant.questions.export import SUFFIXES
from surgant.questions.query_truths import query_truths, usual_length
from surgant.scoring.anticipation import AnticipationBaselines, binned_waits
from surgant.scoring.scorer import CaseResult, score_case
from surgant.scoring.targets import Targets

logger = logging.getLogger(__name__)

DEFAULT_MOMENTS = 300

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def evaluate(
    model: Any = (),
    *,
    data: Paths,
    predictions: Paths = (),
    labels: Rules = "default",
    train_cases: str | None = None,
    validation_cases: str | None = None,
    test_cases: str | None = None,
    cross_validate: str | None = None,
    moments: int | None = DEFAULT_MOMENTS,
    control: bool = True,
    fps: float | None = None,
    label_fps: float | None = None,
    frames_fps: float | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score the baselines, and any models and predictions, on the same cases. See docs/evaluation.md.

    The arguments are the command's flags. A model is a folder, a Hub name or a loaded `Checkpoint`.
    `moments` is about how many moments a language model is asked at: None is all, and 0 skips it.
    `control=False`, which has no flag, skips the `_swapped` rows and so about half of a model's work.

        evaluate("runs/cholec80", data="data/cholec80").rows["online"]["surgery_left_mae"]
    """
    if wordnet.find_wordnet() is None:
        logger.warning(wordnet.MISSING)
    models, procedure = [], None
    if _listed(model):
        from surgant.evaluation.model import Model  # imports torch

        models = [Model(each, generates=moments != 0, control=control) for each in _listed(model)]
        first = models[0].checkpoint(0)
        procedure, fps = first.procedure, fps or first.sampling.fps
        if (learnt := first.record.settings.get("labels", labels)) != labels:
            logger.warning(f"The model learnt the {learnt} labels, and is scored on others. See --labels.")
        del first  # so that only one fold's weights are in memory at a time
    fps = fps or 1.0
    paths = [Path(path) for path in _listed(predictions)]
    timelines = [path for path in paths if not _answer_file(path)]
    corpus, predicted = read_with_predictions(
        data, timelines, rules=labels, procedure=procedure, label_fps=label_fps, frames_fps=frames_fps
    )
    corpus = checked(corpus)
    sources: list[PredictionSource] = [*models]
    sources += [_predictions(path, corpus, predicted, fps) for path in paths]
    choice = CaseChoice(train_cases, validation_cases, test_cases, cross_validate, seed)
    folds = plan_folds(corpus, choice, models, sources)
    tested = [name for fold in folds for name in fold.test]
    share = _share(moments, corpus, tested, fps, labels) if models and moments else 1

    def targets_of(name: str, usual: float | None = None) -> Targets:
        return Targets(
            corpus.cases[name], corpus.procedure, fps=fps, rules=labels, share=share, usual_length=usual
        )

    results = dict(processes.gathered(list(_results(corpus, folds, sources, targets_of, fps))))
    in_order = {name: results[name] for name in corpus.cases if name in results}
    names = [source.name for source in sources]
    evaluation = Evaluation(corpus.procedure, in_order, folds, names, labels=labels, fps=fps)
    if not evaluation.rows:
        raise InputError(f"Nothing that is predicted is labelled in {some_of(tested)}. Check --data.")
    return evaluation


def _answer_file(path: Path) -> Path | None:
    files = visible_entries(path) if path.is_dir() else [path]
    return files[0] if len(files) == 1 and files[0].suffix.lower() in SUFFIXES else None


def _predictions(path: Path, corpus: Corpus, predicted: dict[Path, Corpus], fps: float) -> PredictionSource:
    if answers := _answer_file(path):
        return AnswerFile(answers, corpus)
    return PredictedTimelines(path, predicted[path], fps=fps)


def _share(moments: int, corpus: Corpus, tested: Sequence[str], fps: float, rules: Rules) -> float:
    """Return `moments` as a share of all the test cases' moments, at most 1."""
    cases = (CaseQuestions(corpus.cases[name], corpus.procedure, fps=fps, rules=rules) for name in tested)
    return moments / max(moments, sum(len(case.samples) for case in cases))


def _results(
    corpus: Corpus,
    folds: Sequence[Fold],
    sources: Sequence[PredictionSource],
    targets_of: Callable[..., Targets],
    fps: float,
) -> Iterator[tuple[str, CaseResult]]:
    """Score this process's cases."""
    answers_of = cache(lambda name: true_answers(targets_of(name)))
    waits_of = cache(lambda name: binned_waits(targets_of(name)))
    jobs = processes.my_share([(number, name) for number, fold in enumerate(folds) for name in fold.test])
    with tqdm(desc="Scoring", total=len(jobs), unit="case", leave=False, disable=None, delay=1) as progress:
        for number, fold_jobs in groupby(jobs, lambda job: job[0]):
            fold = folds[number]
            predictors = [source.predictor(corpus, number, fold) for source in sources]
            fitted = [corpus.cases[name] for name in sorted(fold.fit)]  # their order breaks ties
            usual = usual_length(corpus.procedure, fitted)
            queries = (query_truths(case, corpus.procedure, fps, usual) for case in fitted)
            baselines = Baselines([*map(answers_of, fold.fit), *map(true_query_answers, queries)])
            anticipating = AnticipationBaselines(map(waits_of, fold.fit))
            for _, name in fold_jobs:
                targets = targets_of(name, usual)
                if not targets.tasks:
                    raise InputError(f"The case {name} has nothing to score. Check its labels, and --fps.")
                predictions = baselines.predict(targets) if fold.fit else {}
                for system, estimates in anticipating.predict(targets).items() if fold.fit else ():
                    predictions[system] |= estimates
                for position, predictor in enumerate(predictors):
                    predictions |= numbered(predictor(targets), position)
                yield name, score_case(targets, predictions)
                progress.update()


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
