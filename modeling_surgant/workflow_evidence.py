"""How much a recogniser's scores say about the true label."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .workflow_chain import Chain

Scores = Mapping[str, np.ndarray]

USUAL_ACCURACY = 0.8


@dataclass(frozen=True, eq=False)
class Reliability:
    """One recogniser's errors on one track."""

    confusion: np.ndarray  # (true label, said label)
    memory: float  # seconds: errors come in runs, so samples closer than this mostly repeat each other

    @classmethod
    def assumed(cls, labels: int, typical_seconds: float) -> Reliability:
        """Return what is assumed of a recogniser that was never checked."""
        confusion = USUAL_ACCURACY * np.eye(labels) + (1 - USUAL_ACCURACY) / labels
        return cls(confusion, typical_seconds / 8)

    def log_likelihoods(self, scores: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """Return the evidence for each label in samples that each come `gaps` seconds after the one before."""
        return np.tanh(gaps / self.memory)[:, None] * np.log(probabilities(scores) @ self.confusion.T)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Return the softmax of each row."""
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def has_evidence(scores: np.ndarray) -> np.ndarray:
    """Return which rows are not "cannot tell"."""
    return ~np.isnan(scores).any(1)


class Witness:
    """Turns one recording's scores, batch after batch, into likelihoods of a chain's states."""

    def __init__(self, chain: Chain, reliability: Mapping[str, Reliability]) -> None:
        self._chain, self._reliability = chain, reliability
        self._last_heard = dict.fromkeys(chain.tracks, -np.inf)

    def likelihoods(self, times: np.ndarray, scores: Scores) -> np.ndarray:
        """Return (samples, states). A sample without evidence favours no state."""
        logs = np.zeros((len(times), len(self._chain.states)))
        for track, labels in zip(self._chain.tracks, self._chain.states.T, strict=True):
            if track in scores and (shown := has_evidence(scores[track])).any():
                gaps = np.diff(times[shown], prepend=self._last_heard[track])
                self._last_heard[track] = times[shown][-1]
                logs[shown] += self._reliability[track].log_likelihoods(scores[track][shown], gaps)[:, labels]
        return np.exp(logs - logs.max(1, keepdims=True))


def checked(
    times: ArrayLike, scores: Scores, labels: Mapping[str, Sequence[str]], earliest: float = 0.0
) -> tuple[np.ndarray, Scores]:
    """Return the times and the known tracks' scores as arrays, or say what is wrong with them."""
    times = np.asarray(times, float)
    if not (np.isfinite(times).all() and (np.diff(times, prepend=earliest) >= 0).all()):
        raise ValueError(f"Sample times must be seconds in ascending order, from {earliest:g} on.")
    scores = {track: np.asarray(rows, float) for track, rows in scores.items() if track in labels}
    for track, rows in scores.items():
        if rows.shape != (expected := (len(times), len(labels[track]))):
            raise ValueError(
                f"The scores of `{track}` have shape {rows.shape}, not (samples, labels) = {expected}."
            )
    return times, {track: rows.clip(-1e4, 1e4) for track, rows in scores.items()}
