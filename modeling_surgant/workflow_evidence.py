"""How much a recogniser's scores say about the true label."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .workflow_chain import normalised
from .workflow_settings import Settings
from .workflow_visits import Labels

Scores = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Reliability:
    """One recogniser's errors on one track."""

    confusion: np.ndarray  # (true label, said label)
    memory: float  # seconds: errors come in runs, so this much video is worth one independent sample
    sharpness: float = 1.0  # a factor on scores that are less sure than they could be
    cases: int = 0  # on which it was measured

    @classmethod
    def assumed(cls, labels: int, typical_seconds: float, settings: Settings) -> Reliability:
        """Return what is assumed of a recogniser that was never checked."""
        confusion = settings.assumed_accuracy * np.eye(labels) + (1 - settings.assumed_accuracy) / labels
        return cls(confusion, min(settings.assumed_memory, typical_seconds / 3))

    def log_likelihoods(self, scores: np.ndarray) -> np.ndarray:
        """Return what each sample would say for each true label if it were the only one."""
        return np.log(softmax(self.sharpness * scores) @ self.confusion.T)

    def novelty(self, gaps: np.ndarray) -> np.ndarray:
        """Return the worth of samples that follow the one before by `gaps` seconds, from 0 to 1.

        It is what a new sample adds under exponentially correlated noise, so a minute of video is worth
        the same at any sampling rate.
        """
        return np.tanh(gaps / self.memory)

    def evidence(self, times: np.ndarray, scores: np.ndarray, last_time: float = -np.inf) -> np.ndarray:
        """Return the log-likelihood that each sample adds, the last evidence having come at `last_time`."""
        logs, shown = np.zeros_like(scores), has_evidence(scores)
        novelty = self.novelty(np.diff(times[shown], prepend=last_time))
        logs[shown] = novelty[:, None] * self.log_likelihoods(scores[shown])
        return logs

    def repeat_weights(
        self, times: np.ndarray, scores: np.ndarray, visit_seconds: float, occurs: np.ndarray
    ) -> np.ndarray:
        """Return a factor on each sample's evidence, which falls with how long the recording says the same.

        An unusual patient draws one label from the recogniser for many minutes, which must not outvote the
        briefer signs of others. Naming a label for one typical visit halves its factor.
        A label that does not occur gets the lowest, or flicker would bring it in.
        """
        said = np.nan_to_num(softmax(self.sharpness * scores))
        seconds = np.minimum(np.diff(times, prepend=times[0]), self.memory) @ said
        factors = 1 / (1 + seconds / visit_seconds)
        return said @ np.where(occurs, factors, factors.min())

    def for_recording(self, times: np.ndarray, scores: np.ndarray, visit_seconds: float) -> Reliability:
        """Trust an unchecked recogniser more if it changes its mind hardly more often than labels change.

        Such a one has no flicker to remove, and smoothing would only erase its short segments.
        """
        if self.cases:
            return self
        changes = np.count_nonzero(np.diff(scores[has_evidence(scores)].argmax(1)))
        doubt = max(float(flicker(changes, np.ptp(times), visit_seconds)), 1 / 32)
        confusion = doubt * self.confusion + (1 - doubt) * np.eye(len(self.confusion))
        return replace(self, confusion=confusion, memory=doubt * self.memory)


def flicker(changes: ArrayLike, seconds: ArrayLike, visit_seconds: float) -> np.ndarray:
    """Return 0 for a recogniser that changes its mind as often as labels change, up to 1 at thrice that."""
    return ((np.divide(changes, np.divide(seconds, visit_seconds) + 1) - 1) / 2).clip(0, 1)


class Evidence(NamedTuple):
    """What a run of samples says about one track."""

    lasting: np.ndarray  # (samples, labels), as log-likelihoods
    recent: np.ndarray
    freshness: np.ndarray  # near 1 while samples come densely, and 0 for a lone one or long after the last
    favour: np.ndarray  # the factor on the label that was last named


class EvidenceFilter:
    """Weighs one track's scores as they arrive, batch after batch.

    Lasting evidence builds up slowly, so alone it would name each new label late. Recent evidence is the mean
    of the last few seconds: it weighs on the answer at that moment, and is not carried forward.

    Where labels come back, the chain cannot rule out a brief error by the order. There, `visit_seconds` is a
    visit's mean duration, and the more the recogniser has flickered so far, the steadier the answer is held.
    """

    def __init__(self, reliability: Reliability, settings: Settings, visit_seconds: float | None) -> None:
        self._reliability, self._settings, self._visit_seconds = reliability, settings, visit_seconds
        self._last_time, self._novelty = -np.inf, 1.0  # of the last sample that had evidence
        self._mean = np.zeros(len(reliability.confusion))
        self._named = 0
        self._said, self._changes, self._first_time, self._flickered = -1, -1, np.inf, 0.0

    def update(self, times: np.ndarray, scores: np.ndarray | None) -> Evidence:
        """Take the next samples."""
        if scores is None:
            scores = np.full((len(times), len(self._mean)), np.nan)
        reliability, shown = self._reliability, has_evidence(scores)
        lasting = reliability.evidence(times, scores, self._last_time)
        shown_at = np.append(self._last_time, times[shown])
        gaps = np.diff(shown_at)
        means = np.vstack([self._mean, reliability.log_likelihoods(scores[shown])])
        for sample, kept in enumerate(
            np.exp(-gaps / (self._settings.recent_span * reliability.memory)).tolist(), 1
        ):
            means[sample] += kept * (means[sample - 1] - means[sample])
        novelty = np.append(self._novelty, reliability.novelty(gaps))
        self._last_time, self._novelty, self._mean = shown_at[-1], novelty[-1], means[-1]
        latest = np.cumsum(shown)
        freshness = (1 - novelty[latest]) * np.exp((shown_at[latest] - times) / reliability.memory)
        flickered = self._flicker(times[shown], scores[shown].argmax(1))[latest]
        weight = freshness * self._settings.flicker_recent**flickered
        hysteresis = self._settings.hysteresis * self._settings.flicker_hysteresis**flickered
        lasting *= self._settings.flicker_lasting ** flickered[:, None]
        return Evidence(lasting, weight[:, None] * means[latest], freshness, hysteresis**freshness)

    def _flicker(self, times: np.ndarray, said: np.ndarray) -> np.ndarray:
        """Return the flicker so far, before these samples and at each."""
        if self._visit_seconds is None:
            return np.zeros(len(times) + 1)
        said = np.append(self._said, said)
        changes = self._changes + np.append(0, np.cumsum(np.diff(said) != 0))
        self._first_time = times.min(initial=self._first_time)
        found = np.append(
            self._flickered, flicker(changes[1:], times - self._first_time, self._visit_seconds)
        )
        self._said, self._changes, self._flickered = said[-1], changes[-1], found[-1]
        return found

    def hysteresis(self, chances: np.ndarray, evidence: Evidence) -> np.ndarray:
        """Return factors on each sample's chances, against flicker and overconfidence."""
        held = chances.clip(1e-12)
        for row, favour in zip(held, evidence.favour.tolist(), strict=True):
            row[self._named] *= favour
            self._named = row.argmax()
        return held ** (1 - self._settings.tempering * evidence.freshness[:, None]) / chances.clip(1e-12)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Return each row of log-weights as probabilities."""
    return normalised(np.exp(scores - scores.max(1, keepdims=True)))


def has_evidence(scores: np.ndarray) -> np.ndarray:
    """Return which rows are not "cannot tell"."""
    return ~np.isnan(scores).any(1)


def checked(
    times: ArrayLike, scores: Scores, labels: Labels, earliest: float = 0.0
) -> tuple[np.ndarray, Scores]:
    """Return the times and the known tracks' scores as arrays, or say what is wrong with them."""
    times = np.asarray(times, float)
    if not (np.isfinite(times).all() and (np.diff(times, prepend=earliest) >= 0).all()):
        raise ValueError(f"Sample times must be seconds in ascending order, from {earliest:g} on.")
    scores = {track: np.asarray(rows, float) for track, rows in scores.items() if track in labels}
    for track, rows in scores.items():
        if rows.shape != (expected := (len(times), len(labels[track]))):
            raise ValueError(
                f"The `{track}` scores have shape {rows.shape}, not (samples, labels) = {expected}."
            )
    return times, {
        track: rows.clip(-1e4, 1e4) for track, rows in scores.items()
    }  # a log-probability may be -inf
