"""The timeline of a finished recording, which may look ahead."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .workflow_evidence import has_evidence, softmax
from .workflow_instruments import sigmoid
from .workflow_process import Process
from .workflow_visits import Labels


class Span(NamedTuple):
    """A stretch of one label. Its confidence is the label's mean probability over it."""

    start: float
    end: float
    label: str
    confidence: float


def decode(
    process: Process,
    labels: Labels,
    times: np.ndarray,
    evidence: Mapping[str, np.ndarray],
    duration: float,
    from_start: bool,
) -> dict[str, list[Span]]:
    """Return the segments of the chain's tracks, from each sample's log-likelihoods for any of them."""
    chain = process.chain
    logs = np.sum([rows[:, chain.labels_of(track)] for track, rows in evidence.items()], axis=0)
    _, posterior = process.posteriors(times, softmax(logs), from_start)
    found, allowed = {}, np.ones_like(posterior, bool)
    for track in chain.tracks:
        names, label_of = labels[track], chain.labels_of(track)
        members = np.eye(len(names))[label_of]
        fitting = (posterior * allowed) @ members
        support = np.column_stack([logs[:, label_of == index].max(1) for index in range(len(names))])
        best = _without_inventions(fitting, support, process.settings.most_contradiction)
        allowed &= label_of == best[:, None]  # a step must fit the phase that was chosen
        chances = (posterior @ members)[np.arange(len(best)), best]
        runs = _runs(best, chances, times, duration)
        found[track] = [Span(start, end, names[index], chance) for start, end, index, chance in runs]
    return found


def _without_inventions(chances: np.ndarray, support: np.ndarray, most_contradiction: float) -> np.ndarray:
    """Return each sample's likeliest label, but give a segment that the scores contradict to its neighbours.

    Where a case skips a label that no training case skipped, the chain would rather pass through it briefly.
    A doubtful segment is allowed less contradiction than a confident one.
    """
    samples, best = np.arange(len(chances)), chances.argmax(1)
    run = np.cumsum(np.diff(best, prepend=best[0]) != 0)
    shortfall = np.bincount(run, support.max(1) - support[samples, best])
    confidence = np.bincount(run, chances[samples, best]) / np.bincount(run)
    tolerated = np.minimum(confidence, most_contradiction) * np.bincount(run, np.ptp(support, axis=1))
    invented = (shortfall > tolerated)[run]
    kept = samples[~invented]
    if not len(kept):
        return best
    after = np.searchsorted(kept, samples)
    earlier, later = best[kept[(after - 1).clip(0)]], best[kept[after.clip(max=len(kept) - 1)]]
    neighbour = np.where(chances[samples, earlier] >= chances[samples, later], earlier, later)
    return np.where(invented & (chances[samples, neighbour] > 0), neighbour, best)


def presence(
    names: Sequence[str], times: np.ndarray, logits: np.ndarray, duration: float, window: float
) -> list[Span]:
    """Return the stretches in which each label of an overlapping track is more likely there than not."""
    shown = has_evidence(logits)[:, None]
    counted = np.hstack([shown, np.where(shown, sigmoid(logits), 0)])
    totals = np.cumsum(np.pad(counted, ((1, 0), (0, 0))), axis=0)
    first = np.searchsorted(times, times - window / 2)
    stop = np.searchsorted(times, times + window / 2, side="right")
    sums = totals[stop] - totals[first]
    means = shown * sums[:, 1:] / sums[:, :1].clip(1)
    return sorted(
        Span(start, end, name, chance)
        for name, chances in zip(names, means.T, strict=True)
        for start, end, present, chance in _runs(chances > 0.5, chances, times, duration)
        if present
    )


def _runs(
    values: np.ndarray, chances: np.ndarray, times: np.ndarray, duration: float
) -> Iterator[tuple[float, float, int, float]]:
    """Yield each run of one value as (start, end, value, mean chance). Together they tile [0, duration]."""
    bounds = [0.0, *times[1:].clip(max=duration).tolist(), float(duration)]
    for first, stop in pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1), len(values)]):
        if bounds[stop] > bounds[first]:
            yield bounds[first], bounds[stop], int(values[first]), min(float(chances[first:stop].mean()), 1.0)
