"""A question set as a file that `datasets.load_dataset` opens, and its counts."""

from pathlib import Path

import datasets
from tabulate import tabulate

from surgant.storage import atomic_path

SUFFIXES = (".jsonl", ".parquet")


def write_questions(questions: datasets.Dataset, path: Path) -> None:
    """Write JSON Lines or Parquet, as the name says."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            questions.to_parquet(file)
        else:
            questions.to_json(file, force_ascii=False, batch_size=20_000)


def counts_table(questions: datasets.Dataset) -> str:
    """Return the number of pairs by task and split, with totals."""
    groups = questions.data.table.group_by(["task", "split"], use_threads=False).aggregate(
        [([], "count_all")]
    )
    counts = groups.to_pandas().pivot_table(
        "count_all", "task", "split", "sum", fill_value=0, margins=True, margins_name="all", sort=False
    )
    return tabulate(counts.astype(object), headers="keys", intfmt=",")
