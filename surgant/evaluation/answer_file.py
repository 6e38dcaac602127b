"""Another system's answers: a `surgant questions` file whose `answer` column has been replaced."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
from pyarrow import compute, json, parquet

from processing_surgant.questions import wording_key
from surgant import InputError
from surgant.data.case import Corpus
from surgant.evaluation.exam import Exam, Replies
from surgant.evaluation.source import Fold, Respondent
from surgant.questions import WRITTEN
from surgant.questions.export import COLUMNS

_NEEDED = pa.schema(column for column in COLUMNS if column.name != "split")
_TIME_SLACK = 0.01  # seconds, for times that were written rounded


class AnswerFile:
    """Gives the row `frame`. A question that the file does not answer counts as unparsed."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        try:
            if path.suffix.lower() == ".parquet":
                table = parquet.read_table(path, columns=_NEEDED.names).cast(_NEEDED)
            else:
                options = json.ParseOptions(explicit_schema=_NEEDED, unexpected_field_behavior="ignore")
                table = json.read_json(path, parse_options=options)
            for name in _NEEDED.names:
                if table[name].null_count >= (len(table) if name in ("question", "answer") else 1):
                    raise ValueError(f"rows lack the column `{name}`")
        except (OSError, ValueError, pa.ArrowException) as error:
            raise InputError(
                f"{path} cannot be read: {str(error).splitlines()[0]}. Give a file like that of `surgant "
                f"questions`, in UTF-8, with the columns {', '.join(_NEEDED.names)}."
            ) from error
        self._table = table

    def covered(self, corpus: Corpus) -> Collection[str]:
        return self._table["case"].unique().to_pylist()

    def respondent(self, corpus: Corpus, number: int, fold: Fold) -> Respondent:
        return self._replies

    def _replies(self, exam: Exam) -> dict[str, Replies]:
        answers = self._answers(exam)
        replies = {}
        for task, asked in exam.asked.items():
            if asked.wordings:
                keys = zip(asked.samples.tolist(), asked.wordings, strict=True)
                found = (answers.get(_key(sample, task, wording)) for sample, wording in keys)
                replies[task] = exam.parsed(task, [given.pop(0) if given else "" for given in found])
        return {"frame": replies}

    def _answers(self, exam: Exam) -> dict[tuple, list[str]]:
        """Return a case's answers by question. Only a written question can be asked twice at one moment."""
        rows = self._table.filter(compute.field("case") == exam.case.name).drop_columns("case").to_pydict()
        answers = defaultdict(list)
        for time, task, question, answer in zip(*rows.values(), strict=True):
            sample = round(time * exam.fps) if abs(time) < float("inf") else -1
            if abs(time - sample / exam.fps) <= _TIME_SLACK:
                given = answers[_key(sample, task, question or "")]
                given.append(answer or "")
                if task != WRITTEN and given[-1] != given[0]:
                    raise InputError(
                        f"{self.name} answers `{task}` of {exam.case.name} at {time:g} s twice, "
                        f"with `{given[0]}` and `{given[-1]}`. Keep one."
                    )
        return answers


def _key(sample: int, task: str, wording: str) -> tuple:
    return sample, task, wording_key(wording) if task == WRITTEN else ""
