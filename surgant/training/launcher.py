"""What the user told `accelerate launch`. It hands its own defaults to the script in the same way."""

import os
import re
from contextlib import suppress
from pathlib import Path

import psutil
from accelerate.commands.config.config_args import default_config_file


def launcher() -> psutil.Process | None:
    """Return the `accelerate launch` that started this process, if one did."""
    parents = psutil.Process().parents() if "ACCELERATE_MIXED_PRECISION" in os.environ else ()
    for parent in parents[:2]:  # on Windows, a virtual environment's python stands between
        with suppress(psutil.Error):
            if re.search(r"accelerate\S*[ .-]launch", " ".join(parent.cmdline())):
                return parent
    return None


def chosen_precision() -> str | None:
    """Return the mixed precision that the launcher's flag or config names, or None if neither does."""
    precision, process = os.environ.get("ACCELERATE_MIXED_PRECISION"), launcher()
    if precision != "no" or process is None or Path(default_config_file).is_file():
        return precision
    return precision if re.search(r"--(mixed.precision|config.file)", " ".join(process.cmdline())) else None
