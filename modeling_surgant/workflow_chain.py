"""What labelled cases teach: which label follows which, and how long each lasts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

# A track's segments, each (start, end, label, ...), and a case's tracks.
Segments = Any
Labelled = Mapping[str, Segments]

STAGES = 4  # a visit passes through this many stages of exponential length, so it seldom ends at once
LENGTHS = np.array([0.4, 1.0, 2.5])  # a short, a usual and a long visit, before any case is seen
LENGTH_SHARES = np.array([0.3, 0.5, 0.2])
SURPRISE = 0.3  # how many visits' worth of probability each state keeps for successors never seen
USUAL_PACE_SPREAD = 0.25


@dataclass(frozen=True, eq=False)
class Chain:
    """A semi-Markov chain over one track, or over phase and step together. It holds only pooled statistics."""

    tracks: tuple[str, ...]
    states: np.ndarray  # (states, tracks): each state's label in each track
    first: np.ndarray  # (states,): where a case starts
    shares: np.ndarray  # (lengths, states): how often a visit is short, usual or long
    seconds: np.ndarray  # (lengths, states): the mean duration of such a visit
    successors: np.ndarray  # (lengths, states, states + 1): what follows it; the last column is the end
    pace_spread: float  # the standard deviation, between cases, of the log of a factor on all durations
    typical_seconds: float  # the geometric mean duration of a visit

    @classmethod
    def fit(
        cls, labels: Mapping[str, Sequence[str]], cases: Sequence[Labelled], phase_of: Mapping[str, str]
    ) -> Chain:
        """Learn the chain over the tracks in `labels` from cases that have them all."""
        histories = [visits(case, labels) for case in cases]
        seen = np.concatenate([states for states, _ in histories])
        states, ids = np.unique([*seen, *_unseen(seen, labels, phase_of)], axis=0, return_inverse=True)
        lengths = [len(states) for states, _ in histories]
        ids, count = ids[: len(seen)], len(states)
        case_ids = np.repeat(np.arange(len(cases)), lengths)
        durations = np.concatenate([np.diff(bounds) for _, bounds in histories])
        following = np.append(ids[1:], count)
        following[np.cumsum(lengths) - 1] = count

        pace_spread, paces = _paces(ids, case_ids, durations)
        shares, seconds, membership = _durations(ids, durations / paces[case_ids], count)
        first = np.bincount(ids[np.cumsum(lengths) - lengths], minlength=count) + SURPRISE / count
        successors = _successors(ids, following, membership, count)
        typical = float(np.exp(np.log(durations).mean()))
        return cls(
            tuple(labels), states, first / first.sum(), shares, seconds, successors, pace_spread, typical
        )


def visits(case: Labelled, labels: Mapping[str, Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Return a case's successive labels, as (visits, tracks), and the visits' bounds in seconds.

    A label lasts until the next different one, across unlabelled gaps, as in the questions about time left.
    """
    tracks = {name: sorted(segment[:3] for segment in case[name]) for name in labels}
    end = max(segment[1] for segments in tracks.values() for segment in segments)
    starts = np.unique([start for segments in tracks.values() for start, _, _ in segments if start < end])
    columns = []
    for name, segments in tracks.items():
        latest = np.searchsorted([segment[0] for segment in segments], starts, side="right") - 1
        columns.append(np.array([labels[name].index(segment[2]) for segment in segments])[latest.clip(0)])
    states = np.stack(columns, axis=1)
    changes = np.append(True, (states[1:] != states[:-1]).any(1))
    return states[changes], np.append(starts[changes], end)


def _unseen(
    seen: np.ndarray, labels: Mapping[str, Sequence[str]], phase_of: Mapping[str, str]
) -> list[tuple[int, ...]]:
    """Return states for the labels that no case has, so that they can still be recognised."""
    known = [set(column) for column in seen.T.tolist()]
    states = []
    for state in product(*(range(len(names)) for names in labels.values())):
        named = {track: labels[track][index] for track, index in zip(labels, state, strict=True)}
        fits = len(state) == 1 or phase_of.get(named["step"], named["phase"]) == named["phase"]
        if fits and any(index not in column for index, column in zip(state, known, strict=True)):
            states.append(state)
    return states


def _paces(ids: np.ndarray, case_ids: np.ndarray, durations: np.ndarray) -> tuple[float, np.ndarray]:
    """Return how much whole cases differ in pace, and each case's own factor."""
    totals = np.zeros((case_ids.max() + 1, ids.max() + 1))
    np.add.at(totals, (case_ids, ids), durations)
    present = totals > 0
    logs = np.log(totals, where=present, out=np.zeros_like(totals))
    residuals = (logs - logs.sum(0) / present.sum(0).clip(1)) * present
    # What different states of one case have in common is its pace.
    counts = present.sum(1)
    shared = (residuals.sum(1) ** 2 - (residuals**2).sum(1)).sum() / max((counts * (counts - 1)).sum(), 1)
    cases, prior_cases = len(totals), 5
    variance = (cases * max(shared, 0) + prior_cases * USUAL_PACE_SPREAD**2) / (cases - 1 + prior_cases)
    noise = (residuals**2).sum() / present.sum()
    return float(np.sqrt(variance)), np.exp(residuals.sum(1) / (counts + noise / variance))


def _durations(ids: np.ndarray, durations: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Fit each state's mixture of short, usual and long visits by EM, with one made-up visit of each."""
    member_of = np.eye(count)[ids]
    logs, prior_visits = np.log(durations), 0.2
    centres = np.exp((logs @ member_of + prior_visits * logs.mean()) / (member_of.sum(0) + prior_visits))
    seconds = prior_seconds = LENGTHS[:, None] * centres
    shares = prior_shares = np.tile(LENGTH_SHARES[:, None], count)
    for _ in range(20):
        fit = np.log(shares[:, ids]) - STAGES * (np.log(seconds[:, ids]) + durations / seconds[:, ids])
        membership = np.exp(fit - fit.max(0))
        membership /= membership.sum(0)
        weights = membership @ member_of + 2 * prior_shares
        seconds = ((membership * durations) @ member_of + 2 * prior_shares * prior_seconds) / weights
        shares = weights / weights.sum(0)
    return shares, seconds, membership


def _successors(ids: np.ndarray, following: np.ndarray, membership: np.ndarray, count: int) -> np.ndarray:
    counts = np.zeros((len(LENGTHS), count, count + 1))
    np.add.at(counts, (slice(None), ids, following), membership)
    anything = 1 - np.eye(count, count + 1)
    pooled = _normalised(counts.sum(0) + SURPRISE * _normalised(anything))
    return _normalised(counts + 10 * pooled)


def _normalised(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(-1, keepdims=True)
