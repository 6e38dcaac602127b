"""Scores models and predictions, always beside two systems that see no video."""

from surgant.evaluation.results import Evaluation
from surgant.evaluation.run import evaluate

__all__ = ["Evaluation", "evaluate"]
