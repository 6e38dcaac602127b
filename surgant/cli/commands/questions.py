"""Write a dataset's questions and true answers to JSON Lines or Parquet.

Each row holds case, time, split, task, question and answer. No validation cases are set aside unless
--validation-cases names some, so that the sides are the published ones.
"""

import argparse
from pathlib import Path

from surgant import InputError
from surgant.cli.options import add_label_fps_option, add_rules_option, add_split_options, positive_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of labelled cases")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .jsonl or .parquet file")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.add_argument("--fps", type=positive_number, default=1.0, help="moments a second (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="of a split that is not a published one")
    add_rules_option(parser)
    add_label_fps_option(parser)
    add_split_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from surgant.data.leaks import refuse_leaks
    from surgant.data.read import read_corpus
    from surgant.data.splits import NO_CASES, choose_split
    from surgant.questions import question_set
    from surgant.questions.export import SUFFIXES, counts_table, write_questions

    out = arguments.out
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"{out} is of no known kind. End its name with {' or '.join(SUFFIXES)}.")
    if out.exists() and not arguments.overwrite:
        raise InputError(f"{out} exists already. Choose another name, or give --overwrite.")
    corpus = read_corpus(arguments.data, rules=arguments.labels, label_fps=arguments.label_fps)
    validation = arguments.validation_cases or NO_CASES
    split = choose_split(corpus, arguments.train_cases, validation, arguments.test_cases, arguments.seed)
    refuse_leaks(corpus, split)
    questions = question_set(corpus, split, fps=arguments.fps, rules=arguments.labels)
    if not len(questions):
        raise InputError(
            f"{arguments.data[0]} gives no questions. They need a track with one label at a time, such as "
            "phase, and under --labels paper eight labelled samples in a row. Check the labels and --fps."
        )
    write_questions(questions, out)
    print(counts_table(questions))
