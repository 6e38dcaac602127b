"""Lays the scores of a few cases, with their real errors, over any case's labels."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from configuration_surgant import RecogniserConfig
from surgant.training.recogniser.targets import LabelledCase, track_columns

CANDIDATES = 12  # donor frames among which the one with the most similar labels is taken


class Donors:
    """The rows of scored cases, end to end, with each one's truth, case and phase."""

    def __init__(self, config: RecogniserConfig, donors: Mapping[LabelledCase, Tensor]) -> None:
        self._labels = sum(config.track_sizes)
        self.rows = np.concatenate([rows.numpy() for rows in donors.values()])
        self.truth = np.concatenate([case.targets.numpy() for case in donors])
        self.owner = np.repeat(np.arange(len(donors)), [len(rows) for rows in donors.values()])
        tracks = list(track_columns(config.tracks))
        self._finest = max(
            (columns for track, columns in tracks if track["exclusive"]), key=_width, default=None
        )
        self.phase = self.phases(self.truth)
        shown = ~np.isnan(self.rows).any(1)
        self._by_state = {
            (label, state): self.rows[shown & (self.truth[:, label] == state), label - self._labels]
            for track, columns in tracks
            if not track["exclusive"]
            for label in range(columns.start, columns.stop)
            for state in (0, 1)
        }

    def donated(self, targets: NDArray, random: np.random.Generator) -> NDArray:
        """Stretch one donor's run of each phase over the target's, which keeps errors that last."""
        phases, chosen = self.phases(targets), random.integers(len(self.rows), size=len(targets))
        for phase in np.intersect1d(phases, self.phase):
            steps, pool = np.flatnonzero(phases == phase), np.flatnonzero(self.phase == phase)
            pool = pool[self.owner[pool] == random.choice(np.unique(self.owner[pool]))]
            places = np.linspace(random.uniform(0, 0.4), random.uniform(0.6, 1), len(steps)) * len(pool)
            spread = np.geomspace(1, len(pool) / 2 + 1, CANDIDATES)
            near = pool[
                (places[:, None] + spread * random.normal(size=(len(steps), CANDIDATES))).astype(int)
                % len(pool)
            ]
            unlike = (self.truth[near] != targets[steps, None]).sum(2)
            chosen[steps] = near[np.arange(len(steps)), unlike.argmin(1)]
        rows = self.rows[chosen]
        for (label, state), scores in self._by_state.items():  # instruments that the donor's frame has wrong
            wrong = (targets[:, label] == state) & (self.truth[chosen, label] != state)
            if len(scores):
                rows[wrong, label - self._labels] = random.choice(scores, wrong.sum())
        return rows

    def phases(self, targets: NDArray) -> NDArray[np.int64]:
        if self._finest is None:
            return np.zeros(len(targets), int)
        finest = targets[:, self._finest]
        return np.where(np.isnan(finest[:, 0]), -1, finest.argmax(1))


def _width(columns: slice) -> int:
    return columns.stop - columns.start
