"""Lets the model import its config as a sibling. In a checkpoint the real file takes this one's place."""

from configuration_surgant.configuration_recogniser import RecogniserConfig, TrackSettings

__all__ = ["RecogniserConfig", "TrackSettings"]
