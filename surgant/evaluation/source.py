"""Whatever gives rows beside the baselines: a model, or another system's predictions."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, Protocol

from surgant.data.case import Corpus, Split
from surgant.evaluation.exam import Exam, Replies

LANGUAGE_MODEL = "language_model"

Respondent = Callable[[Exam], dict[str, Replies]]  # by system


class Fold(NamedTuple):
    """The names of the cases that are scored, and of those that their baselines and workflow learn from."""

    test: tuple[str, ...]
    fit: tuple[str, ...]
    calibration: tuple[str, ...] = ()


class Source(Protocol):
    """`name` is for messages, and `split` is the one that it was made with, if it says."""

    name: str
    split: Split | None

    def covered(self, corpus: Corpus) -> Collection[str]:
        """Return the cases that it can be scored on."""
        ...

    def respondent(self, corpus: Corpus, number: int, fold: Fold) -> Respondent:
        """Get ready for the fold with this number, counted from 0."""
        ...


def numbered(replies: Mapping[str, Replies], position: int) -> dict[str, Replies]:
    """Tell apart the systems of several sources: the second one's `online` is `online_2`."""
    return {f"{system}_{position + 1}" if position else system: said for system, said in replies.items()}
