"""The time until each label: its truth, each system's estimates, and their scores."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.forecast import ARRIVAL_WEIGHT, capped_times, chances_within
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_visits import time_until
from processing_surgant.procedure import Procedure
from surgant.analysis.decoding import CaseScores, forecast_case
from surgant.metrics.anticipation import HORIZONS, anticipation_tallies
from surgant.metrics.tally import Tally
from surgant.procedures import builtin
from surgant.scoring.predictions import latest, online_predictions
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

SURGERY = "surgery_left"
# Keys of predictions and traces; no task has a capital. A track's estimates are `scores` of shape
# (moments, labels, horizons). Chances are of coming within the longest horizon, or ending by the true end.
UNTIL, CHANCE, RANK = "Until {}", "Chance {}", "Rank"
LAST_MINUTES = (5, 10, 30)
REFRESH_SECONDS = 4  # an estimate is held for this long, since each costs about a millisecond
BIN_SECONDS = 300  # of `clock`

BinnedWaits = dict[str, tuple[NDArray, NDArray]]  # by track: some moments' bins, and their true waits


def true_waits(targets: Targets) -> dict[str, NDArray]:
    """Return each track's true minutes until each label, as (moments, labels). Never is inf."""
    if SURGERY not in targets.tasks:
        return {}
    times = targets.times(SURGERY)
    return {
        track: np.column_stack([time_until(timeline, label, times) for label in _labels(targets, track)]) / 60
        for track, timeline in targets.case.tracks.items()
    }


def binned_waits(targets: Targets) -> BinnedWaits:
    """Collect what the baselines learn from one case, so that each fold need not read it again."""
    kept = slice(None, None, math.ceil(REFRESH_SECONDS * targets.fps))
    return {
        track: (_bins(targets)[kept], waits[kept].astype(np.float32))
        for track, waits in true_waits(targets).items()
    }


def anticipation_predictions(targets: Targets, workflow: Workflow, online: CaseScores) -> Predictions:
    """Return the estimates of the last forecast before each moment, and the chances that it gave."""
    if SURGERY not in targets.tasks:
        return {}
    stride, times = math.ceil(REFRESH_SECONDS * targets.fps), targets.times(SURGERY)
    samples, held = np.unique(latest(online.times, targets, SURGERY) // stride * stride, return_inverse=True)
    forecasts = workflow.forecasts(*online, at=samples)
    end = times[0] + 60 * np.array(targets.tasks[SURGERY].truth[0], float)
    ranks = np.array([each.ends_within(end - each.time) for each in forecasts])
    predictions = {RANK: TaskPredictions((), scores=ranks[held])}
    for track in targets.case.tracks.keys() & forecasts[0].until.keys():
        labels = _labels(targets, track)
        seconds = forecasts[0].until[track][labels[0]].seconds
        chances = np.array([each.until[track][label].chances for each in forecasts for label in labels])
        estimates = (
            np.column_stack([capped_times(seconds, chances, 60 * horizon) for horizon in HORIZONS]) / 60
        )
        within = chances_within(seconds, chances, 60 * max(HORIZONS))
        later = (within - chances[:, 0]) / (1 - chances[:, 0]).clip(1e-6)  # given that it is not there now
        later[chances[:, 0] > 0.5] = np.nan
        for key, rows in ((UNTIL, estimates), (CHANCE, later)):
            by_label = rows.reshape(len(samples), len(labels), *rows.shape[1:])
            predictions[key.format(track)] = TaskPredictions((), scores=by_label[held])
    return predictions


def without_metadata(
    targets: Targets, procedure: Procedure, workflow: Workflow, online: CaseScores, recognised: Container[str]
) -> dict[str, Predictions]:
    """Return the system `online_no_metadata`, for a case that has metadata."""
    if not targets.case.metadata:
        return {}
    workflow = workflow.given({})
    answers = online_predictions(targets, forecast_case(procedure, workflow, online), recognised)
    return {"online_no_metadata": answers | anticipation_predictions(targets, workflow, online)}


class AnticipationBaselines:
    """`constant` and `clock`: the training cases' median, weighted as the workflow model's is."""

    def __init__(self, cases: Iterable[BinnedWaits]) -> None:
        found: dict[str, list[tuple[NDArray, NDArray]]] = {}
        for case in cases:
            for track, binned in case.items():
                found.setdefault(track, []).append(binned)
        self._usual = {}  # by track, as (1 + bins, labels, horizons); the first is for any time
        for track, rows in found.items():
            bins, waits = map(np.concatenate, zip(*rows, strict=True))
            parts = [
                waits,
                *(waits[bins == each] if each in bins else waits for each in range(bins.max() + 1)),
            ]
            self._usual[track] = np.array([[list(_medians(column)) for column in part.T] for part in parts])

    def predict(self, targets: Targets) -> dict[str, Predictions]:
        """Return what each system says about a case."""
        systems: dict[str, Predictions] = {"constant": {}, "clock": {}}
        for track in self._usual.keys() & targets.case.tracks.keys() if SURGERY in targets.tasks else ():
            usual, rows = self._usual[track], _bins(targets) + 1
            for system, chosen in (("constant", 0 * rows), ("clock", rows * (rows < len(usual)))):
                systems[system][UNTIL.format(track)] = TaskPredictions((), scores=usual[chosen])
        return systems


def until_tallies(waits: Mapping[str, NDArray], predictions: Predictions) -> dict[str, Tally]:
    """Tally `TRACK_until_wmae@5` and its kin."""
    return {
        f"{track}_until_{name}@{horizon}": tally
        for track, truth in waits.items()
        if (said := predictions.get(UNTIL.format(track))) and said.scores is not None
        for place, horizon in enumerate(HORIZONS)
        for name, tally in anticipation_tallies(truth, said.scores[..., place], horizon).items()
    }


def last_minutes_tallies(truth: NDArray, predicted: NDArray) -> dict[str, Tally]:
    """Tally the error of the surgery's time left over its last minutes. A missing answer leaves no score."""
    errors = np.abs(predicted - truth)
    return {f"{SURGERY}_mae@{last}": Tally.mean(errors[truth <= last]) for last in LAST_MINUTES}


def _labels(targets: Targets, track: str) -> list[str]:
    """Cholec80's grasper and hook are there most of the time, and the field does not score them."""
    found = targets.questions[track].track
    assert found is not None
    is_cholec80 = found.names == builtin("cholec80").tracks["instrument"].names
    return [name for name in found.names if not (is_cholec80 and name in ("grasper", "hook"))]


def _bins(targets: Targets) -> NDArray[np.intp]:
    return (targets.times(SURGERY) // BIN_SECONDS).astype(np.intp)


def _medians(waits: NDArray) -> Iterator[float]:
    waits = waits[waits > 0]
    for horizon in HORIZONS:
        capped, weights = np.minimum(waits, horizon), np.where(waits < horizon, ARRIVAL_WEIGHT, 1)
        yield float(np.quantile(capped, 0.5, weights=weights, method="inverted_cdf")) if len(waits) else 0.0
