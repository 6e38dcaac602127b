"""The cases that a recogniser learns from, and which of them can judge it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from configuration_surgant.configuration_recogniser import TrackSettings
from modeling_surgant.workflow import Workflow
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant.data.case import Case
from surgant.data.leaks import was_trained_on
from surgant.features import FrameEncoder, corpus_features
from surgant.inference.workflows import fit_workflow
from surgant.training.recogniser.targets import LabelledCase, labelled_case, learnable_tracks

HELD_OUT_CASES = 24  # each costs one more pass of the encoder

Item = TypeVar("Item")


@dataclass(frozen=True)
class TrainingCases:
    """Training and validation cases alike."""

    sampling: FrameSampling
    tracks: list[TrackSettings]
    workflow: Workflow  # not yet calibrated
    labelled: list[LabelledCase]  # with or without video
    unseen: list[LabelledCase]  # with video that the starting weights never trained on, to be held out

    @classmethod
    def of(
        cls,
        procedure: Procedure,
        cases: Sequence[Case],
        encoder: FrameEncoder,
        inherited: Collection[str] = (),
        tracks: list[TrackSettings] | None = None,
    ) -> Self | None:
        """Return None without labelled video. `inherited` are the fingerprints of what the weights have seen.

        Each video's first frame is encoded, so that one which does not suit the flags is refused at once.
        """
        sampling = encoder.sampling
        tracks = tracks or learnable_tracks(procedure, (case for case in cases if case.parts))
        counts = {name: len(rows) for name, rows in corpus_features(cases, encoder, lambda case: [0]).items()}
        labelled = []
        for case in cases:
            count = counts.get(case.name) or len(sampling.sample_times(case.labelled_end))
            labelled.append(labelled_case(case, np.arange(count) / sampling.fps, procedure, tracks))
        labelled = [each for each in labelled if not each.targets.isnan().all()]
        labelled.sort(key=lambda each: sorted(each.case.tracks))  # so that folds share out a rare track
        filmed, workflow = [each for each in labelled if each.case.parts], fit_workflow(procedure, cases)
        if workflow is None or not filmed:
            return None
        # The read-out's running mean already discounts what a recording shows all the time.
        workflow = replace(workflow, settings=replace(workflow.settings, discounts_repeats=False))
        unseen = [each for each in filmed if len(filmed) > 1 and not was_trained_on(each.case, inherited)]
        return cls(sampling, tracks, workflow, labelled, spread(unseen, HELD_OUT_CASES))

    @property
    def filmed(self) -> list[LabelledCase]:
        """The labelled cases that have video."""
        return [each for each in self.labelled if each.case.parts]

    @property
    def folds(self) -> list[list[LabelledCase]]:
        """The unseen cases in two halves, as far as there are any."""
        return [fold for fold in (self.unseen[::2], self.unseen[1::2]) if fold]

    @property
    def checked_tracks(self) -> list[str]:
        """The tracks on which held-out scores mean something: they are taught without either fold."""

        def is_taught(name: str, fold: Sequence[LabelledCase]) -> bool:
            return any(each.case.tracks.get(name) for each in outside(fold, self.filmed))

        names = (track["name"] for track in self.tracks)
        return [name for name in names if all(is_taught(name, fold) for fold in self.folds)]


def outside(fold: Sequence[LabelledCase], cases: Iterable[LabelledCase]) -> list[LabelledCase]:
    """Return those of the cases that a model for this fold may learn from."""
    return [case for case in cases if case not in fold]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Return at most so many of the items, evenly spaced."""
    return [items[index] for index in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
