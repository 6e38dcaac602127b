"""The timeline of a finished recording, which may look ahead."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .workflow_chain import Chain
from .workflow_evidence import Reliability, Scores, Witness
from .workflow_instruments import sigmoid
from .workflow_process import Process

PRESENCE_WINDOW = 5.0  # seconds over which an overlapping label's probability is averaged


class Span(NamedTuple):
    """A stretch of one label. Its confidence is the label's mean probability over it."""

    start: float
    end: float
    label: str
    confidence: float


def decode(
    chain: Chain,
    labels: Mapping[str, Sequence[str]],
    reliability: Mapping[str, Reliability],
    times: np.ndarray,
    scores: Scores,
    duration: float,
    from_start: bool,
) -> dict[str, list[Span]]:
    """Return the segments of the chain's tracks."""
    gaps = np.diff(times, prepend=0 if from_start else times[0])
    likelihoods = Witness(chain, reliability).likelihoods(times, scores)
    posterior = Process(chain, paces=1).smooth(gaps, likelihoods, from_start)
    found = {}
    for track, label_of in zip(chain.tracks, chain.states.T, strict=True):
        names = labels[track]
        chances = posterior @ np.eye(len(names))[label_of]
        runs = _runs(chances.argmax(1), chances.max(1), times, duration)
        found[track] = [Span(start, end, names[index], chance) for start, end, index, chance in runs]
    return found


def presence(names: Sequence[str], times: np.ndarray, logits: np.ndarray, duration: float) -> list[Span]:
    """Return the stretches in which each label of an overlapping track is more likely there than not."""
    totals = np.cumsum(np.vstack([np.zeros(len(names)), np.nan_to_num(sigmoid(logits))]), axis=0)
    first = np.searchsorted(times, times - PRESENCE_WINDOW / 2)
    stop = np.searchsorted(times, times + PRESENCE_WINDOW / 2, side="right")
    means = (totals[stop] - totals[first]) / (stop - first)[:, None]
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
