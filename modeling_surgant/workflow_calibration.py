"""Measures a recogniser's errors on validation cases, of which there may be only one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .workflow_chain import Chain, normalised
from .workflow_evidence import Reliability, Scores, checked, has_evidence, softmax
from .workflow_process import Process
from .workflow_visits import Labelled

SHARPNESSES = 2.0 ** np.arange(6)
MEMORY_OCTAVES = (-5, -3, -2, -1, 0, 1, 2)  # from the assumed memory
OCTAVE_COST = 0.1  # how far the sum of the cases' log errors must fall to justify a move by one octave
ASSUMED_WORTH = 1.5  # in cases, of the assumed confusion


class Example(NamedTuple):
    """A recogniser's scores on a case that it was not trained on, with that case's labelled segments."""

    times: ArrayLike
    scores: Scores
    truth: Labelled


class _Marked(NamedTuple):
    """One track of an example. It has the samples with evidence; `truth` is one-hot, or 0 in a gap."""

    times: np.ndarray
    scores: np.ndarray
    truth: np.ndarray


def measured(
    chain: Chain, track: str, names: Sequence[str], examples: Iterable[Example]
) -> Reliability | None:
    """Return the recogniser's reliability on a track, or None if no example has its scores and its labels."""
    cases = [_marked(example, track, names) for example in examples if track in example.scores]
    cases = [case for case in cases if case.truth.any()]
    if not cases:
        return None
    assumed = Reliability.assumed(len(names), chain.typical_seconds)
    sharpness = float(min(SHARPNESSES, key=lambda factor: _frame_error(cases, factor)))
    confusions = [_confusion(case, sharpness, chain.typical_seconds) for case in cases]
    pooled = ASSUMED_WORTH * assumed.confusion + sum(confusions)
    held_out = [Reliability(normalised(pooled - own), assumed.memory, sharpness) for own in confusions]
    process = Process(chain)

    def cost(octaves: int) -> float:
        errors = [
            _timeline_error(process, track, case, replace(others, memory=assumed.memory * 2**octaves))
            for case, others in zip(cases, held_out, strict=True)
        ]
        # Logs, so that one odd case does not decide for all.
        return float(np.log(np.add(errors, 0.01)).sum() + OCTAVE_COST * octaves**2)

    memory = assumed.memory * 2 ** min(MEMORY_OCTAVES, key=cost)
    return Reliability(normalised(pooled), memory, sharpness, len(cases))


def _marked(example: Example, track: str, names: Sequence[str]) -> _Marked:
    times, scores = checked(example.times, example.scores, {track: names})
    truth = np.zeros_like(scores[track])
    for start, end, name, *_ in example.truth.get(track, ()):
        truth[slice(*np.searchsorted(times, (start, end))), names.index(name)] = 1
    shown = has_evidence(scores[track])
    return _Marked(times[shown], scores[track][shown], truth[shown])


def _brier(chances: np.ndarray, truth: np.ndarray) -> float:
    return float(((chances - truth)[truth.any(1)] ** 2).sum(1).mean())


def _frame_error(cases: Sequence[_Marked], sharpness: float) -> float:
    return sum(_brier(softmax(sharpness * case.scores), case.truth) for case in cases)


def _confusion(case: _Marked, sharpness: float, typical_seconds: float) -> np.ndarray:
    """Return one case's confusion. A row sums to at most 1, however long its label lasts: it is one case."""
    counts = case.truth.T @ softmax(sharpness * case.scores)
    spacing = np.median(np.diff(case.times)) if len(case.times) > 1 else 0.0
    return counts * spacing / (counts.sum(1, keepdims=True) * spacing + typical_seconds / 2)


def _timeline_error(process: Process, track: str, case: _Marked, reliability: Reliability) -> float:
    labels = process.chain.labels_of(track)
    logs = reliability.evidence(case.times, case.scores)[:, labels]
    # Pooling the samples of each step keeps the search quick.
    _, firsts = np.unique(case.times // process.tick, return_index=True)
    posterior = process.smooth(case.times[firsts], softmax(np.add.reduceat(logs, firsts)), from_start=True)
    chances = np.repeat(
        posterior @ np.eye(case.truth.shape[1])[labels], np.diff([*firsts, len(logs)]), axis=0
    )
    return _brier(chances, case.truth)
