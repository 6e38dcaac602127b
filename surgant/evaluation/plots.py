"""The plots. Each writes one PNG, and shows every name as plain text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from surgant.data.timeline import UNLABELLED
from surgant.metrics.anticipation import HORIZONS
from surgant.report.colours import NO_LABEL, PALETTE, label_colours
from surgant.scoring.scorer import Trace
from surgant.storage import atomic_path

NO_ANSWER = "no answer"
MAX_PIXELS = 5000  # a side, however many labels there are


def plot_confusion(counts: NDArray, names: Sequence[str], path: Path, title: str) -> None:
    """Draw a `confusion_matrix`, with each row in percent of its true label's samples."""
    columns = [*names, NO_ANSWER] if counts[:, -1].any() else list(names)
    shares = 100 * counts[:, : len(columns)] / np.maximum(counts.sum(1, keepdims=True), 1)
    with figure_file(path, 3.5 + 0.45 * len(columns), 2.8 + 0.45 * len(names), title) as figure:
        axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="predicted (% of the row)", ylabel="true")
        for row, column in np.argwhere(shares >= 0.5):
            colour = "white" if shares[row, column] > 60 else "black"
            axes.text(column, row, f"{shares[row, column]:.0f}", ha="center", va="center", color=colour)


def plot_timelines(traces: Mapping[str, Trace], names: Sequence[str], path: Path, title: str) -> None:
    """Draw, for each case, a bar of the true labels above a bar for each system."""
    colours = [*label_colours(names).values(), NO_LABEL]  # UNLABELLED is the last index
    height = sum(0.75 + 0.22 * (len(trace.predicted) + 1) for trace in traces.values())
    with figure_file(path, 10, height + 0.9 + 0.06 * len(names), title) as figure:
        panels = figure.subplots(len(traces), squeeze=False)[:, 0]
        for axes, (case, trace) in zip(panels, traces.items(), strict=True):
            bars, minutes = {"truth": trace.truth, **trace.predicted}, trace.times / 60
            step = np.diff(minutes).min(initial=1)
            for row, ids in enumerate(bars.values()):
                starts = np.flatnonzero(np.r_[True, (np.diff(ids) != 0) | (np.diff(minutes) > 1.5 * step)])
                widths = minutes[np.r_[starts[1:], len(ids)] - 1] + step - minutes[starts]
                spans = list(zip(minutes[starts], widths, strict=True))
                fills = [colours[label] for label in ids[starts]]
                axes.broken_barh(spans, (row - 0.4, 0.8), facecolors=fills, antialiased=False)
            axes.set_yticks(range(len(bars)), list(bars))
            axes.set(xlim=(0, minutes[-1] + step), ylim=(len(bars) - 0.5, -0.5))
            axes.set_title(case, loc="left")
        panels[-1].set_xlabel("minutes")
        is_ever_blank = any(
            (ids == UNLABELLED).any() for t in traces.values() for ids in t.predicted.values()
        )
        labels = [*names, NO_ANSWER] if is_ever_blank else list(names)
        patches = [Patch(color=colour) for colour in colours[: len(labels)]]
        figure.legend(patches, labels, loc="outside lower center", ncols=4, frameon=False)


def plot_time_left(traces: Mapping[str, Trace], path: Path, title: str) -> None:
    """Draw, for each case, the true minutes left and each system's, with its 80% range if it has one."""
    systems = dict.fromkeys(system for trace in traces.values() for system in trace.predicted)
    colours = dict(zip(systems, cycle(PALETTE[1:])))  # its first two are both blue
    columns = min(3, len(traces))
    rows = -(-len(traces) // columns)
    with figure_file(path, 1.5 + 3.4 * columns, 1.1 + 2.4 * rows, title) as figure:
        lines: dict[str, Artist] = {}
        for place, (case, trace) in enumerate(traces.items(), 1):
            axes, minutes = figure.add_subplot(rows, columns, place), trace.times / 60
            (lines["truth"],) = axes.plot(minutes, trace.truth, color="black", linestyle="--")
            for system, predicted in trace.predicted.items():
                (lines[system],) = axes.plot(minutes, predicted, color=colours[system], linewidth=1.2)
            for system, ranges in trace.ranges.items():
                band = axes.fill_between(minutes, *ranges.T, color=colours[system], alpha=0.2, linewidth=0)
                lines[f"{system}, 80% range"] = band
            axes.set(xlabel="minutes elapsed", ylabel="minutes left", ylim=(0, None))
            axes.set_title(case, loc="left")
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=2 * columns, frameon=False)


def plot_calibration(
    ranks: Mapping[str, Trace], chances: Mapping[str, Mapping[str, Trace]], path: Path
) -> None:
    """Draw the chances that were given against how often the thing happened. Each case counts alike.

    `ranks` has each case's chances of ending by its true end, and `chances` those of labels coming soon.
    """
    systems = dict.fromkeys(system for trace in ranks.values() for system in trace.predicted)
    levels = np.linspace(0, 1, 11)
    with figure_file(path, 1 + 3.2 * (1 + len(chances)), 4, "Calibration") as figure:
        first, *panels = figure.subplots(1, 1 + len(chances), squeeze=False)[0]
        for system, colour in zip(systems, cycle(PALETTE[1:])):
            shares = [
                (t.predicted[system][:, None] <= levels).mean(0)
                for t in ranks.values()
                if system in t.predicted
            ]
            first.plot(100 * levels, 100 * np.mean(shares, 0), "o-", color=colour, label=system)
            for axes, traces in zip(panels, chances.values(), strict=True):
                axes.plot(*100 * _reliability(traces.values(), system), "o-", color=colour)
        titles = [
            "ending within a time",
            *(f"each {track} coming within {max(HORIZONS)} min" for track in chances),
        ]
        for axes, title in zip((first, *panels), titles, strict=True):
            axes.plot((0, 100), (0, 100), color="black", linestyle="--", linewidth=0.8)
            axes.set(xlabel="chance given, %", ylabel="how often it happened, %", title=title, aspect="equal")
        figure.legend(loc="outside lower center", ncols=3, frameon=False)


def _reliability(traces: Iterable[Trace], system: str) -> NDArray:
    """Return the mean chance and the mean outcome in each tenth of the chances that has any."""
    sums = np.zeros((3, 10))
    for trace in (each for each in traces if system in each.predicted):
        known = ~np.isnan(trace.truth + trace.predicted[system])
        said, happened = trace.predicted[system][known], trace.truth[known]
        bins = (10 * said).astype(int).clip(0, 9)
        sums += np.array([np.bincount(bins, each, 10) for each in (said, happened, None)]) / len(trace.times)
    return sums[:2, sums[2] > 0] / sums[2, sums[2] > 0]


@contextmanager
def figure_file(path: Path, width: float, height: float, title: str) -> Iterator[Figure]:
    """Yield a figure of so many inches, and then save it."""
    with mpl.rc_context(
        {
            "text.parse_math": False,
            "text.usetex": False,
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    ):
        figure = Figure((width, height), dpi=min(130, MAX_PIXELS / max(width, height)), layout="constrained")
        figure.suptitle(title)
        yield figure
        with atomic_path(path) as scratch:
            figure.savefig(scratch, format="png")
