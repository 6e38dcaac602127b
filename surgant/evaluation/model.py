"""A checkpoint, or a folder with one for each fold. The only source that needs torch."""

import logging
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.analysis.decoding import CaseScores, analyse, forecast_case
from surgant.data.case import Case, Corpus
from surgant.data.leaks import refuse_trained_on
from surgant.data.splits import FOLDS_FILE, load_folds
from surgant.evaluation.source import Fold, Predictor
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.inference.running_case import RunningCase
from surgant.scoring.anticipation import anticipation_predictions, without_metadata
from surgant.scoring.predictions import (
    analysis_predictions,
    frame_predictions,
    latest,
    online_predictions,
    with_presence_scores,
)
from surgant.scoring.queries import query_predictions
from surgant.scoring.scorer import LANGUAGE_MODEL
from surgant.scoring.targets import Predictions, Targets
from surgant.video import open_video

logger = logging.getLogger(__name__)


class Model:
    """Gives `frame`, `online`, `offline` and `language_model`, as far as the checkpoint has them.

    The rows that end in `_swapped` are the control: the same questions, with another case's video.
    """

    def __init__(self, model: str | Path | Checkpoint, *, generates: bool, control: bool = True) -> None:
        self.name = str(model.folder or "the model") if isinstance(model, Checkpoint) else str(model)
        self._model, self._generates, self._control = model, generates, control
        index = Path(self.name, FOLDS_FILE)
        self.folds = load_folds(index) if not isinstance(model, Checkpoint) and index.is_file() else None
        self.checkpoint = lru_cache(1)(self._load)  # one fold's weights at a time
        self.split = None if self.folds else self.checkpoint(0).split

    def covered(self, corpus: Corpus) -> Collection[str]:
        return [name for name, case in corpus.cases.items() if case.parts]

    def predictor(self, corpus: Corpus, number: int, fold: Fold) -> Predictor:
        checkpoint = self.checkpoint(number if self.folds else 0)
        if _label_names(checkpoint.procedure) != _label_names(corpus.procedure):
            raise InputError(f"{self.name} has other labels than the first model. Evaluate it on its own.")
        if not checkpoint.trained_on:
            logger.warning(f"{self.name} has no record of its training cases, so a leak cannot be ruled out.")
        refuse_trained_on([corpus.cases[name] for name in fold.test], checkpoint.trained_on)
        # The control shows another test case's video or, if there is none, a validation or training case's.
        names = fold.test if len(fold.test) > 1 else (*fold.test, *fold.calibration, *fold.fit)
        control_cases = [corpus.cases[name] for name in names if corpus.cases[name].parts]
        return partial(self._predict, checkpoint, control_cases)

    def _load(self, number: int) -> Checkpoint:
        return load_checkpoint(Path(self.name, f"fold-{number + 1}") if self.folds else self._model)

    def _predict(
        self, checkpoint: Checkpoint, control_cases: list[Case], targets: Targets
    ) -> dict[str, Predictions]:
        checkpoint = checkpoint.given(targets.case.metadata, warn=False)
        running = _read(checkpoint, targets.case)
        frame, online, offline = (
            CaseScores(running.times, scores) for scores in (running.frame, running.online, running.offline)
        )
        systems = self._language_model(running, running.times, targets)
        systems["frame"] = frame_predictions(targets, frame, is_graded=True)
        by_system = {"online": online, "offline": offline}
        if workflow := checkpoint.workflow:
            duration, fps = running.duration, checkpoint.sampling.fps
            analysis = analyse(checkpoint.procedure, workflow, online, offline, duration=duration, fps=fps)
            for name, predictions in analysis_predictions(targets, analysis).items():
                systems[name] = with_presence_scores(targets, predictions, by_system[name])
            systems["online"] |= query_predictions(targets, workflow, online, running.offline_until)
            systems["online"] |= anticipation_predictions(targets, workflow, online)
            systems |= without_metadata(targets, checkpoint.procedure, workflow, online, analysis.timelines)
        else:
            systems |= {n: frame_predictions(targets, each, is_graded=True) for n, each in by_system.items()}
        if self._control and len(control_cases) > 1:
            place = [case.name for case in control_cases].index(targets.case.name)
            other = _read(checkpoint, control_cases[(place + 1) % len(control_cases)])
            control = self._control_systems(other, running.times, targets, systems["online"])
            systems |= {f"{name}_swapped": predictions for name, predictions in control.items()}
        return systems

    def _control_systems(
        self, other: RunningCase, times: NDArray, targets: Targets, tasks: Collection[str]
    ) -> dict[str, Predictions]:
        """Answer at `times` from another case's video. `tasks` are those that `online` answers."""
        checkpoint, played = other.checkpoint, _looped(other, times)
        systems = self._language_model(other, times, targets)
        if checkpoint.workflow:
            online = CaseScores(times, {track: rows[played] for track, rows in other.online.items()})
            forecasts = forecast_case(checkpoint.procedure, checkpoint.workflow, online)
            predictions = online_predictions(targets, forecasts, tasks)
            systems["online"] = with_presence_scores(targets, predictions, online)
        return systems

    def _language_model(
        self, running: RunningCase, times: NDArray, targets: Targets
    ) -> dict[str, Predictions]:
        if not (self._generates and (answerer := running.checkpoint.answerer)):
            return {}
        played = _looped(running, times)
        samples = {task: played[latest(times, targets, task)] for task in targets.tasks}
        answer = partial(answerer.answer, running.features, states=running.states())
        return {LANGUAGE_MODEL: _generated(answer, targets, samples)}


def _looped(running: RunningCase, times: NDArray) -> NDArray[np.intp]:
    """Return the video's sample at each of `times`. A video that is shorter starts again."""
    return np.arange(len(times)) % len(running.times)


def _label_names(procedure: Procedure) -> dict[str, tuple[str, ...]]:
    return {name: track.names for name, track in procedure.tracks.items()}


def _read(checkpoint: Checkpoint, case: Case) -> RunningCase:
    with open_video(case.parts) as video:
        return checkpoint.read(video)


def _generated(
    answer: Callable[..., list[str]], targets: Targets, samples: dict[str, NDArray]
) -> Predictions:
    """Ask the questions of the selected moments. The model is given their wordings and nothing else."""
    sentences = {
        task: [""] * len(target.samples) for task, target in targets.tasks.items() if target.wordings
    }
    asked = [
        (task, index)
        for task in sentences
        for index in np.flatnonzero(targets.tasks[task].at(targets.selection)).tolist()
    ]
    answers = answer(
        [samples[task][index] for task, index in asked],
        [targets.tasks[task].wordings[index] for task, index in asked],
    )
    for (task, index), sentence in zip(asked, answers, strict=True):
        sentences[task][index] = sentence
    return {task: targets.parsed(task, predicted) for task, predicted in sentences.items()}
