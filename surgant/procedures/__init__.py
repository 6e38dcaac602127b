"""The built-in procedures, as data files."""

from functools import cache
from pathlib import Path

from processing_surgant.procedure import Procedure


@cache
def builtin(name: str) -> Procedure:
    """Return the procedure of `cholec80`, `pitvis`, `jigsaws` or `endovis`."""
    return Procedure.load(Path(__file__).with_name(f"{name}.yaml"))
