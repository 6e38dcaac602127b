"""How long the command line keeps a user waiting. Each run is a whole process.

Usage: python -m benchmarks.startup MODEL VIDEO
"""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.peers import best_seconds, print_rows
from surgant.video import open_video

_LOAD = (
    "import sys, transformers; transformers.AutoModel.from_pretrained(sys.argv[1], trust_remote_code=True)"
)


def measure(model: str, video: Path) -> list[tuple[str, float]]:
    """Return seconds. `ask` is about the end of the video, and its first run fills the cache."""
    commands = {
        "help": ["-m", "surgant", "--help"],
        "ask": ["-m", "surgant", "ask", model, str(video), "--at", str(int(open_video(video).duration))],
        "load": ["-c", _LOAD, model],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    taken = best_seconds({name: partial(run, [sys.executable, *words]) for name, words in commands.items()})
    return [
        ("surgant --help: seconds", taken["help"]),
        ("ask with a warm cache: seconds", taken["ask"]),
        (
            "ask with a warm cache: seconds more than imports and loading the weights",
            taken["ask"] - taken["load"],
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the command line's start.")
    parser.add_argument("model", help="a SurgAnt checkpoint's folder")
    parser.add_argument("video", type=Path, help="a video of its procedure")
    print_rows(measure(**vars(parser.parse_args())))
