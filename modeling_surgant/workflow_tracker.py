"""Online forecasts: nothing here looks past the sample that it answers for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .forecast import Forecast, TimeLeft, TimeUntil, choices, quantiles
from .workflow_chain import Chain, normalised
from .workflow_evidence import EvidenceFilter, Reliability, Scores, checked, has_evidence, softmax
from .workflow_groups import Metadata, prior_given
from .workflow_instruments import INSTRUMENT, QUARTERS, InstrumentUse, in_use, sigmoid
from .workflow_outlook import Countdown, Outlook
from .workflow_process import Process
from .workflow_selection import Mixture
from .workflow_settings import Settings
from .workflow_until import Futures, Until
from .workflow_visits import Labels

BATCH = 2**20  # hidden states, over all samples whose beliefs are held at once


class Forecaster:
    """Turns beliefs into forecasts. Its tables are built once and serve every tracker."""

    def __init__(
        self,
        labels: Labels,
        chains: Sequence[Chain],
        mixtures: Sequence[Mixture],
        reliability: Mapping[str, Reliability],
        instrument_use: InstrumentUse | None,
        visit_seconds: Mapping[str, float],
        settings: Settings,
    ) -> None:
        self.labels, self.reliability, self.instrument_use = labels, reliability, instrument_use
        self.mixtures, self.visit_seconds, self.settings = mixtures, visit_seconds, settings
        self.processes = [
            Process(chain, settings, each.kinds) for chain, each in zip(chains, mixtures, strict=True)
        ]
        self.outlooks, self._left = {}, {}
        for process, mixture in zip(self.processes, mixtures, strict=True):
            for track, levels in zip(process.chain.tracks, mixture.levels[2:], strict=True):
                self.outlooks[track] = Outlook(process, track, labels[track])
                self._left[track] = Countdown(process, track, levels)
        self._surgery = Countdown(self.processes[0], None, mixtures[0].levels[0])
        self._futures = [
            Futures(process, labels, instrument_use, mixture.levels[1])
            for process, mixture in zip(self.processes, mixtures, strict=True)
        ]

    def forecasts(self, times: np.ndarray, scores: Scores, beliefs: Sequence[np.ndarray]) -> list[Forecast]:
        """Return a forecast for each sample, from each chain's beliefs at those samples."""
        belief_of = dict(zip(self.processes, beliefs, strict=True))
        ending = self._surgery.chances(beliefs[0])
        surgery = quantiles(self._surgery.seconds, ending)
        ending[:, -1] = 1
        visits, current, following, left = {}, {}, {}, {}
        for track, outlook in self.outlooks.items():
            belief, countdown = belief_of[outlook.process], self._left[track]
            by_kind = belief.sum((1, 3))
            visits[track] = by_kind.reshape(len(times), -1)
            current[track], following[track] = by_kind.sum(1) @ outlook.current, visits[track] @ outlook.next
            left[track] = np.minimum(quantiles(countdown.seconds, countdown.chances(belief)), surgery)
        if "step" in left and "phase" in left:
            left["step"] = np.minimum(left["step"], left["phase"])

        seen = self._seen(scores, len(times))
        extras = {}
        if "phase" in visits:
            routes, table = self.outlooks["phase"].routes
            extras["remaining_phases"] = choices(routes, visits["phase"] @ table)
        if use := self.instrument_use:
            chances = current[use.track] @ use.in_view
            if INSTRUMENT in scores:
                chances = np.where(np.isnan(scores[INSTRUMENT]), chances, sigmoid(scores[INSTRUMENT]))
            extras["instruments"] = in_use(self.labels[INSTRUMENT], chances)
            extras["next_instruments"] = use.needed(
                self.labels[INSTRUMENT], following[use.track], self.settings
            )
        until = self._until(scores, beliefs)
        now = {track: choices(self.labels[track], rows) for track, rows in current.items()}
        then = {track: choices((*self.labels[track], None), rows) for track, rows in following.items()}
        return [
            Forecast(
                time,
                seen[index],
                {track: rows[index] for track, rows in now.items()},
                {track: rows[index] for track, rows in then.items()},
                {track: TimeLeft(*rows[index].tolist()) for track, rows in left.items()},
                TimeLeft(*surgery[index].tolist()),
                TimeUntil(self._surgery.seconds, ending[index]),
                until[index],
                **{name: rows[index] for name, rows in extras.items()},
            )
            for index, time in enumerate(times.tolist())
        ]

    def instrument_likelihoods(self, process: Process, scores: Scores, gaps: np.ndarray) -> np.ndarray | None:
        """Return what each sample's instruments say of progress, as (samples, stages, 1, 1, visits).

        A recogniser's label scores already draw on the instruments. Beside those, they only tell how far
        the visit has come.
        """
        use = self.instrument_use
        if not use or use.track not in process.chain.tracks or INSTRUMENT not in scores:
            return None
        worth = np.tanh(gaps * self.settings.instrument_evidence)
        likelihoods = np.exp(worth[:, None, None] * use.log_likelihoods(scores[INSTRUMENT]))
        for track in scores.keys() & set(process.chain.tracks):
            scored = has_evidence(scores[track])
            likelihoods[scored] /= likelihoods[scored].mean(1, keepdims=True)
        quarters = np.arange(process.stages) * QUARTERS // process.stages
        labels = process.chain.labels_of(use.track)[process.state_of]
        return likelihoods[:, quarters][:, :, None, None, labels]

    def _until(self, scores: Scores, beliefs: Sequence[np.ndarray]) -> list[Until]:
        draws = [(futures, futures.draw(each)) for futures, each in zip(self._futures, beliefs, strict=True)]
        in_view: list[np.ndarray | None] = [None] * len(beliefs[0])
        if INSTRUMENT in scores:
            in_view = [None if np.isnan(row).any() else row for row in sigmoid(scores[INSTRUMENT])]
        return [
            Until([partial(futures.until, hidden[index], shown) for futures, hidden in draws])
            for index, shown in enumerate(in_view)
        ]

    def _seen(self, scores: Scores, count: int) -> list[frozenset[str]]:
        """Return the tracks that each sample speaks of: a step also tells its phase and its instruments."""
        seen: list[frozenset[str]] = [frozenset()] * count
        for track, rows in scores.items():
            told = set(self.outlooks[track].process.chain.tracks) if track in self.outlooks else {track}
            if self.instrument_use and self.instrument_use.track in told:
                told.add(INSTRUMENT)
            seen = [
                known | told if shown else known
                for known, shown in zip(seen, has_evidence(rows), strict=True)
            ]
        return seen


class Tracker:
    """Follows one recording, at a cost and memory per sample that do not grow with its length."""

    def __init__(self, forecaster: Forecaster, from_start: bool, metadata: Metadata) -> None:
        self._forecaster = forecaster
        self._beliefs = [
            process.start(from_start, prior_given(mixture.columns, metadata, process.prior))
            for process, mixture in zip(forecaster.processes, forecaster.mixtures, strict=True)
        ]
        self._filters = {
            track: EvidenceFilter(each, forecaster.settings, forecaster.visit_seconds.get(track))
            for track, each in forecaster.reliability.items()
        }
        self._time = 0.0 if from_start else None
        self._start = forecaster.mixtures[0].lead_in if from_start else 0.0  # or the first evidence

    def update(self, time: float, scores: Mapping[str, ArrayLike] | None) -> Forecast:
        """Take the sample at `time`, with one row of scores per track or None for "cannot tell".

        Samples may be dropped or unevenly spaced, but time must not run backwards.
        """
        return self.replay([time], {track: np.asarray(row)[None] for track, row in (scores or {}).items()})[0]

    def replay(self, times: ArrayLike, scores: Scores, at: ArrayLike | None = None) -> list[Forecast]:
        """Take many samples, and return the forecasts at all of them or at the sample numbers in `at`."""
        times, scores = checked(times, scores, self._forecaster.labels, self._time or 0.0)
        asked = np.arange(len(times))[slice(None) if at is None else np.asarray(at, int)]
        found: dict[int, Forecast] = {}
        size = BATCH // sum(belief.size for belief in self._beliefs) + 1
        for first in range(0, len(times), size):
            batch = slice(first, first + size)
            wanted = np.unique(asked[(asked >= first) & (asked < batch.stop)])
            beliefs = self._follow(times[batch], _rows(scores, batch), wanted - first)
            if len(wanted):
                forecasts = self._forecaster.forecasts(times[wanted], _rows(scores, wanted), beliefs)
                found.update(zip(wanted.tolist(), forecasts, strict=True))
        return [found[index] for index in asked.tolist()]

    def _follow(self, times: np.ndarray, scores: Scores, wanted: np.ndarray) -> list[np.ndarray]:
        """Move each chain's belief through these samples, and return its beliefs at the wanted ones."""
        for rows in scores.values():
            self._start = times[has_evidence(rows)].min(initial=self._start)
        clock = np.append(times[0] if self._time is None else self._time, times).clip(self._start)
        gaps = np.diff(clock).tolist()
        self._time = float(times[-1])
        evidence = {track: each.update(times, scores.get(track)) for track, each in self._filters.items()}
        places = {sample: place for place, sample in enumerate(wanted.tolist())}
        found = []
        for process, belief in zip(self._forecaster.processes, self._beliefs, strict=True):
            members = {track: self._forecaster.outlooks[track].current for track in process.chain.tracks}
            logs = np.sum(
                [np.matmul(evidence[track][:2], table.T) for track, table in members.items()], axis=0
            )
            lasting, recent = map(softmax, logs)
            progress = self._forecaster.instrument_likelihoods(process, scores, np.array(gaps))
            visits, kept = np.empty_like(lasting), np.empty((len(wanted), *belief.shape))
            for sample, gap in enumerate(gaps):
                likelihood = lasting[sample] if progress is None else lasting[sample] * progress[sample]
                process.forward(belief, gap, likelihood)
                visits[sample] = belief.reshape(-1, belief.shape[-1]).sum(0)
                if sample in places:
                    kept[places[sample]] = belief
            for track, table in members.items():
                chances = normalised(visits * recent) @ table
                recent *= self._filters[track].hysteresis(chances, evidence[track]) @ table.T
            kept *= recent[wanted, None, None, None]
            found.append(kept / kept.sum((1, 2, 3, 4), keepdims=True))
        return found


def _rows(scores: Scores, samples: slice | np.ndarray) -> Scores:
    return {track: rows[samples] for track, rows in scores.items()}
