"""A checkpoint of either kind, or a folder with one for each fold. The only source that needs torch."""

import logging
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.leaks import refuse_trained_on
from surgant.data.splits import FOLDS_FILE, load_folds
from surgant.evaluation.exam import Exam, Replies
from surgant.evaluation.recognition import Recognition, frame_replies, latest, offline_replies, online_replies
from surgant.evaluation.source import LANGUAGE_MODEL, Fold, Respondent
from surgant.inference.checkpoint import Checkpoint, Reading, load_checkpoint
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

    def respondent(self, corpus: Corpus, number: int, fold: Fold) -> Respondent:
        checkpoint = self.checkpoint(number if self.folds else 0)
        if _label_names(checkpoint.procedure) != _label_names(corpus.procedure):
            raise InputError(f"{self.name} has other labels than the first model. Evaluate it on its own.")
        if not checkpoint.trained_on:
            logger.warning(f"{self.name} has no record of its training cases, so a leak cannot be ruled out.")
        refuse_trained_on([corpus.cases[name] for name in fold.test], checkpoint.trained_on)
        # Unseen videos lend themselves first. With one test case, a training case has to.
        lenders = fold.test if len(fold.test) > 1 else (*fold.test, *fold.calibration, *fold.fit)
        filmed = [corpus.cases[name] for name in lenders if corpus.cases[name].parts]
        return partial(self._replies, checkpoint, filmed)

    def _load(self, number: int) -> Checkpoint:
        return load_checkpoint(Path(self.name, f"fold-{number + 1}") if self.folds else self._model)

    def _replies(self, checkpoint: Checkpoint, lenders: list[Case], exam: Exam) -> dict[str, Replies]:
        reading = _read(checkpoint, exam.case)
        replies = self._live_replies(reading, reading.times, exam)
        replies["frame"] = frame_replies(exam, Recognition(reading.times, reading.online), is_ranked=True)
        offline = Recognition(reading.times, reading.offline)
        if workflow := checkpoint.workflow:
            replies["offline"] = offline_replies(
                exam, offline, workflow, checkpoint.procedure, reading.duration
            )
        else:
            replies["offline"] = frame_replies(exam, offline, is_ranked=True)
        if self._control and len(lenders) > 1:
            lender = lenders[([case.name for case in lenders].index(exam.case.name) + 1) % len(lenders)]
            control = self._live_replies(_read(checkpoint, lender), reading.times, exam)
            replies |= {f"{system}_swapped": said for system, said in control.items()}
        return replies

    def _live_replies(self, reading: Reading, times: NDArray, exam: Exam) -> dict[str, Replies]:
        """Answer as the video plays. One that is shorter than `times` starts again."""
        checkpoint, replies = reading.checkpoint, {}
        played = np.arange(len(times)) % len(reading.times)
        if self._generates and checkpoint.answerer:
            answer = partial(checkpoint.answerer.answer, reading.features)
            samples = {task: played[latest(times, exam, task)] for task in exam.asked}
            replies[LANGUAGE_MODEL] = _generated(answer, exam, samples)
        if checkpoint.workflow:
            scores = {track: rows[played] for track, rows in reading.online.items()}
            replies["online"] = online_replies(exam, Recognition(times, scores), checkpoint.workflow)
        return replies


def _label_names(procedure: Procedure) -> dict[str, tuple[str, ...]]:
    return {name: track.names for name, track in procedure.tracks.items()}


def _read(checkpoint: Checkpoint, case: Case) -> Reading:
    with open_video(case.parts) as video:
        return checkpoint.read(video)


def _generated(answer: Callable[..., list[str]], exam: Exam, samples: dict[str, NDArray]) -> Replies:
    """Ask the questions of the selected moments. The model is given their wordings and nothing else."""
    sentences = {task: [""] * len(asked.samples) for task, asked in exam.asked.items() if asked.wordings}
    asked = [
        (task, index)
        for task in sentences
        for index in np.flatnonzero(exam.asked[task].at(exam.selection)).tolist()
    ]
    answers = answer(
        [samples[task][index] for task, index in asked],
        [exam.asked[task].wordings[index] for task, index in asked],
    )
    for (task, index), sentence in zip(asked, answers, strict=True):
        sentences[task][index] = sentence
    return {task: exam.parsed(task, said) for task, said in sentences.items()}
