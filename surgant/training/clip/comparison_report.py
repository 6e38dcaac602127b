"""The paper's Tables 3 to 6 and Figures 3 to 5, over one run or all of its folds."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from natsort import natsorted
from numpy.typing import ArrayLike
from tabulate import tabulate

from surgant.evaluation.plots import figure_file, plot_confusion, plot_timelines
from surgant.metrics.timelines import best_labels, confusion_matrix
from surgant.report.colours import label_colours
from surgant.scoring.scorer import Trace, track_scores
from surgant.storage import writing_to
from surgant.training.clip.comparison import COMPARISON_FOLDER, FORMAT_VERSION, SCORES_FILE, STAGED

TABLES_FILE = "tables.txt"
PLOTTED_CASES = 12
TOP_K = (1, 3, 5)
Test = Mapping[str, Any]  # one track of one test case, as `record_comparison` saves it
Table = dict[str, dict[str, float | None]]  # by row, then by system


def report_comparison(run: Path) -> None:
    """Write the run's comparison folder, from the folds that have been scored so far."""
    grouped: dict[str, dict[str, Test]] = defaultdict(dict)
    for part in (run, *natsorted(run.glob("fold-*"))):
        if (path := part / COMPARISON_FOLDER / SCORES_FILE).exists():
            for test in torch.load(path)["tests"]:  # folds repeat the earlier stages' tests
                grouped[f"stage {test['stage']}: {test['track']}"][test["case"]] = test
    folder, tables = run / COMPARISON_FOLDER, {}
    for number, (title, tests) in enumerate(grouped.items(), 1):
        tables[title] = comparison_table(list(tests.values()))
        _plot(list(tests.values()), tables[title], folder, number, title)
    text = "\n\n".join(f"{title} (%)\n\n{_as_text(table)}" for title, table in tables.items())
    with writing_to(folder):
        folder.mkdir(exist_ok=True)
        (folder / TABLES_FILE).write_text(f"{text}\n", "utf-8")
        (folder / "tables.json").write_text(
            json.dumps({"format_version": FORMAT_VERSION, "tables": tables}, indent=2)
        )


def comparison_table(tests: Sequence[Test]) -> Table:
    """Score every system. Rows without `case` in their name pool all frames, as the paper does."""
    truth, names = np.concatenate([test["truth"] for test in tests]), tests[0]["labels"]
    table: Table = defaultdict(dict)
    for system in tests[0]["scores"]:
        scores = np.concatenate([test["scores"][system] for test in tests])
        by_case = {test["case"]: _score(test["truth"], test["scores"][system])["accuracy"] for test in tests}
        pooled = _score(truth, scores)
        by_label = {
            names[label]: _score(truth[truth == label], scores[truth == label]) for label in set(truth)
        }
        column: dict[str, float | None] = {"top-1, mean over cases": float(np.mean(list(by_case.values())))}
        column |= {f"top-{k}": pooled[f"top{k}"] for k in TOP_K}
        column |= {name: pooled[f"weighted_{name}"] for name in ("precision", "recall", "f1")}
        column |= {f"case {name}": accuracy for name, accuracy in by_case.items()}
        column |= {
            f"top-{k} of {name}": by_label.get(name, {}).get(f"top{k}") for k in (1, 5) for name in names
        }
        for row, value in column.items():
            table[row][system] = value
    return dict(table)


def _score(truth: ArrayLike, scores: ArrayLike) -> dict[str, float]:
    return track_scores(np.asarray(truth), best_labels(scores), np.asarray(scores), TOP_K)


def _as_text(table: Table) -> str:
    rows = [{"": name, **row} for name, row in table.items()]
    return tabulate(rows, headers="keys", tablefmt="github", floatfmt=".1f", missingval="-")


def _plot(tests: Sequence[Test], table: Table, folder: Path, number: int, title: str) -> None:
    names = tests[0]["labels"]
    traces = {
        test["case"]: Trace(
            test["times"].numpy(),
            test["truth"].numpy(),
            {system: best_labels(scores) for system, scores in test["scores"].items()},
            {},
        )
        for test in tests
    }
    counts = sum(
        confusion_matrix(trace.truth, trace.predicted[STAGED], len(names)) for trace in traces.values()
    )
    _plot_classes(
        {name: table[f"top-1 of {name}"] for name in names}, folder / f"{number}-classes.png", title
    )
    plot_confusion(np.asarray(counts), names, folder / f"{number}-confusion.png", title)
    plot_timelines(
        dict(list(traces.items())[:PLOTTED_CASES]), names, folder / f"{number}-timelines.png", title
    )


def _plot_classes(accuracy: Table, path: Path, title: str) -> None:
    colours = label_colours(next(iter(accuracy.values())))
    with figure_file(path, 4 + 0.1 * len(accuracy) * (len(colours) + 1), 5, title) as figure:
        axes, slots = figure.subplots(), np.arange(len(accuracy)) * (len(colours) + 1)
        for offset, (system, colour) in enumerate(colours.items()):
            axes.bar(
                slots + offset, [row[system] or 0 for row in accuracy.values()], 1, color=colour, label=system
            )
        axes.set_xticks(slots + (len(colours) - 1) / 2, list(accuracy), rotation=45, ha="right")
        axes.set(ylabel="frames right (%)", ylim=(0, 100))
        figure.legend(loc="outside right upper", frameon=False)
