"""The first paper's studies: each trains its variants over several seeds, on one split, into one table."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from tabulate import tabulate

from surgant import InputError
from surgant.data.case import Corpus, Split
from surgant.evaluation import evaluate
from surgant.inference.checkpoint import load_checkpoint
from surgant.storage import atomic_path
from surgant.training import run
from surgant.training.answers.arguments import PAPER, AnswerArguments
from surgant.training.answers.command import read_cases, train_split
from surgant.training.arguments import flag, parse_arguments

logger = logging.getLogger(__name__)
Row = Mapping[str, float]
SCORES_FILE = "scores.json"

_PLAIN = {"use_gru": False, "use_gate": False}
_FUSIONS: dict[str, dict[str, Any]] = {
    "gated": {},
    "without-gru": {"use_gru": False},
    "without-gate": {"use_gate": False},
    **{
        name: {"fusion": name} | _PLAIN
        for name in ("multistage", "fusion_tokens", "lora_enhanced", "dynamic_gate")
    },
}


@dataclass
class StudyArguments(AnswerArguments):
    """Which study to run. Every flag of training applies to all of its variants."""

    vary: str = flag(
        None, "the paper's Table 3, 4 or 6", choices=("fusion", "language-model", "frames"), required=True
    )
    seeds: list[int] = flag([0, 1, 2], "a run of each variant for each")
    language_models: list[str] = flag(["openai-community/gpt2", "Qwen/Qwen3-0.6B"], "to compare")
    moments: str = flag("300", "about how many moments of the test cases are asked about, or `all`")


def main(argv: Sequence[str]) -> None:
    """Run a study, or the part of it that is not done yet, and print its table."""
    arguments = parse_arguments(StudyArguments, argv, "study", PAPER)
    if (
        arguments.cross_validate
        or arguments.recognition_only
        or arguments.publishes
        or arguments.resume_from_checkpoint
    ):
        raise InputError(
            "A study takes no --cross-validate, --recognition-only, --push-to-hub or "
            "--resume-from-checkpoint."
        )
    if not re.fullmatch(r"all|[1-9][0-9]*", arguments.moments):
        raise InputError(f"--moments takes a number above 0, or `all`, not `{arguments.moments}`.")
    corpus = read_cases(arguments)
    run.train_each_split(arguments, corpus, partial(_study, corpus))


def _variants(arguments: StudyArguments) -> Mapping[str, Mapping[str, Any]]:
    if arguments.vary == "fusion":
        return _FUSIONS
    if arguments.vary == "frames":  # the moments that get questions do not depend on the clip's length
        return {f"{count}-frames": {"num_frames": count} for count in (8, 16, 32)}
    names = enumerate(arguments.language_models, 1)
    return {f"{number}-{Path(name).name}": {"language_model": name} for number, name in names}


def _study(corpus: Corpus, arguments: StudyArguments, split: Split) -> None:
    if not split.test:
        raise InputError("A study needs test cases. Name them with --test-cases.")
    rows: dict[str, list[Row]] = {"constant": [], "clock": []}
    with run.claimed(arguments, corpus.cases.values()):
        for name, changes in _variants(arguments).items():
            for seed in arguments.seeds:
                variant = run.within(arguments, f"{name}/seed-{seed}")
                for setting, value in {**changes, "seed": seed}.items():
                    setattr(variant, setting, value)
                scores = _scores(corpus, variant, split)
                rows.setdefault(name, []).append(scores["language_model"])
                rows |= {baseline: [scores[baseline]] for baseline in ("constant", "clock")}
        if arguments.should_save:
            table = _table(rows, len(arguments.seeds))
            for file, text in {"table.md": table, "table.json": json.dumps(rows, indent=2)}.items():
                with atomic_path(Path(arguments.output_dir, file)) as scratch:
                    scratch.write_text(text + "\n", "utf-8")
            print(table)


def _scores(corpus: Corpus, arguments: StudyArguments, split: Split) -> Mapping[str, Row]:
    saved = Path(arguments.output_dir, SCORES_FILE)
    if saved.exists():
        return json.loads(saved.read_bytes())
    if not run.is_finished(arguments.output_dir):
        logger.info("Training %s.", arguments.output_dir)
        train_split(corpus, arguments, split)
    options: dict[str, Any] = {
        name: getattr(arguments, name) for name in ("data", "labels", "label_fps", "frames_fps")
    }
    moments = None if arguments.moments == "all" else int(arguments.moments)
    checkpoint = load_checkpoint(arguments.output_dir, arguments.device)
    # All systems are scored on the questions that the language model was asked.
    scores = evaluate(checkpoint, moments=moments, control=False, **options).board("language_model").rows
    if arguments.should_save:
        with atomic_path(saved) as scratch:
            scratch.write_text(json.dumps(scores), "utf-8")
    return scores


def _table(rows: Mapping[str, Sequence[Row]], seeds: int) -> str:
    def cell(runs: Sequence[Row], metric: str) -> str:
        values = [row[metric] for row in runs if metric in row]
        if len(values) < len(runs):
            return "withheld"
        return f"{mean(values):.1f}" + (
            f" ± {(max(values) - min(values)) / 2:.1f}" if len(values) > 1 else ""
        )

    shown = ("_accuracy", "_mae", "bleu_4", "rouge_l", "meteor", "exact_match")
    metrics = [metric for metric in rows["constant"][0] if metric.endswith(shown)]
    body = [[name, *(cell(runs, metric) for metric in metrics)] for name, runs in rows.items()]
    table = tabulate(body, ["variant", *metrics], "github", disable_numparse=True)
    return f"{table}\n\nThe language model's own answers: mean ± half the range over {seeds} seeds."
