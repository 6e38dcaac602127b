"""The case's state at a moment as numbers, which the fusion block reads beside the frame's features."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from .forecast import Choice, Forecast, TimeLeft
from .workflow import Workflow

# A time is told by its nearness to each of these, from 5 s to 10 hours, on a logarithmic scale.
LOG_SECONDS = np.linspace(np.log(5), np.log(36_000), 32)


def case_states(forecasts: Sequence[Forecast], workflow: Workflow) -> Tensor:
    """Return a row for each forecast: of each answer, the probabilities and the best value."""
    rows = [np.concatenate(list(_parts(forecast, workflow)), dtype=np.float32) for forecast in forecasts]
    return torch.from_numpy(np.stack(rows))


def state_size(workflow: Workflow) -> int:
    """Return the length of a row of `case_states`."""
    return case_states(workflow.forecasts([0], {}), workflow).shape[1]


def _parts(forecast: Forecast, workflow: Workflow) -> Iterator[np.ndarray]:
    yield np.array([track not in forecast.seen for track in workflow.labels])
    for track in forecast.current:
        for choice in (forecast.current[track], forecast.next[track]):
            yield from _chosen(choice, [choice.value])
        yield _soft_bins(forecast.left[track])
    yield _soft_bins(forecast.surgery_left)
    if forecast.remaining_phases:
        route, phases = forecast.remaining_phases.value, workflow.labels["phase"]
        yield np.array([phase in route for phase in phases])
        yield np.array([phase in route and 1 / (1 + route.index(phase)) for phase in phases])
    for instruments in filter(None, (forecast.instruments, forecast.next_instruments)):
        yield from _chosen(instruments, instruments.value)


def _chosen(choice: Choice, values: Sequence[str | None]) -> tuple[np.ndarray, np.ndarray]:
    return choice.probabilities, np.array([option in values for option in choice.options])


def _soft_bins(time: TimeLeft) -> np.ndarray:
    position = np.log(max(time.median, 1)).clip(LOG_SECONDS[0], LOG_SECONDS[-1])
    return np.exp(-0.5 * ((position - LOG_SECONDS) / (LOG_SECONDS[1] - LOG_SECONDS[0])) ** 2)
