"""Code that ships with a checkpoint. Its modules import each other only as `from .sibling import X`."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the modules that need no torch load without it.
    if name != "SurgAntProcessor":
        raise AttributeError(name)
    return getattr(import_module(".processing_surgant", __name__), name)
