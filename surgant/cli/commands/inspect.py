"""Check a folder of cases, and say what it holds.

It lists every problem at once. Training and evaluation run the same checks.
"""

import argparse
from pathlib import Path

from surgant.cli.options import add_frames_fps_option, add_label_fps_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, nargs="+", metavar="DATA", help="a folder of cases, a label file or a video"
    )
    parser.add_argument("--json", action="store_true", help="print every case's segments instead of tables")
    parser.add_argument(
        "--contact-sheet",
        type=Path,
        metavar="DIR",
        help="write a picture for each case, of the frames on both sides of every change of label",
    )
    add_label_fps_option(parser)
    add_frames_fps_option(parser)


def run(arguments: argparse.Namespace) -> None:
    import json
    import logging

    from surgant.data.checks import examine
    from surgant.data.contact_sheet import write_contact_sheets
    from surgant.data.problems import Problems
    from surgant.data.read import read_corpus
    from surgant.data.summary import as_json, as_tables

    problems = Problems()
    corpus = read_corpus(
        arguments.data, label_fps=arguments.label_fps, frames_fps=arguments.frames_fps, needs_labels=False
    )
    corpus, videos, notes = examine(corpus, problems)
    for note in notes:
        logging.getLogger(__name__).info(note)
    if arguments.contact_sheet:
        with problems.collecting():
            write_contact_sheets(corpus, videos, arguments.contact_sheet, problems)
    if not arguments.json:
        print(as_tables(corpus, videos), flush=True)
    problems.raise_if_any()
    if arguments.json:
        print(json.dumps(as_json(corpus, videos)))
