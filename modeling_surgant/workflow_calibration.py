"""Measures a recogniser's errors on validation cases, of which there may be only one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .workflow_chain import normalised
from .workflow_evidence import EvidenceFilter, Reliability, Scores, checked, has_evidence, softmax
from .workflow_process import Process
from .workflow_visits import Labelled

SHARPNESSES = 2.0 ** np.arange(6)
MEMORY_OCTAVES = (-4, -3, -2, -1, 0, 1, 2)  # from the assumed memory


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
    process: Process, track: str, names: Sequence[str], examples: Iterable[Example]
) -> Reliability | None:
    """Return the recogniser's reliability on a track, or None if no example has its scores and its labels."""
    cases = [_marked(example, track, names) for example in examples if track in example.scores]
    cases = [case for case in cases if case.truth.any()]
    if not cases:
        return None
    chain, settings = process.chain, process.settings
    assumed = Reliability.assumed(len(names), chain.typical_seconds, settings)
    sharpness = float(min(SHARPNESSES, key=lambda factor: _frame_error(cases, factor)))
    confusions = [_confusion(case, sharpness, chain.typical_seconds) for case in cases]
    pooled = settings.assumed_worth * assumed.confusion + sum(confusions)
    held_out = [Reliability(normalised(pooled - own), assumed.memory, sharpness) for own in confusions]
    thinned = [_thinned(case, process.tick / 2) for case in cases]

    def cost(octaves: int) -> float:
        errors = [
            _error(process, track, case, replace(others, memory=assumed.memory * 2**octaves))
            for case, others in zip(thinned, held_out, strict=True)
        ]
        # Logs, so that one odd case does not decide for all.
        return float(np.log(np.add(errors, settings.error_floor)).sum() + settings.octave_cost * abs(octaves))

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
    errors = [_brier(softmax(sharpness * case.scores), case.truth) for case in cases]
    return float(np.mean(errors) + 0.005 * np.log2(sharpness))  # a tie leaves the scores as they are


def _confusion(case: _Marked, sharpness: float, typical_seconds: float) -> np.ndarray:
    """Return one case's confusion. A row sums to at most 1, however long its label lasts: it is one case."""
    counts = case.truth.T @ softmax(sharpness * case.scores)
    spacing = np.median(np.diff(case.times)) if len(case.times) > 1 else 0.0
    return counts * spacing / (counts.sum(1, keepdims=True) * spacing + typical_seconds / 2)


def _thinned(case: _Marked, spacing: float) -> _Marked:
    """Keep the search quick. A sample's worth follows from its spacing, so the result carries over."""
    labelled = case.truth.any(1)
    _, kept = np.unique(2 * (case.times // spacing) + labelled, return_index=True)
    return _Marked(*(column[np.sort(kept)] for column in case))


def _error(process: Process, track: str, case: _Marked, reliability: Reliability) -> float:
    """Return the sum of the online and the offline error."""
    labels = process.chain.labels_of(track)
    lasting, recent, *_ = EvidenceFilter(reliability, process.settings, None).update(case.times, case.scores)
    online, offline = process.posteriors(case.times, softmax(lasting[:, labels]), from_start=True)
    members = np.eye(case.truth.shape[1])[labels]
    online = normalised(online @ members * softmax(recent))
    return _brier(online, case.truth) + _brier(offline @ members, case.truth)
