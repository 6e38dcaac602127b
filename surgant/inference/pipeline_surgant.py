"""Copied into each checkpoint, where `transformers.pipeline` finds it. It needs `surgant` to be installed."""

from surgant.inference.pipeline import AnticipationPipeline

__all__ = ["AnticipationPipeline"]
