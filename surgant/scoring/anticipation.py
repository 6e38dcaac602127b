"""The time until each label: its truth, each system's estimates, and their scores."""

import math
from collections.abc import Container, Iterable, Mapping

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
_MINUTES = np.arange(20 * max(HORIZONS) + 1) / 20  # where the baselines' counts start; the last has no end

BinnedWaits = dict[str, NDArray]  # by track, as (bins, labels, minutes): the moments with each true wait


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
    """Count what the baselines learn from one case, so that each fold need not read it again."""
    found = {}
    for track, waits in true_waits(targets).items():
        moments, labels = np.nonzero(waits > 0)
        bins, cells = _bins(targets), np.searchsorted(_MINUTES[1:], waits[moments, labels], "right")
        found[track] = np.zeros((bins[-1] + 1, waits.shape[1], len(_MINUTES)), np.int32)
        np.add.at(found[track], (bins[moments], labels, cells), 1)
    return found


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
        found: dict[str, list[NDArray]] = {}
        for case in cases:
            for track, counts in case.items():
                found.setdefault(track, []).append(counts)
        self._usual = {}  # by track, as (1 + bins, labels, horizons); the first is for any time
        for track, by_case in found.items():
            total = np.zeros((1 + max(map(len, by_case)), *by_case[0].shape[1:]))
            for counts in by_case:
                total[1 : 1 + len(counts)] += counts
            total[0] = total.sum(0)
            total = np.where(total.any(2, keepdims=True), total, total[0])
            self._usual[track] = np.stack([_medians(total, horizon) for horizon in HORIZONS], -1)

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


def _medians(counts: NDArray, horizon: float) -> NDArray:
    reached = (counts * np.where(horizon > _MINUTES, ARRIVAL_WEIGHT, 1)).cumsum(-1)
    return np.minimum(_MINUTES[(reached < reached[..., -1:] / 2).sum(-1)] + _MINUTES[1] / 2, horizon)
