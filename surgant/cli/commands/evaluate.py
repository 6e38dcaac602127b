"""Score a model or another system's predictions, beside two systems that see no video.

With neither, it gives those baselines alone. See docs/evaluation.md.
"""

import argparse
import json
import logging
from pathlib import Path

from surgant import InputError
from surgant.cli.commands.questions import MAX_FPS
from surgant.cli.options import (
    add_frames_fps_option,
    add_label_fps_option,
    add_rules_option,
    add_split_options,
    positive_number,
)


def _moments(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is neither a whole number nor `all`")
    return None if text == "all" else int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        nargs="*",
        metavar="MODEL",
        help="a checkpoint or a --cross-validate run; several to compare",
    )
    add("--data", type=Path, nargs="+", action="extend", required=True, help="folders of labelled cases")
    add(
        "--predictions",
        type=Path,
        action="append",
        metavar="PATH",
        help="timelines in any label format, or answers in a `surgant questions` file; may be repeated",
    )
    add(
        "--cross-validate",
        metavar="HOW",
        help="`case`, a number of folds or a column such as `surgeon`, for baselines and predictions",
    )
    add(
        "--moments",
        type=_moments,
        default=argparse.SUPPRESS,
        metavar="N",
        help="ask the language model at about N evenly spaced moments (default: 300) or `all`; 0 skips it",
    )
    add("--fps", type=positive_number, help="moments a second (default: the model's rate, else 1)")
    add("--seed", type=int, default=0, help="of a split that is neither saved nor published")
    add_rules_option(parser)
    add_label_fps_option(parser)
    add_frames_fps_option(parser)
    add("--out", type=Path, metavar="DIR", help="a new folder for JSON, CSV, LaTeX and plots")
    shown = parser.add_mutually_exclusive_group().add_argument
    shown("--json", action="store_true", help="print every figure as JSON")
    shown("--by-case", metavar="METRIC", help="the metric that is listed by case")
    shown("--compare", nargs=2, metavar="SYSTEM", help="print two systems case by case")
    add_split_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from surgant.evaluation import processes, tables
    from surgant.evaluation.files import claim_folder, save_evaluation
    from surgant.evaluation.run import evaluate

    if (arguments.fps or 0) > MAX_FPS:
        raise InputError(f"Give an --fps of at most {MAX_FPS}, not {arguments.fps:g}.")
    options = {name: value for name, value in vars(arguments).items() if not name.startswith("_")}
    out, as_json, by_case, compare = (options.pop(name) for name in ("out", "json", "by_case", "compare"))
    if not processes.is_first():
        logging.getLogger("surgant").setLevel(logging.ERROR)
        evaluate(**options)
        return
    if out:
        claim_folder(out)  # before the long work
    evaluation = evaluate(**options)
    try:  # the scores come first, and neither a full disk nor a bad --compare may cost the other output
        if as_json:
            print(json.dumps(evaluation.to_dict()), flush=True)
            return
        print(tables.terminal_text(evaluation), end="\n\n", flush=True)
        print(
            tables.comparison_text(evaluation, *compare)
            if compare
            else tables.by_case_text(evaluation, by_case),
            flush=True,
        )
    finally:
        if out:
            save_evaluation(evaluation, out)
