"""Train on drawn, synthetic operations and report on a new one. Needs no dataset."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", metavar="DIR", type=Path, default="surgant-demo", help="default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> None:
    from surgant.demo.tour import demo

    print(f"\nOpen the report: {demo(arguments.out).resolve()}")
