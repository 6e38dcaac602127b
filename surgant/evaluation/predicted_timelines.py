"""Another recogniser's timelines, in any format that labels can have."""

import math
from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

from modeling_surgant.workflow import Workflow
from surgant import InputError
from surgant.analysis.decoding import CaseScores, analyse
from surgant.data.case import Case, Corpus, Split
from surgant.data.step_phases import phases_from_steps
from surgant.evaluation.source import Fold, Predictor
from surgant.inference.workflows import calibrate_workflow, fit_workflow, scores_from_timelines
from surgant.scoring.anticipation import anticipation_predictions, without_metadata
from surgant.scoring.predictions import analysis_predictions, frame_predictions
from surgant.scoring.queries import query_predictions
from surgant.scoring.targets import Predictions, Targets


class PredictedTimelines:
    """Gives `frame`, and `online` and `offline` from a workflow model that is fitted for each fold."""

    split: Split | None = None

    def __init__(self, path: Path, predicted: Corpus, *, fps: float) -> None:
        self.name, self._procedure, self._fps = str(path), predicted.procedure, fps
        self._cases = predicted.cases
        self._tracks = {track for case in self._cases.values() for track in case.tracks}
        if not self._tracks:
            raise InputError(f"{path} holds no timelines. Give answers in a file from `surgant questions`.")

    def covered(self, corpus: Corpus) -> Collection[str]:
        return self._cases.keys()

    def predictor(self, corpus: Corpus, number: int, fold: Fold) -> Predictor:
        workflow = fit_workflow(self._procedure, [corpus.cases[name] for name in fold.fit])
        if workflow is not None:
            cases = [corpus.cases[name] for name in fold.calibration if name in self._cases]
            workflow = calibrate_workflow(workflow, [(case, *self._evidence(case)) for case in cases])
        return partial(self._predict, workflow)

    def _predict(self, workflow: Workflow | None, targets: Targets) -> dict[str, Predictions]:
        systems = {"frame": frame_predictions(targets, self._scores(targets.case), is_graded=False)}
        if workflow is not None:
            workflow, scored = workflow.given(targets.case.metadata), self._evidence(targets.case)
            duration = len(scored.times) / self._fps
            analysis = analyse(self._procedure, workflow, scored, scored, duration=duration, fps=self._fps)
            systems |= analysis_predictions(targets, analysis)
            systems["online"] |= query_predictions(
                targets,
                workflow,
                scored,
                lambda count: {track: rows[:count] for track, rows in scored.scores.items()},
            )
            systems["online"] |= anticipation_predictions(targets, workflow, scored)
            systems |= without_metadata(targets, self._procedure, workflow, scored, analysis.timelines)
        return systems

    def _evidence(self, case: Case) -> CaseScores:
        """Leave out phases that merely follow from the predicted steps, which would count them twice."""
        times, scores = self._scores(case)
        tracks = self._cases[case.name].tracks
        if "step" in tracks and tracks.get("phase") == phases_from_steps(
            tracks["step"], self._procedure.tracks["step"]
        ):
            scores = {track: rows for track, rows in scores.items() if track != "phase"}
        return CaseScores(times, scores)

    def _scores(self, case: Case) -> CaseScores:
        """Whatever the predictions leave out of the case, a stretch or a whole track, is "cannot tell"."""
        predicted = self._cases[case.name]
        end = max(case.labelled_end, predicted.labelled_end)
        times = np.arange(max(1, math.ceil(end * self._fps))) / self._fps
        scores = scores_from_timelines(self._procedure, predicted.tracks, times)
        for track in self._tracks - scores.keys():
            scores[track] = np.full((len(times), len(self._procedure.tracks[track].labels)), np.nan)
        return CaseScores(times, scores)
