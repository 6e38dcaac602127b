"""Scores the understanding of questions, apart from any video.

Usage: python -m benchmarks.understanding PROCEDURE FILE.tsv [FILE.tsv ...] [--errors]

PROCEDURE is a built-in one's name or a procedure file. A TSV has the columns question, task and label, and
may have minutes. An empty task means that the question should be refused or asked back. `a|b` accepts either.
"""

import argparse
import csv
import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tabulate import tabulate

from processing_surgant.procedure import Procedure, label_key
from surgant.inference.understanding import Interpreter, Meaning
from surgant.procedures import builtin

OUTCOMES = ("understood", "rightly refused", "wrongly refused", "mistaken")


def outcome(row: Mapping[str, str], meaning: Meaning) -> str:
    """A question is mistaken if it gets another task, label or number, or should have been refused."""
    tasks, question = [task.strip() for task in row["task"].split("|")], meaning.question
    if question is None:
        return "rightly refused" if "" in tasks else "wrongly refused"
    label, minutes = getattr(question, "label", None), getattr(question, "minutes", None)
    is_right = (
        question.task in tasks
        and (label is None or label_key(label) == label_key(row["label"]))
        and (not minutes or not row.get("minutes") or math.isclose(minutes, float(row["minutes"])))
    )
    return "understood" if is_right else "mistaken"


def score(procedure: Procedure, path: Path, show_errors: bool = False) -> Counter[str]:
    """Count each outcome in one file."""
    interpreter, counts = Interpreter(procedure), Counter[str]()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""):
            meaning = interpreter.understand(row["question"])
            counts[found := outcome(row, meaning)] += 1
            if show_errors and found in OUTCOMES[2:]:
                said = meaning.question.wordings[0] if meaning.question else meaning.reason
                print(f"{found}: {row['question']} [{row['task']} {row['label']}] -> {said}")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("procedure")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each question that is not right")
    arguments = parser.parse_args()
    procedure = (Procedure.load if Path(arguments.procedure).is_file() else builtin)(arguments.procedure)
    rows = []
    for path in arguments.files:
        counts = score(procedure, path, arguments.errors)
        numbers = [counts[name] for name in OUTCOMES]
        shares = (100 * count / counts.total() for count in (sum(numbers[:2]), counts["mistaken"]))
        rows.append([path.name, counts.total(), *numbers, *shares])
    print(tabulate(rows, ["", "questions", *OUTCOMES, "right, %", "mistaken, %"], floatfmt=".1f"))
