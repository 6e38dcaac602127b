"""The flags that several commands share."""

import argparse
import math


def positive_number(text: str) -> float:
    """Parse a rate or a length, as an argparse `type`."""
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above zero")
    return number


def add_rules_option(parser: argparse.ArgumentParser) -> None:
    """Add `--labels`, which is the `rules` of `read_corpus` and of the question sets."""
    parser.add_argument(
        "--labels",
        choices=("default", "paper"),
        default="default",
        help="the rules that turn labels into answers: what really happens next, or PitVQA-Anticipation's",
    )


def add_label_fps_option(parser: argparse.ArgumentParser) -> None:
    """Add `--label-fps`."""
    parser.add_argument(
        "--label-fps",
        type=positive_number,
        metavar="RATE",
        help="the rate at which label files or predictions count frames",
    )


def add_frames_fps_option(parser: argparse.ArgumentParser) -> None:
    """Add `--frames-fps`."""
    parser.add_argument(
        "--frames-fps",
        type=positive_number,
        metavar="RATE",
        help="the rate at which the numbers in a folder of frames count (default: a picture a second)",
    )


def add_metadata_option(parser: argparse.ArgumentParser) -> None:
    """Add `--with`, whose pairs are `metadata`."""
    parser.add_argument(
        "--with",
        dest="metadata",
        type=_pair,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="what is known of the case, such as surgeon=A; repeat it for each column",
    )


def _pair(text: str) -> tuple[str, str]:
    column, _, value = (part.strip() for part in text.partition("="))
    if not column or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE, such as surgeon=A")
    return column, value


def add_split_options(parser: argparse.ArgumentParser) -> None:
    """Add `--train-cases`, `--validation-cases` and `--test-cases`, the arguments of `choose_split`."""
    group = parser.add_argument_group(
        "split",
        "CASES is names, numbers or ranges, such as 1-4,7, or `none`. The default is the dataset's "
        "published split where its cases are present, else a seeded split by case.",
    )
    for side in ("train", "validation", "test"):
        group.add_argument(f"--{side}-cases", metavar="CASES")
