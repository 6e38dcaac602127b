"""Every config that ships with a checkpoint."""

from .configuration_recogniser import RecogniserConfig
from .configuration_surgant import SurgAntConfig

__all__ = ["RecogniserConfig", "SurgAntConfig"]
