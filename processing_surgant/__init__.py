"""Code that ships with a checkpoint. Its modules import each other only as `from .sibling import X`."""

from importlib import import_module
from typing import Any

_MODULES = {"RecogniserProcessor": ".processing_recogniser", "SurgAntProcessor": ".processing_surgant"}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the modules that need no torch load without it.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(_MODULES[name], __name__), name)
