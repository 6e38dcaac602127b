"""Runs every speed benchmark beside its peers, and prints the figures.

Usage: python -m benchmarks MODEL VIDEO CLIP [--only NAME ...]
"""

import argparse
import subprocess
import sys
from pathlib import Path

# Each module, and its arguments.
BENCHMARKS = {
    "training": (),
    "answering": ("model", "video"),
    "clip_stage": (),
    "sweep": ("clip",),
    "encoding": ("model", "clip"),
    "startup": ("model", "video"),
    "scaling": (),
    "tuning_memory": (),
    "inspect_scaling": (),
    "sheet_memory": (),
    "workflow_speed": (),
    "watch": ("clip",),
    "report_scale": ("model", "clip"),
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run the speed benchmarks.")
    parser.add_argument("model", help="a trained SurgAnt checkpoint's folder")
    parser.add_argument("video", type=Path, help="an operation that it has not seen")
    parser.add_argument("clip", type=Path, help="a short video at full size and rate")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS, metavar="NAME")
    arguments = vars(parser.parse_args())
    for name in arguments["only"]:
        # A process each, so that none inherits another's memory or settings.
        subprocess.run(
            [sys.executable, "-m", f"benchmarks.{name}", *(arguments[key] for key in BENCHMARKS[name])],
            check=True,
        )
