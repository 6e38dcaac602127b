"""All the questions of a split, as a `datasets.Dataset` or as a file that `datasets.load_dataset` opens."""

from __future__ import annotations

import json
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq
from tabulate import tabulate
from tqdm import tqdm

from processing_surgant.questions import questions_for
from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.data.readers.options import Rules
from surgant.questions.case_questions import CaseQuestions
from surgant.questions.query_truths import query_truths, usual_length
from surgant.storage import atomic_path

if TYPE_CHECKING:
    import datasets

COLUMNS = pa.schema(
    (name, pa.float64() if name == "time" else pa.string())
    for name in ("case", "time", "split", "task", "question", "answer")
)
Row = tuple[str, float, str, str, str, str]


def question_set(corpus: Corpus, split: Split, *, fps: float, rules: Rules = "default") -> datasets.Dataset:
    """Return a row for each question of the split's cases, in order of side, case and time."""
    import datasets  # slow to import, and nothing else here needs it

    table = pa.Table.from_batches(map(_batch, _rows_by_case(corpus, split, fps, rules)), COLUMNS)
    # Left to choose a fingerprint, `datasets` would copy the whole table to hash it.
    return datasets.Dataset(table, fingerprint=uuid.uuid4().hex)


def write_questions(
    corpus: Corpus, split: Split, path: Path, *, fps: float, rules: Rules = "default"
) -> Counter[tuple[str, str]]:
    """Write the rows of `question_set` one case at a time, and return their number by side and task."""
    counts: Counter[tuple[str, str]] = Counter()

    def counted() -> Iterator[list[Row]]:
        for rows in _rows_by_case(corpus, split, fps, rules):
            counts.update(row[2:4] for row in rows)
            yield rows

    with atomic_path(path) as scratch:
        _WRITERS[path.suffix.lower()](counted(), scratch)
        if not counts:
            raise InputError(
                "These cases give no questions. They need a track with one label at a time, such as phase, "
                "and under --labels paper eight labelled samples in a row. Check the labels and --fps."
            )
    return counts


def counts_table(counts: Counter[tuple[str, str]]) -> str:
    """Lay out the numbers that `write_questions` returns, with totals."""
    sides, tasks = (list(dict.fromkeys(names)) for names in zip(*counts, strict=True))
    numbers = [[counts[side, task] for side in sides] for task in tasks]
    numbers.append([sum(column) for column in zip(*numbers, strict=True)])
    rows = [[task, *row, sum(row)] for task, row in zip([*tasks, "total"], numbers, strict=True)]
    return tabulate(rows, ["task", *sides, "total"], intfmt=",")


def _rows_by_case(corpus: Corpus, split: Split, fps: float, rules: Rules) -> Iterator[list[Row]]:
    wordings = {task: question.wordings[0] for task, question in questions_for(corpus.procedure).items()}
    side_of = {name: side for side, names in asdict(split).items() for name in names}
    usual = usual_length(corpus.procedure, (corpus.cases[name] for name in split.train))
    for name, side in tqdm(side_of.items(), "Making questions", unit="case", disable=None, leave=False):
        questions = CaseQuestions(corpus.cases[name], corpus.procedure, fps=fps, rules=rules)
        answers = {task: questions.answers(task) for task in questions.tasks}
        rows: list[Row] = []
        for moment, time in enumerate(questions.times.tolist()):
            for task, column in answers.items():
                if (answer := column[moment]) is not None:
                    rows.append((name, time, side, task, wordings[task], answer))
            rows += [(name, time, side, *pair) for pair in questions.written_pairs(moment)]
        if rules == "default":
            truths = query_truths(corpus.cases[name], corpus.procedure, fps, usual)
            rows += [
                (name, time, side, query.task, query.wordings[0], query.answer(value))
                for _, time, query, value in truths
            ]
            rows.sort(key=lambda row: row[1])
        if rows:
            yield rows


def _batch(rows: list[Row]) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*rows, strict=True)), schema=COLUMNS)


def _write_parquet(cases: Iterable[list[Row]], path: Path) -> None:
    with pq.ParquetWriter(path, COLUMNS) as writer:
        for rows in cases:
            writer.write_batch(_batch(rows))


def _write_json_lines(cases: Iterable[list[Row]], path: Path) -> None:
    line = "{" + ", ".join(f'"{name}": %s' for name in COLUMNS.names) + "}\n"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for rows in cases:
            encode = cache(json.dumps)  # nearly every cell repeats an earlier one
            file.writelines(line % tuple(map(encode, row)) for row in rows)


_WRITERS = {".jsonl": _write_json_lines, ".parquet": _write_parquet}
SUFFIXES = tuple(_WRITERS)
