"""The built-in procedures, as data files."""

from functools import cache
from pathlib import Path

from processing_surgant.procedure import Procedure


@cache
def builtin(name: str) -> Procedure:
    """Return the procedure of a public dataset, such as `cholec80`."""
    return Procedure.load(Path(__file__).with_name(f"{name}.yaml"))
