"""Sequences for the temporal model: any case's labels, with a recogniser's real errors laid over them.

So cases without video teach it too. The errors are those of held-out cases, wherever two can be held out.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from configuration_surgant import RecogniserConfig
from surgant.training.recogniser.targets import LabelledCase, track_columns

LONGEST = 512  # steps in a sequence
# The largest change of a phase's speed, as a natural logarithm. Durations are the workflow model's to learn.
PACE = 1.0
LATE_START_SHARE = 0.25
CANDIDATES = 12  # donor frames among which the one with the most similar labels is taken
NOISE = 0.3  # the spread of what is added to each label's logit: once for a sequence, and again at each step
CASES_FOR_REAL_SEQUENCES = 20  # with so many scored cases, half of the sequences are theirs as they are


class SimulatedCases(Dataset):
    """`donors` holds scored cases' rows, as the temporal model reads them. `timelines` need only labels."""

    def __init__(
        self,
        config: RecogniserConfig,
        timelines: Sequence[LabelledCase],
        donors: Mapping[LabelledCase, Tensor],
        count: int,
        seed: int,
    ) -> None:
        self._timelines, self._count, self._seed = timelines, count, seed
        self._stride, self._labels = config.temporal_stride, sum(config.track_sizes)
        self._rows = np.concatenate([rows.numpy() for rows in donors.values()])
        self._truth = np.concatenate([case.targets.numpy() for case in donors])
        self._owner = np.repeat(np.arange(len(donors)), [len(rows) for rows in donors.values()])
        tracks = list(track_columns(config.tracks))
        self._finest = max(
            (columns for track, columns in tracks if track["exclusive"]), key=_width, default=None
        )
        self._phase = self._phases(self._truth)
        shown = ~np.isnan(self._rows).any(1)
        self._by_state = {
            (label, state): self._rows[shown & (self._truth[:, label] == state), label - self._labels]
            for track, columns in tracks
            if not track["exclusive"]
            for label in range(columns.start, columns.stop)
            for state in (0, 1)
        }
        self._real_share = min(1, len(donors) / CASES_FOR_REAL_SEQUENCES) / 2

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        random = np.random.default_rng([self._seed, index])
        if random.random() < self._real_share:
            own = np.flatnonzero(self._owner == random.integers(self._owner[-1] + 1))
            steps = own[self._steps(self._phase[own], random)]
            rows, targets = self._rows[steps], self._truth[steps]
        else:
            targets = self._timelines[int(random.integers(len(self._timelines)))].targets.numpy()
            targets = targets[self._steps(self._phases(targets), random)]
            rows = self._donated(targets, random)
        scores = rows[:, -self._labels :]
        scores += NOISE * (random.normal(size=self._labels) + random.normal(size=scores.shape))
        return {"rows": torch.from_numpy(rows), "targets": torch.from_numpy(targets)}

    def _steps(self, phases: NDArray, random: np.random.Generator) -> NDArray[np.int64]:
        """Return the samples of a sequence, in which each phase runs at a speed of its own."""
        slowness = np.exp(random.uniform(-PACE, PACE, phases.max() + 2))[phases + 1]
        ends = np.cumsum(slowness) / self._stride
        is_late = random.random() < max(LATE_START_SHARE, 1 - LONGEST / ends[-1])
        start = random.uniform(0, 0.75 * ends[-1]) if is_late else 0
        return np.searchsorted(ends, np.arange(start, ends[-1])[:LONGEST])

    def _donated(self, targets: NDArray, random: np.random.Generator) -> NDArray:
        """Stretch one donor's run of each phase over the target's, which keeps errors that last."""
        phases, chosen = self._phases(targets), random.integers(len(self._rows), size=len(targets))
        for phase in np.intersect1d(phases, self._phase):
            steps, pool = np.flatnonzero(phases == phase), np.flatnonzero(self._phase == phase)
            pool = pool[self._owner[pool] == random.choice(np.unique(self._owner[pool]))]
            places = np.linspace(random.uniform(0, 0.4), random.uniform(0.6, 1), len(steps)) * len(pool)
            spread = np.geomspace(1, len(pool) / 2 + 1, CANDIDATES)
            near = pool[
                (places[:, None] + spread * random.normal(size=(len(steps), CANDIDATES))).astype(int)
                % len(pool)
            ]
            unlike = (self._truth[near] != targets[steps, None]).sum(2)
            chosen[steps] = near[np.arange(len(steps)), unlike.argmin(1)]
        rows = self._rows[chosen]
        for (label, state), scores in self._by_state.items():  # instruments that the donor's frame has wrong
            wrong = (targets[:, label] == state) & (self._truth[chosen, label] != state)
            if len(scores):
                rows[wrong, label - self._labels] = random.choice(scores, wrong.sum())
        return rows

    def _phases(self, targets: NDArray) -> NDArray[np.int64]:
        if self._finest is None:
            return np.zeros(len(targets), int)
        finest = targets[:, self._finest]
        return np.where(np.isnan(finest[:, 0]), -1, finest.argmax(1))


def collate(sequences: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Pad with NaN, which the model and the loss both ignore."""
    return {name: pad_sequence([each[name] for each in sequences], True, torch.nan) for name in sequences[0]}


def _width(columns: slice) -> int:
    return columns.stop - columns.start
