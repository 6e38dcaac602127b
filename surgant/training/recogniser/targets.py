"""A case's labels as one table of samples by labels, and the loss and the scores against it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from configuration_surgant.configuration_recogniser import TrackSettings
from processing_surgant.procedure import Procedure
from surgant.data.case import Case

OVERLAPPING_WEIGHT = 3.5  # on the mean loss of a track whose labels overlap, most of which are absent


@dataclass(frozen=True, eq=False)
class LabelledCase:
    """`targets` (samples, labels) is 1 where a label holds, 0 where not, and NaN where unlabelled."""

    case: Case
    targets: Tensor

    @property
    def name(self) -> str:
        """The case's name."""
        return self.case.name


def learnable_tracks(procedure: Procedure, filmed: Iterable[Case]) -> list[TrackSettings]:
    """Return the tracks that some case with video has labels for."""
    labelled = {name for case in filmed for name, timeline in case.tracks.items() if len(timeline)}
    return [
        {"name": name, "size": len(track.labels), "exclusive": track.exclusive}
        for name, track in procedure.tracks.items()
        if name in labelled
    ]


def labelled_case(
    case: Case, times: NDArray, procedure: Procedure, tracks: Sequence[TrackSettings]
) -> LabelledCase:
    """Read a case's labels at the times of its samples."""
    targets = np.full((len(times), sum(track["size"] for track in tracks)), np.nan, np.float32)
    for track, columns in track_columns(tracks):
        if (timeline := case.tracks.get(track["name"])) is not None:
            present = timeline.presence(times, procedure.tracks[track["name"]].names)
            known = present.any(1) if track["exclusive"] else times < case.labelled_end
            targets[known, columns] = present[known]
    return LabelledCase(case, torch.from_numpy(targets))


def track_columns(tracks: Sequence[TrackSettings] | None) -> Iterator[tuple[TrackSettings, slice]]:
    """Yield each track with its columns among the labels."""
    first = 0
    for track in tracks or ():
        yield track, slice(first, first := first + track["size"])


def label_loss(
    logits: Tensor,
    targets: Tensor,
    tracks: Sequence[TrackSettings],
    smoothing: float,
    exclusive_weight: float = 1,
) -> Tensor:
    """Return the loss of each row, summed over its known tracks."""
    losses = []
    for track, columns in track_columns(tracks):
        said, truth = logits[..., columns].float(), targets[..., columns]
        if track["exclusive"]:
            smoothed = (1 - smoothing) * truth.nan_to_num() + smoothing / track["size"]
            loss = -exclusive_weight * (smoothed * said.log_softmax(-1)).sum(-1)
        else:
            each = binary_cross_entropy_with_logits(said, truth.nan_to_num(), reduction="none")
            loss = OVERLAPPING_WEIGHT * each.mean(-1)
        losses.append(loss * ~truth[..., 0].isnan())
    return torch.stack(losses).sum(0)


def track_score(scores: Tensor, truth: Tensor, exclusive: bool) -> float:
    """Return one case's accuracy, or its mean average precision, in percent. NaN if it has no labels."""
    known = ~truth[:, 0].isnan()
    scores, truth = scores[known].nan_to_num(-1e4), truth[known]
    if not truth.any():
        return np.nan
    if exclusive:
        return 100 * float((scores.argmax(1) == truth.argmax(1)).float().mean())
    present = [(true, said) for true, said in zip(truth.T, scores.T, strict=True) if true.any()]
    return 100 * float(np.mean([average_precision_score(*pair) for pair in present]))
