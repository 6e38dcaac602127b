"""All the questions of a split, as a table."""

from __future__ import annotations

import uuid
from dataclasses import asdict
from typing import TYPE_CHECKING

import pyarrow as pa

from processing_surgant.questions import questions_for
from surgant.data.case import Corpus, Split
from surgant.data.readers.options import Rules
from surgant.questions.case_questions import CaseQuestions

if TYPE_CHECKING:
    import datasets

COLUMNS = pa.schema(
    {
        "case": pa.string(),
        "time": pa.float64(),
        "split": pa.string(),
        "task": pa.string(),
        "question": pa.string(),
        "answer": pa.string(),
    }
)


def question_set(corpus: Corpus, split: Split, *, fps: float, rules: Rules = "default") -> datasets.Dataset:
    """Return a row for each question of the split's cases, in order of side, case and time."""
    import datasets  # slow to import, and training has no need of it

    tables = [
        _case_table(corpus, name, side, fps, rules) for side, names in asdict(split).items() for name in names
    ]
    # Left to choose a fingerprint, `datasets` would copy the whole table to hash it.
    return datasets.Dataset(pa.concat_tables([COLUMNS.empty_table(), *tables]), fingerprint=uuid.uuid4().hex)


def _case_table(corpus: Corpus, name: str, side: str, fps: float, rules: Rules) -> pa.Table:
    questions = CaseQuestions(corpus.cases[name], corpus.procedure, fps=fps, rules=rules)
    entries = questions_for(corpus.procedure)
    columns = [(task, entries[task].wordings[0], questions.answers(task)) for task in questions.tasks]
    rows = []
    for moment, time in enumerate(questions.times.tolist()):
        made = [(task, wording, answers[moment]) for task, wording, answers in columns if answers[moment]]
        rows += [(name, time, side, *pair) for pair in (*made, *questions.written_pairs(moment))]
    return pa.table(list(zip(*rows, strict=True)), schema=COLUMNS) if rows else COLUMNS.empty_table()
