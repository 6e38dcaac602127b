"""What the language model learns to read: each training case's state, and the answers that follow from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling_surgant.case_state import case_states
from modeling_surgant.forecast import Forecast
from modeling_surgant.modeling_recogniser import Recogniser, ScoreStream
from modeling_surgant.modeling_surgant import SurgAntModel
from processing_surgant.forecast_answers import forecast_value
from processing_surgant.frames import clip_samples
from processing_surgant.procedure import Procedure
from processing_surgant.questions import CANNOT_TELL, Question, questions_for
from surgant.features import CachedFeatures
from surgant.training.recogniser.donors import Donors
from surgant.training.recogniser.targets import LabelledCase

# A few round times are learnt from far fewer examples than every number would need.
ROUND_MINUTES = np.array([
    0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 21, 25, 30, 35, 40,
    50, 60, 75, 90, 105, 120, 150, 180, 210, 240, 300, 360, 420, 480, 600, 720,
])  # fmt: skip


class TrainingScores:
    """Online scores with a recogniser's real errors, for cases with or without video.

    A held-out case has its own. Any other labelled case has theirs laid over its labels. Where no case was
    held out, the recogniser scores the features.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        labelled: Sequence[LabelledCase],
        held_out: Mapping[LabelledCase, Tensor],
        seed: int,
    ) -> None:
        self._recogniser, self._held_out, self._seed = recogniser, held_out, seed
        self.labelled = {case.name: case for case in labelled if held_out}
        self._donors = Donors(recogniser.config, held_out) if held_out else None

    @torch.no_grad()
    def __call__(self, name: str, features: CachedFeatures | Tensor) -> dict[str, NDArray]:
        stream, device = ScoreStream(self._recogniser), self._recogniser.device
        if self._donors is None or (case := self.labelled.get(name)) is None:
            rows = stream.rows(features[:].to(device))
        elif (rows := self._held_out.get(case)) is None:  # type: ignore[assignment]
            random = np.random.default_rng([self._seed, list(self.labelled).index(name)])
            rows = torch.from_numpy(self._donors.donated(case.targets.numpy(), random))
        scores = stream.in_time(rows.to(device), causal=True).cpu()
        return {track: each.numpy() for track, each in self._recogniser.by_track(scores).items()}


class ClipState(NamedTuple):
    """The state (frames, state_size) at each frame of a clip, and the forecast's answers at the last."""

    states: Tensor
    answers: dict[str, str]


class CaseStates:
    """Follows one case's online scores, and keeps the states of the clips that end at `samples`."""

    def __init__(
        self,
        model: SurgAntModel,
        procedure: Procedure,
        scores: dict[str, NDArray],
        samples: Sequence[int],
    ) -> None:
        workflow, fps, num_frames = model.recogniser.workflow, model.config.fps, model.config.num_frames
        assert workflow is not None
        self._workflow, self._scores, self._fps, self._num_frames = workflow, scores, fps, num_frames
        self._questions = questions_for(procedure)
        self._kept = np.unique(clip_samples(samples, num_frames))
        times = np.arange(len(next(iter(scores.values())))) / fps
        forecasts = workflow.forecasts(times, scores, at=self._kept)
        self._states = case_states(forecasts, workflow).half()
        self._answers = {
            sample: self._answered(forecasts[np.searchsorted(self._kept, sample)]) for sample in set(samples)
        }

    def since_start(self, sample: int) -> ClipState:
        """Return the clip that ends at a sample, as known from the whole recording until then."""
        places = np.searchsorted(self._kept, clip_samples(sample, self._num_frames))
        return ClipState(self._states[places].float(), self._answers[sample])

    def bare(self, sample: int) -> ClipState:
        """Return it as known from its own frames alone."""
        clip = clip_samples(sample, self._num_frames)
        scores = {track: rows[clip] for track, rows in self._scores.items()}
        forecasts = self._workflow.forecasts(np.arange(len(clip)) / self._fps, scores, from_start=False)
        return ClipState(case_states(forecasts, self._workflow), self._answered(forecasts[-1]))

    def _answered(self, forecast: Forecast) -> dict[str, str]:
        return {task: _answer(question, forecast) for task, question in self._questions.items()}


def _answer(question: Question, forecast: Forecast) -> str:
    value = forecast_value(question, forecast)
    if isinstance(value, float):
        value = float(ROUND_MINUTES[np.abs(ROUND_MINUTES - value).argmin()])
    return CANNOT_TELL if value is None else question.answer(value)
