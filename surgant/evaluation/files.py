"""Writes an evaluation into a folder: JSON, CSV, LaTeX and plots."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from surgant.evaluation.plots import plot_calibration, plot_confusion, plot_time_left, plot_timelines
from surgant.evaluation.results import Evaluation
from surgant.evaluation.tables import csv_text, label_csv_text, latex_text
from surgant.metrics.timelines import confusion_matrix
from surgant.scoring.anticipation import CHANCE, RANK
from surgant.scoring.scorer import Trace
from surgant.storage import new_folder, refuse_taken, writing_to

CASES_A_PLOT = 9


def claim_folder(folder: Path) -> None:
    """Make the folder, refusing one that holds anything, so that no earlier result is lost."""
    refuse_taken(folder)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)


def save_evaluation(evaluation: Evaluation, folder: str | Path) -> None:
    """Write results.json, results.csv, labels.csv, results.tex and the plots into a new or empty folder."""
    with new_folder(Path(folder)) as scratch:
        _write_files(evaluation, scratch)


def _write_files(evaluation: Evaluation, folder: Path) -> None:
    texts = {
        "results.json": json.dumps(evaluation.to_dict(), indent=1),
        "results.csv": csv_text(evaluation),
        "labels.csv": label_csv_text(evaluation),
        "results.tex": latex_text(evaluation),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", newline="")
    tracks = evaluation.procedure.exclusive_tracks
    for track in tracks:
        names = evaluation.procedure.tracks[track].names
        for system, labels in evaluation.pooled_labels(track).items():
            if _is_drawn(system):
                path = _png(folder, "confusion", track, system)
                plot_confusion(confusion_matrix(*labels, len(names)), names, path, f"{track}: {system}")
        for page, traces in _pages(evaluation.traces(track)):
            plot_timelines(traces, names, _png(folder, "timelines", track, page), track)
    for task in (f"{name}_left" for name in (*tracks, "surgery")):
        for page, traces in _pages(evaluation.traces(task)):
            plot_time_left(traces, _png(folder, task, page), task)
    if ranks := evaluation.traces(RANK):
        chances = {track: evaluation.traces(CHANCE.format(track)) for track in evaluation.procedure.tracks}
        plot_calibration(
            ranks, {track: each for track, each in chances.items() if each}, _png(folder, "calibration")
        )


def _is_drawn(system: str) -> bool:
    return system != "constant" and "swapped" not in system


def _pages(traces: Mapping[str, Trace]) -> Iterator[tuple[str, dict[str, Trace]]]:
    drawn = [
        (case, t._replace(predicted=_drawn(t.predicted), ranges=_drawn(t.ranges)))
        for case, t in traces.items()
    ]
    for page, first in enumerate(range(0, len(drawn), CASES_A_PLOT), 1):
        yield str(page), dict(drawn[first : first + CASES_A_PLOT])


def _drawn(by_system: dict) -> dict:
    return {system: each for system, each in by_system.items() if _is_drawn(system)}


def _png(folder: Path, *words: str) -> Path:
    # A track's name is the user's text, and must not become a path.
    return folder / ("-".join(re.sub(r"\W", "_", word)[:60] for word in words) + ".png")
