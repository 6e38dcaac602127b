"""From procedures, cases and timelines to the workflow model's plain arrays, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_calibration import Example
from modeling_surgant.workflow_evidence import Scores
from processing_surgant.procedure import Procedure
from surgant.data.case import Case
from surgant.data.importers.headings import words_of
from surgant.data.timeline import UNLABELLED, Segment, Timeline

CERTAIN = 20.0  # the score gap that stands for a hard label
_SURELY_CUT_SHORT = 1e9
# A column with one of these words tells how long the case took, which no forecast can know.
_HINDSIGHT = {
    "duration",
    "length",
    "time",
    "end",
    "stop",
    "minutes",
    "min",
    "mins",
    "seconds",
    "frames",
    "total",
}


def fit_workflow(procedure: Procedure, cases: Iterable[Case]) -> Workflow | None:
    """Learn from the cases' labels; they need no video. Returns None if none has an exclusive track."""
    cases = list(cases)
    labelled = [case.tracks for case in cases]
    exclusive = {name: procedure.tracks[name].names for name in procedure.exclusive_tracks}
    if not any(tracks.get(name) for tracks in labelled for name in exclusive):
        return None
    overlapping = {name: track.names for name, track in procedure.tracks.items() if not track.exclusive}
    phase_of = {}
    if "phase" in exclusive and "step" in exclusive:
        phases, steps = procedure.tracks["phase"], procedure.tracks["step"].labels
        phase_of = {step.name: phase.name for step in steps if (phase := phases.find(step.phase or ""))}
    metadata = [
        {k: v for k, v in case.metadata.items() if _HINDSIGHT.isdisjoint(words_of(k))} for case in cases
    ]
    return Workflow.fit(exclusive, labelled, overlapping=overlapping, phase_of=phase_of, metadata=metadata)


def calibrate_workflow(workflow: Workflow, readings: Iterable[tuple[Case, ArrayLike, Scores]]) -> Workflow:
    """Tune a workflow model to a recogniser, from `(case, times, scores)` of cases it never trained on."""
    return workflow.calibrated(Example(times, scores, case.tracks) for case, times, scores in readings)


def scores_from_timelines(
    procedure: Procedure, timelines: Mapping[str, Timeline], times: ArrayLike
) -> dict[str, np.ndarray]:
    """Return the scores of a recogniser that gave these hard labels. Unlabelled time is "cannot tell"."""
    scores = {}
    for name, timeline in timelines.items():
        track = procedure.tracks[name]
        if track.exclusive:
            ids = timeline.label_ids(times, track.names)[:, None]
            said = np.where(ids == np.arange(len(track.names)), 0.0, -CERTAIN)
            scores[name] = np.where(ids == UNLABELLED, np.nan, said)
        else:
            scores[name] = np.where(timeline.presence(times, track.names), CERTAIN, -CERTAIN)
    return scores


def decode_timelines(
    workflow: Workflow,
    times: ArrayLike,
    scores: Scores,
    duration: float,
    *,
    from_start: bool = True,
    is_over: bool = True,
) -> dict[str, Timeline]:
    """Return `Workflow.timeline` as timelines whose segments carry a confidence.

    Pass `is_over=False` for an operation under way, or its last samples are drawn to the labels that end one.
    """
    if not is_over:
        workflow = replace(workflow, settings=replace(workflow.settings, cut_short=_SURELY_CUT_SHORT))
    found = workflow.timeline(times, scores, duration, from_start=from_start)
    return {track: Timeline(Segment(*span) for span in spans) for track, spans in found.items()}
