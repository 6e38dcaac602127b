"""Whatever gives rows beside the baselines: a model, or another system's predictions."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, Protocol

from surgant.data.case import Corpus, Split
from surgant.scoring.targets import Predictions, Targets

Predictor = Callable[[Targets], dict[str, Predictions]]  # by system


class Fold(NamedTuple):
    """The names of the cases that are scored, and of those that their baselines and workflow learn from."""

    test: tuple[str, ...]
    fit: tuple[str, ...]
    calibration: tuple[str, ...] = ()


class PredictionSource(Protocol):
    """`name` is for messages, and `split` is the one that it was made with, if it says."""

    name: str
    split: Split | None

    def covered(self, corpus: Corpus) -> Collection[str]:
        """Return the cases that it can be scored on."""
        ...

    def predictor(self, corpus: Corpus, number: int, fold: Fold) -> Predictor:
        """Return the function that predicts the test cases of this fold, numbered from 0."""
        ...


def numbered(predictions: Mapping[str, Predictions], position: int) -> dict[str, Predictions]:
    """Tell apart the systems of several sources: the second one's `online` is `online_2`."""
    return {
        f"{system}_{position + 1}" if position else system: predicted
        for system, predicted in predictions.items()
    }
