"""Write a dataset's questions and true answers to JSON Lines or Parquet.

Each row holds case, time, split, task, question and answer. No validation cases are set aside unless
--validation-cases names some, so that the sides are the published ones.
"""

import argparse
import logging
from pathlib import Path

from surgant import InputError
from surgant.cli.options import (
    add_frames_fps_option,
    add_label_fps_option,
    add_rules_option,
    add_split_options,
    positive_number,
)

MAX_FPS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of labelled cases")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .jsonl or .parquet file")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.add_argument("--fps", type=positive_number, default=1.0, help="moments a second (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="of a split that is not a published one")
    add_rules_option(parser)
    add_label_fps_option(parser)
    add_frames_fps_option(parser)
    add_split_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from surgant.data.checks import checked
    from surgant.data.leaks import refuse_leaks
    from surgant.data.read import read_corpus
    from surgant.data.splits import NO_CASES, choose_split
    from surgant.questions.export import SUFFIXES, counts_table, write_questions

    out = arguments.out
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"{out} is of no known kind. End its name with {' or '.join(SUFFIXES)}.")
    if out.exists() and not arguments.overwrite:
        raise InputError(f"{out} exists already. Choose another name, or give --overwrite.")
    if arguments.fps > MAX_FPS:
        raise InputError(f"--fps {arguments.fps:g} is past the limit of {MAX_FPS}. The benchmark's is 1.")
    corpus = read_corpus(
        arguments.data, rules=arguments.labels, label_fps=arguments.label_fps, frames_fps=arguments.frames_fps
    )
    try:
        corpus = checked(corpus)  # trimmed as in `evaluate`, so that both have the same answers
    except InputError as error:
        logging.getLogger(__name__).warning(
            f"The questions follow the labels alone, because of this: {error}"
        )
    validation = arguments.validation_cases or NO_CASES
    split = choose_split(corpus, arguments.train_cases, validation, arguments.test_cases, arguments.seed)
    refuse_leaks(corpus, split, whole=False)
    print(counts_table(write_questions(corpus, split, out, fps=arguments.fps, rules=arguments.labels)))
