"""The time until each label and instrument, from futures that were played once and are drawn from.

Exact tables would need a survival curve for each label from each hidden state. One played future serves
every label at once, and costs only the moves that it makes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .forecast import QUANTILES, TimeUntil
from .workflow_instruments import INSTRUMENT, QUARTERS, InstrumentUse
from .workflow_outlook import recalibrated
from .workflow_process import Process
from .workflow_visits import Labels

DRAWS = 512  # for each forecast
MOST_FUTURES, FEWEST_FUTURES = 1024, 8  # from one state, by how common it is
MOST_MOVES = 2**22  # in all futures together, roughly
ODDS = 512  # a successor's chance is rounded to one in this many
TIMES = 128
LONGEST = 65504.0  # seconds, or 18 hours: the most that half precision holds


class Futures:
    """Operations played to their end from the start of each state, at the usual pace."""

    def __init__(
        self, process: Process, labels: Labels, use: InstrumentUse | None, levels: ArrayLike = QUANTILES
    ) -> None:
        chain, self._process, self._levels = process.chain, process, levels
        self._use = use if use and use.track in chain.tracks else None
        self.labels = {
            track: labels[track] for track in (*chain.tracks, *([INSTRUMENT] if self._use else []))
        }
        sizes = [len(labels[track]) for track in chain.tracks]
        self._columns = chain.states + np.cumsum([0, *sizes[:-1]])  # (states, tracks)
        self._width = sum(map(len, self.labels.values()))
        self._instruments = slice(sum(sizes), self._width)
        # The same draws serve every forecast, so that one changes only as the belief does.
        rng = np.random.RandomState(0)
        self._draws = _stratified(rng, 2 + process.stages + self._width - sum(sizes))

    def draw(self, beliefs: np.ndarray) -> np.ndarray:
        """Return evenly spread draws from each belief, as flat indices of its hidden states."""
        levels = (np.arange(DRAWS) + 0.5) / DRAWS
        return np.array([np.searchsorted(belief.cumsum(), levels) for belief in beliefs], np.int32)

    def until(self, hidden: np.ndarray, in_view: np.ndarray | None) -> dict[str, dict[str, TimeUntil]]:
        """Finish each drawn visit, follow it with a played future, and count when each label comes."""
        process, (firsts, counts, futures) = self._process, self._played
        shape = (process.stages, *process.prior.shape, len(process.state_of))
        stage, kind, pace, visit = np.unravel_index(hidden, shape)
        which, onward, stages, instruments = np.split(self._draws, [1, 2, 2 + process.stages], axis=1)
        to_pass = np.arange(process.stages) >= stage[:, None]
        rest = -(np.log(stages) * to_pass).sum(1) / process.rates[kind, visit]
        state = self._successors[kind, visit, (onward[:, 0] * ODDS).astype(int)]
        waits = rest[:, None] + futures[firsts[kind, state] + (which[:, 0] * counts[kind, state]).astype(int)]
        np.put_along_axis(waits, self._columns[process.state_of[visit]], 0, 1)
        if self._use:
            labels = process.chain.labels_of(self._use.track)[process.state_of[visit]]
            shares = self._use.waits(labels, 1 + stage * QUARTERS // process.stages, instruments, in_view)
            waits[:, self._instruments] = np.minimum(waits[:, self._instruments], shares * rest[:, None])
        chances = self._counted(waits * process.paces[pace, None])
        present, later = chances[:, :1], chances[:, -1:] - chances[:, :1]
        columns = iter(present + later * recalibrated((chances - present) / later.clip(1e-9), self._levels))
        return {
            track: {name: TimeUntil(self._seconds, next(columns)) for name in names}
            for track, names in self.labels.items()
        }

    @cached_property
    def _seconds(self) -> np.ndarray:
        longest = 1.01 * LONGEST * self._process.paces.max()
        return np.append(0, np.geomspace(self._process.tick / 2, longest, TIMES))

    def _counted(self, waits: np.ndarray) -> np.ndarray:
        """Return the share of each column's waits that are over by each time, as (columns, times)."""
        seconds = self._seconds
        steps = np.log(waits.clip(seconds[1], seconds[-1]) / seconds[1]) / np.log(seconds[2] / seconds[1])
        bins = (np.ceil(steps - 1e-9).astype(int) + (waits > 0)) + np.isinf(waits)
        size = len(seconds) + 1
        counts = np.bincount((bins + size * np.arange(self._width)).ravel(), minlength=size * self._width)
        return counts.reshape(self._width, size)[:, :-1].cumsum(1) / len(waits)

    @cached_property
    def _successors(self) -> np.ndarray:
        """Each visit's successors, each as often as it is likely, as (kinds, visits, ODDS)."""
        table = self._process.successors
        offsets = np.random.RandomState(0).rand(*table.shape[:2], 1)
        reached = (table.cumsum(2) * ODDS + offsets).astype(np.int32).clip(max=ODDS)
        reached[..., -1] = ODDS
        states = np.tile(np.arange(table.shape[2], dtype=np.int16), offsets.size)
        return states.repeat(np.diff(reached, prepend=0).ravel()).reshape(*table.shape[:2], ODDS)

    @cached_property
    def _played(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (kind, state or end)'s first future and number of them, and the futures' seconds by label."""
        process, rng = self._process, np.random.RandomState(0)
        length = process.entries.sum(1).max()
        wanted = np.sqrt(process.entries.clip(0, 1))
        counts = (wanted * min(MOST_FUTURES, 2 * MOST_MOVES / length / wanted.sum())).clip(FEWEST_FUTURES)
        counts = np.pad(counts.astype(int), ((0, 0), (0, 1)), constant_values=1)
        kind, state = np.divmod(np.arange(counts.size).repeat(counts.ravel()), counts.shape[1])
        futures = np.full((len(state), self._width), np.inf, np.float32)
        rows, clock, end = np.arange(len(state)), np.zeros(len(state)), len(process.chain.states)
        longer = process.shares.cumsum(0)[:-1]
        for _ in range(int(20 * length) + 20):  # rounding may have closed a loop's only way out
            going = state != end
            rows, kind, state, clock = rows[going], kind[going], state[going], clock[going]
            visit = state + end * (rng.rand(len(rows)) > longer[:, state]).sum(0)
            seconds = rng.standard_gamma(process.stages, len(rows)) / process.rates[kind, visit]
            for columns in self._columns.T:
                np.minimum.at(futures.ravel(), rows * self._width + columns[state], clock.astype(np.float32))
            if self._use:
                known = futures[rows, self._instruments]
                labels = process.chain.labels_of(self._use.track)[state]
                shares = self._use.waits(labels, np.zeros_like(labels), rng.rand(*known.shape))
                futures[rows, self._instruments] = np.minimum(
                    known, clock[:, None] + shares * seconds[:, None]
                )
            clock += seconds
            state = self._successors[kind, visit, rng.randint(ODDS, size=len(rows))].astype(int)
        futures[futures > LONGEST] = np.inf
        return counts.cumsum().reshape(counts.shape) - counts, counts, futures.astype(np.float16)


def _stratified(rng: np.random.RandomState, columns: int) -> np.ndarray:
    """Return uniform draws of which each column is evenly spread: a Latin hypercube."""
    return (rng.rand(DRAWS, columns).argsort(0) + 0.5) / DRAWS


class Until(Mapping[str, Mapping[str, TimeUntil]]):
    """A forecast's `until`, worked out when it is first read."""

    def __init__(self, parts: Sequence[Callable[[], dict[str, dict[str, TimeUntil]]]]) -> None:
        self._parts = parts

    @cached_property
    def _tracks(self) -> dict[str, dict[str, TimeUntil]]:
        return {track: labels for part in self._parts for track, labels in part().items()}

    def __getitem__(self, track: str) -> Mapping[str, TimeUntil]:
        return self._tracks[track]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tracks)

    def __len__(self) -> int:
        return len(self._tracks)
