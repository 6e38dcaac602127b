"""Another system's answers: a `surgant questions` file whose `answer` column has been replaced."""

import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path

import pyarrow as pa
from pyarrow import compute, dataset

from processing_surgant.questions import wording_key
from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.data.case_names import respelt
from surgant.evaluation.source import Fold, Predictor
from surgant.questions import WRITTEN
from surgant.questions.export import COLUMNS
from surgant.questions.queries import LABEL_TASKS
from surgant.scoring.queries import QUERIES
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

logger = logging.getLogger(__name__)

_TIME_SLACK = 0.01  # seconds, for times that were written rounded
_WORDED = (WRITTEN, "history", "ends_within", *LABEL_TASKS)  # tasks with several questions at one moment


class AnswerFile:
    """Gives the row `frame`. A question that the file does not answer counts as unparsed."""

    def __init__(self, path: Path, corpus: Corpus) -> None:
        self.name = str(path)
        self._table = _with_names_of(corpus, _read(path))
        # The rows of training cases may still hold the reference answers, and must not be scored unasked.
        sides = (self._table.filter(compute.field("split") == side.name) for side in fields(Split))
        self.split: Split | None = Split(*(tuple(side["case"].unique().to_pylist()) for side in sides))

    def covered(self, corpus: Corpus) -> Collection[str]:
        return self._table["case"].unique().to_pylist()

    def predictor(self, corpus: Corpus, number: int, fold: Fold) -> Predictor:
        return self._predict

    def _predict(self, targets: Targets) -> dict[str, Predictions]:
        answers = self._answers(targets)
        predictions = {}
        for task, target in targets.tasks.items():
            if target.wordings:
                keys = zip(target.samples.tolist(), target.wordings, strict=True)
                found = (answers.get(_key(sample, task, wording)) for sample, wording in keys)
                predictions[task] = targets.parsed(task, [given.pop(0) if given else "" for given in found])
        if missing := sum(list(predicted.sentences or ()).count("") for predicted in predictions.values()):
            logger.warning(
                f"{self.name} lacks {missing:,} answers about {targets.case.name}, which count as wrong. "
                "Check that it was made with the same --labels and --fps."
            )
        return {"frame": predictions | self._queries(targets, answers)}

    def _queries(self, targets: Targets, answers: dict[tuple, list[str]]) -> Predictions:
        """A system need not take these: a task of which the file has no row at all is not scored."""
        said = (
            answers.get(_key(each.sample, each.query.task, each.query.wordings[0]), [""])
            for each in targets.queries
        )
        values = [each.query.parse(given[0]) for each, given in zip(targets.queries, said, strict=True)]
        tasks = set(self._table["task"].unique().to_pylist())
        return {
            QUERIES: TaskPredictions(values, answered=[each.query.task in tasks for each in targets.queries])
        }

    def _answers(self, targets: Targets) -> dict[tuple, list[str]]:
        """Return a case's answers by question. Only a written question can be asked twice at one moment."""
        rows = self._table.filter(compute.field("case") == targets.case.name)
        rows = rows.select(["time", "task", "question", "answer"]).to_pydict()
        answers: dict[tuple, list[str]] = defaultdict(list)
        for time, task, question, answer in zip(*rows.values(), strict=True):
            sample = round(time * targets.fps) if abs(time) < float("inf") else -1
            if abs(time - sample / targets.fps) <= _TIME_SLACK:
                given = answers[_key(sample, task, question or "")]
                given.append(answer or "")
                if task != WRITTEN and given[-1] != given[0]:
                    raise InputError(
                        f"{self.name} answers `{task}` of {targets.case.name} at {time:g} s twice, "
                        f"with `{given[0]}` and `{given[-1]}`. Keep one."
                    )
        return answers


def _read(path: Path) -> pa.Table:
    try:
        kind = "parquet" if path.suffix.lower() == ".parquet" else "json"
        table = dataset.dataset(path, COLUMNS, kind).to_table()
        for name, tolerated in {"case": 0, "time": 0, "task": 0, "answer": len(table) - 1}.items():
            if table[name].null_count > tolerated:
                raise ValueError(f"rows lack the column `{name}`" if len(table) else "it is empty")
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = (
            str(error).splitlines()[0].rpartition("Invalid: ")[2] if path.exists() else "it does not exist"
        )
        raise InputError(
            f"{path} cannot be read: {cause}. Give a file like that of `surgant questions`, in UTF-8, "
            "with the columns case, time (in seconds), task, question and answer."
        ) from error
    for name in ("split", "task"):
        tidy = compute.utf8_lower(compute.utf8_trim_whitespace(table[name]))
        table = table.set_column(COLUMNS.get_field_index(name), name, tidy)
    return table


def _with_names_of(corpus: Corpus, table: pa.Table) -> pa.Table:
    spellings = table["case"].unique()
    names = pa.array(respelt(spellings.to_pylist(), corpus.cases).values(), pa.string())
    column = names.take(compute.index_in(table["case"], spellings))
    return table.set_column(COLUMNS.get_field_index("case"), "case", column)


def _key(sample: int, task: str, wording: str) -> tuple:
    return sample, task, wording_key(wording) if task in _WORDED else ""
