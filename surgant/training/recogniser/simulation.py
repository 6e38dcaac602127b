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
from surgant.training.recogniser.donors import Donors
from surgant.training.recogniser.targets import LabelledCase

LONGEST = 512  # steps in a sequence
# The largest change of a phase's speed, as a natural logarithm. Durations are the workflow model's to learn.
PACE = 1.0
LATE_START_SHARE = 0.25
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
        self._donors = Donors(config, donors)
        self._real_share = min(1, len(donors) / CASES_FOR_REAL_SEQUENCES) / 2

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        random, donors = np.random.default_rng([self._seed, index]), self._donors
        if random.random() < self._real_share:
            own = np.flatnonzero(donors.owner == random.integers(donors.owner[-1] + 1))
            steps = own[self._steps(donors.phase[own], random)]
            rows, targets = donors.rows[steps], donors.truth[steps]
        else:
            targets = self._timelines[int(random.integers(len(self._timelines)))].targets.numpy()
            targets = targets[self._steps(donors.phases(targets), random)]
            rows = donors.donated(targets, random)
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


def collate(sequences: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Pad with NaN, which the model and the loss both ignore."""
    return {name: pad_sequence([each[name] for each in sequences], True, torch.nan) for name in sequences[0]}
