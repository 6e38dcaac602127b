"""The queries' scores. A system predicts them under the key `QUERIES`, in the order of `Targets.queries`."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_evidence import Scores
from processing_surgant.procedure import Procedure
from processing_surgant.questions import Value, planning_track
from surgant.analysis.decoding import CaseScores
from surgant.inference.query_answers import CaseSoFar
from surgant.metrics.tally import Tally
from surgant.scoring.targets import Predictions, Targets, TaskPredictions

QUERIES = "Queries"  # no track has a capital
QUERY_METRICS = (
    *("history_accuracy", "happened_accuracy", "started_mae", "time_spent_mae", "time_until_mae"),
    *("ends_within_brier", "pace_accuracy", "elapsed_mae"),
)


def query_predictions(
    targets: Targets, workflow: Workflow, online: CaseScores, scores_until: Callable[[int], Scores]
) -> Predictions:
    """Answer as `surgant ask` does. `scores_until` gives so many samples' scores, judged from them alone."""
    if not targets.queries:
        return {}
    samples = np.searchsorted(online.times, [truth.time + 1e-9 for truth in targets.queries], "right") - 1
    asked = np.unique(samples).tolist()
    moments = {
        sample: CaseSoFar(workflow, forecast, online.times[: sample + 1], partial(scores_until, sample + 1))
        for sample, forecast in zip(asked, workflow.forecasts(*online, at=asked), strict=True)
    }
    values = [
        moments[n].value(truth.query) for n, truth in zip(samples.tolist(), targets.queries, strict=True)
    ]
    # As with the current label, a track that the system does not recognise is not held against it.
    recognised = {*online.scores, *(["phase"] if "step" in online.scores else [])}
    answered = [not truth.query.track or truth.query.track.name in recognised for truth in targets.queries]
    return {QUERIES: TaskPredictions(values, answered=answered)}


def query_metrics(procedure: Procedure) -> list[str]:
    """Return the headline metrics that a procedure's queries may have."""
    return [
        prefix + metric
        for prefix in ("", *(f"{track}_" for track in procedure.tracks))
        for metric in QUERY_METRICS
    ]


def query_tallies(targets: Targets, predicted: TaskPredictions) -> dict[str, Tally]:
    """Tally each task. None counts as wrong, as the worst Brier score, and towards withholding an MAE."""
    by_task: dict[tuple[str, str], list[tuple[Value, Value | None]]] = defaultdict(list)
    truths, planning = targets.queries, planning_track(targets.procedure)
    answered = predicted.answered or [True] * len(truths)
    for truth, value, is_answered in zip(truths, predicted.values, answered, strict=True):
        if is_answered:
            # Each track has its own score, since a system may recognise only some.
            track = truth.query.track
            prefix = f"{track.name}_" if track and track.name != planning else ""
            by_task[prefix + truth.query.task, truth.query.kind].append((truth.value, value))
    tallies = {}
    for (task, kind), pairs in by_task.items():
        tallies[f"{task}_unparsed"] = Tally.percent([value is None for _, value in pairs])
        if kind not in ("minutes", "percent"):
            tallies[f"{task}_accuracy"] = Tally.percent([true == value for true, value in pairs])
            continue
        errors = np.abs(np.subtract(*np.array(pairs, float).T))
        if kind == "minutes":
            tallies[f"{task}_mae"] = Tally.mean(errors[~np.isnan(errors)])
        else:
            tallies[f"{task}_brier"] = Tally.mean(np.fmin(errors, 100) ** 2 / 100)
    return tallies
