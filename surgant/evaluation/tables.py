"""An evaluation as terminal tables, CSV and LaTeX."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from tabulate import tabulate

from surgant import InputError
from surgant.data.problems import some_of
from surgant.data.text import spreadsheet_safe
from surgant.evaluation.intervals import FEWEST_CASES, Interval
from surgant.evaluation.label_scores import Spread
from surgant.evaluation.results import Evaluation
from surgant.evaluation.scoreboard import Scoreboard
from surgant.metrics.answers import MAX_UNPARSED_PERCENT
from surgant.metrics.timelines import RELAXED_SECONDS

_BASELINES = ("constant", "clock")
_ACCURACIES = ("accuracy", "accuracy_relaxed")
_POOLED = "_map_pooled"  # the ending of the metrics that have no figure by case


def terminal_text(evaluation: Evaluation) -> str:
    """Return the scores, the paired differences that matter, and the scores by label."""
    parts = [_heading(evaluation), _scores(evaluation, evaluation.whole)]
    if evaluation.selected:
        parts += [
            f"The language model was asked at {evaluation.selected:,} evenly spaced moments "
            "(--moments all asks at every one). All systems at those moments:",
            _scores(evaluation, evaluation.selection),
        ]
    if pairs := list(_main_pairs(evaluation)):
        parts += [
            "Paired differences"
            + (". A * marks an interval that excludes 0:" if _has_intervals(evaluation) else ":"),
            _differences(evaluation, pairs),
        ]
    for track, systems in evaluation.by_label.items():
        # The baselines and controls would double the table's length, and are in the files.
        shown = [name for name in systems if name not in _BASELINES and "_swapped" not in name]
        parts += [_label_note(evaluation, track), _label_table(evaluation, track, shown or list(systems))]
    return "\n\n".join(parts)


def by_case_text(evaluation: Evaluation, metric: str | None = None) -> str:
    """Return one metric, by default the first that most systems have, for each case and system."""
    had = Counter(name for row in evaluation.rows.values() for name in row if not name.endswith(_POOLED))
    metric = metric or max(evaluation.headline_metrics, key=had.__getitem__)
    _refuse_unknown(metric, "metric", had)
    systems = [system for system, row in evaluation.rows.items() if metric in row]
    rows = [[case, *(_number(row[s].get(metric)) for s in systems)] for case, row in evaluation.cases.items()]
    sampled = (
        " (a language model at its own moments only)" if set(systems) - evaluation.whole.rows.keys() else ""
    )
    return f"{metric} by case{sampled}:\n\n{_table(rows, ['case', *systems])}"


def comparison_text(evaluation: Evaluation, system: str, other: str) -> str:
    """Return one system less another, for each case and over all."""
    for name in (system, other):
        _refuse_unknown(name, "system", evaluation.rows)
    cases = evaluation.board(system, other).cases
    rows = [
        [metric, case, *(_number(cases[case][name][metric]) for name in (system, other)), f"{value:+.2f}"]
        for metric, difference in evaluation.differences(system, other).items()
        for case, value in difference.cases.items()
    ]
    by_case = _table(rows, ["metric", "case", system, other, "difference"])
    return f"{by_case}\n\n{_differences(evaluation, [(system, other)])}"


def csv_text(evaluation: Evaluation) -> str:
    """Return every figure, one a row. The case is empty for a score over all cases."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["system", "case", "metric", "value", "low", "high"])
    for case, systems in {"": evaluation.rows, **evaluation.cases}.items():
        for system, row in systems.items():
            for metric, value in row.items():
                interval = evaluation.intervals[system].get(metric) if not case else None
                writer.writerow(
                    [*map(spreadsheet_safe, (system, case, metric)), value, *(interval or ("", ""))]
                )
    return text.getvalue()


def label_csv_text(evaluation: Evaluation) -> str:
    """Return each label's figures, one a row. The label is empty for the mean over labels."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["system", "track", "label", "metric", "mean", "sd", "cases", "pooled"])
    for track, systems in evaluation.by_label.items():
        for system, metrics in systems.items():
            pooled = _pooled_column(evaluation, track, system)
            for metric, summary in metrics.items():
                for label, spread in {"": summary.overall, **summary.labels}.items():
                    names = map(spreadsheet_safe, (system, track, label, metric))
                    writer.writerow([*names, *spread, pooled.get(label)])
    return text.getvalue()


def latex_text(evaluation: Evaluation) -> str:
    """Return the tables of scores, by case and by label, for the booktabs package."""
    metrics = [metric for metric in evaluation.headline_metrics if not metric.endswith(_POOLED)]
    intervals = ", with 95% intervals" if _has_intervals(evaluation) else ""
    tables = [f"% Every moment{intervals}.", _scores(evaluation, evaluation.whole, "latex_booktabs")]
    if evaluation.selected:
        note = f"% The {evaluation.selected} moments at which the language model was asked."
        tables += [note, _scores(evaluation, evaluation.selection, "latex_booktabs")]
    rows = [
        [system, case, *(_number(systems[system].get(metric)) for metric in metrics)]
        for system in evaluation.rows
        for case, systems in evaluation.cases.items()
    ]
    tables += ["% By case.", _table(rows, ["system", "case", *metrics], "latex_booktabs")]
    for track, systems in evaluation.by_label.items():
        tables += [
            f"% {_label_note(evaluation, track)}",
            _label_table(evaluation, track, systems, "latex_booktabs"),
        ]
    return "\n".join([*tables, ""])


def _has_intervals(evaluation: Evaluation) -> bool:
    return len(evaluation.cases) >= FEWEST_CASES


def _heading(evaluation: Evaluation) -> str:
    cases, folds = evaluation.cases, evaluation.folds
    lines = [f"Cases scored ({len(cases)}): {some_of(cases)}."]
    lines += [f"System names ending in _{n} are {s}'s." for n, s in enumerate(evaluation.sources[1:], 2)]
    if "online" in evaluation.rows:
        lines.append(
            "frame is each picture alone, or the predictions as given. online and offline add SurgAnt's "
            "models of time; only offline looks ahead."
        )
    if len(folds) > 1:
        lines.append(f"Each of {len(folds)} folds has its own baselines, fitted on the other cases.")
    elif folds[0].fit:
        lines.append(f"constant and clock see no video, and are fitted on {len(folds[0].fit)} other cases.")
    else:
        lines.append("constant and clock need other cases to be fitted on. Add their labels to --data.")
    averaged = "pooled over questions" if evaluation.labels == "paper" else "means over cases"
    intervals = ", with 95% intervals from resampling cases" if _has_intervals(evaluation) else ""
    lines.append(f"Figures are percent, or minutes for an MAE: {averaged}{intervals}.")
    if any("_until_" in metric for metric in evaluation.headline_metrics):
        lines.append("A time until a label is pooled over all cases for each label, as the field does.")
    if not intervals and len(cases) > 1:
        lines.append(f"95% intervals are withheld below {FEWEST_CASES} cases. Read the figures by case.")
    if any(system.endswith("_swapped") for system in evaluation.rows):
        lines.append("A _swapped system is the control: it was shown another case's video.")
    if any(row.get("unparsed") for row in evaluation.rows.values()):
        lines.append(
            'unparsed is the share of answers that are missing, "cannot tell" or outside the template. '
            f"They count as wrong; past {MAX_UNPARSED_PERCENT}% of a task, its MAE is withheld."
        )
    return "\n".join(lines)


def _scores(evaluation: Evaluation, board: Scoreboard, style: str = "simple") -> str:
    systems = [system for system in evaluation.rows if system in board.rows]

    def cell(system: str, metric: str) -> str:
        if (system, metric) in board.withheld:
            return "withheld"
        return _number(board.rows[system].get(metric)) + _range(board.intervals[system].get(metric))

    metrics = list(evaluation.headline_metrics)
    if any(row.get("unparsed") for row in board.rows.values()):
        metrics.append("unparsed")
    rows = [[metric, *(cell(system, metric) for system in systems)] for metric in metrics]
    return _table([row for row in rows if any(row[1:])], ["", *systems], style)


def _label_note(evaluation: Evaluation, track: str) -> str:
    """Explain a table by label. It names no track, so that it is safe in a LaTeX comment."""
    note = "By label: mean (SD) over the cases that have it."
    if not evaluation.procedure.tracks[track].exclusive:
        return f"{note} ap_pooled is over all cases' frames together."
    return f"{note} Relaxed scores forgive {RELAXED_SECONDS} s at a boundary; the others are strict."


def _label_table(evaluation: Evaluation, track: str, systems: Iterable[str], style: str = "simple") -> str:
    """Return a row for each system and label, and one for each system's mean over labels."""
    rows: list[dict[str, str]] = []
    names = []
    for system in systems:
        metrics, pooled = evaluation.by_label[track][system], _pooled_column(evaluation, track, system)
        for label in (*next(iter(metrics.values())).labels, ""):
            row = {m: _spread(each.labels[label] if label else each.overall) for m, each in metrics.items()}
            if pooled:
                row["ap_pooled"] = f"{pooled[label]:.1f}"
            elif not label:
                row |= {m: _spread(_over_cases(evaluation, system, f"{track}_{m}")) for m in _ACCURACIES}
            rows.append(row)
            names.append([system, label or "(all)"])
    columns = sorted(rows[-1], key=lambda metric: metric.endswith("_relaxed"))
    cells = [
        [*name, *(row.get(column, "") for column in columns)] for name, row in zip(names, rows, strict=True)
    ]
    # Two lines keep the terminal's table narrow.
    headers = [
        column.replace("_relaxed", "\nrelaxed" if style == "simple" else " (relaxed)") for column in columns
    ]
    return _table(cells, ["system", track, *headers], style)


def _pooled_column(evaluation: Evaluation, track: str, system: str) -> dict[str, float]:
    """Return the pooled average precision by label, with the mean under "". An exclusive track has none."""
    precisions = evaluation.pooled_precisions.get(track, {}).get(system)
    return {**precisions, "": evaluation.rows[system][f"{track}_map_pooled"]} if precisions else {}


def _over_cases(evaluation: Evaluation, system: str, metric: str) -> Spread:
    return Spread.of([case[system][metric] for case in evaluation.cases.values() if metric in case[system]])


def _spread(spread: Spread) -> str:
    return f"{spread.mean:.1f}" + ("" if spread.sd is None else f" ({spread.sd:.1f})")


def _main_pairs(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """Yield each system with what it has to beat: the clock, its control, or the scores that it refines."""
    for system in evaluation.rows:
        kind = system.rstrip("0123456789_")
        number = system.removeprefix(kind)
        rivals = {
            "clock": ["constant"] if len(evaluation.rows) == 2 else [],
            "frame": [] if f"online{number}" in evaluation.rows else ["clock"],
            "language_model": ["clock", f"language_model_swapped{number}"],
            "online": ["clock", f"online_no_metadata{number}", f"online_swapped{number}", f"frame{number}"],
            "offline": [f"frame{number}"],
        }.get(kind, [])
        if number and "swapped" not in kind:
            rivals.append(kind)
        yield from ((system, rival) for rival in rivals if rival in evaluation.rows)


def _differences(evaluation: Evaluation, pairs: Sequence[tuple[str, str]]) -> str:
    columns = [evaluation.differences(*pair) for pair in pairs]
    rows = []
    for metric in evaluation.headline_metrics:
        cells = []
        for column in columns:
            value, interval, _ = column.get(metric) or (None, None, None)
            is_clear = interval is not None and (interval[0] > 0 or interval[1] < 0)
            cells.append("" if value is None else f"{value:+.2f}{_range(interval)}{'*' if is_clear else ' '}")
        rows += [[metric, *cells]] if any(cells) else []
    return _table(rows, ["", *(f"{system}\n- {other}" for system, other in pairs)])


def _refuse_unknown(name: str, kind: str, names: Collection[str]) -> None:
    if name not in names:
        raise InputError(
            f"There is no {kind} `{name}` in these results. Choose from {', '.join(sorted(names))}."
        )


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _range(interval: Interval | None) -> str:
    return f" [{interval[0]:.1f}, {interval[1]:.1f}]" if interval else ""


def _table(rows: Sequence[Sequence[str]], headers: Sequence[str], style: str = "simple") -> str:
    return tabulate(rows, headers, style, disable_numparse=True)
