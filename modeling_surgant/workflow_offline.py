"""The timeline of a finished recording, which may look ahead."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .workflow_chain import Chain
from .workflow_evidence import has_evidence, softmax
from .workflow_instruments import sigmoid
from .workflow_process import Process
from .workflow_visits import Labels

PRESENCE_WINDOW = 5.0  # seconds over which an overlapping label's probability is averaged


class Span(NamedTuple):
    """A stretch of one label. Its confidence is the label's mean probability over it."""

    start: float
    end: float
    label: str
    confidence: float


def decode(
    chain: Chain,
    labels: Labels,
    times: np.ndarray,
    evidence: Mapping[str, np.ndarray],
    duration: float,
    from_start: bool,
) -> dict[str, list[Span]]:
    """Return the segments of the chain's tracks, from each sample's log-likelihoods for any of them."""
    logs = np.sum([rows[:, chain.labels_of(track)] for track, rows in evidence.items()], axis=0)
    _, posterior = Process(chain).posteriors(times, softmax(logs), from_start)
    found, allowed = {}, posterior
    for track in chain.tracks:
        names, label_of = labels[track], chain.labels_of(track)
        members = np.eye(len(names))[label_of]
        best = (allowed @ members).argmax(1)
        allowed = allowed * (label_of == best[:, None])  # a step must fit the phase that was chosen
        chances = (posterior @ members)[np.arange(len(best)), best]
        runs = _runs(best, chances, times, duration)
        found[track] = [Span(start, end, names[index], chance) for start, end, index, chance in runs]
    return found


def presence(names: Sequence[str], times: np.ndarray, logits: np.ndarray, duration: float) -> list[Span]:
    """Return the stretches in which each label of an overlapping track is more likely there than not."""
    shown = has_evidence(logits)[:, None]
    counted = np.hstack([shown, np.where(shown, sigmoid(logits), 0)])
    totals = np.cumsum(np.pad(counted, ((1, 0), (0, 0))), axis=0)
    first = np.searchsorted(times, times - PRESENCE_WINDOW / 2)
    stop = np.searchsorted(times, times + PRESENCE_WINDOW / 2, side="right")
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
