"""Every config that ships with a checkpoint."""

from .configuration_surgant import SurgAntConfig

__all__ = ["SurgAntConfig"]
