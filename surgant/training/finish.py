"""The end of either training: score the test cases, write the card, and publish if asked to."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from surgant import InputError
from surgant.evaluation import evaluate
from surgant.hub.card import write_card
from surgant.hub.publish import publish
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.training.arguments import CaseArguments
from surgant.training.run import wait_for_everyone

logger = logging.getLogger(__name__)
MOMENTS = 50  # at which the language model is asked: a first look, in seconds


def finish(arguments: CaseArguments, data: Sequence[str], has_test_video: bool) -> None:
    """Call in every process, with the checkpoint saved and the folder still claimed: a kill must resume."""
    folder = Path(arguments.output_dir)
    wait_for_everyone(arguments)
    checkpoint = load_checkpoint(folder, arguments.device)
    record = checkpoint.record
    if arguments.should_save:
        write_card(checkpoint, record, folder)  # scoring takes a while, and the weights must not lack a card
    if arguments.score_test_cases and has_test_video:
        try:
            record = replace(record, scores=_scores(checkpoint, data, arguments))
        except InputError as error:
            logger.warning("The model is trained, but its test cases could not be scored: %s", error)
    if arguments.should_save:
        record.save(folder)
        write_card(checkpoint, record, folder)
        logger.info("The checkpoint is in %s, and its README.md describes it.", folder)
        if arguments.publishes:
            try:
                publish(folder, **arguments.publishing_options)
            except InputError as error:
                raise InputError(
                    f"{error}\nThe model is trained. `surgant publish {folder} NAME` sends it."
                ) from error


def _scores(
    checkpoint: Checkpoint, data: Sequence[str], arguments: CaseArguments
) -> dict[str, dict[str, float]]:
    labels = checkpoint.record.settings.get("labels", "default")
    scored = evaluate(
        checkpoint,
        data=data,
        labels=labels,
        label_fps=arguments.label_fps,
        frames_fps=arguments.frames_fps,
        moments=MOMENTS,
        control=False,
    )
    return {
        system: {metric: row[metric] for metric in scored.headline_metrics if metric in row}
        for system, row in scored.rows.items()
    }
