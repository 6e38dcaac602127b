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

logger = logging.getLogger(__name__)
MOMENTS = 50  # at which the language model is asked: a first look, in seconds


def finish(arguments: CaseArguments, data: Sequence[str], has_test_video: bool) -> None:
    """Call in every process, once the checkpoint is in the output folder."""
    folder = Path(arguments.output_dir)
    checkpoint = load_checkpoint(folder, arguments.device)
    record = checkpoint.record
    if arguments.score_test_cases and has_test_video:
        try:
            record = replace(record, scores=_scores(checkpoint, data, arguments))
        except InputError as error:
            logger.warning("The model is trained, but its test cases could not be scored: %s", error)
    if not arguments.should_save:
        return
    record.save(folder)
    write_card(checkpoint, record, folder)
    logger.info(
        "The checkpoint is in %s. Its README.md describes it%s.",
        folder,
        ", with its scores" * bool(record.scores),
    )
    if arguments.publishes:
        name, public = arguments.hub_model_id or folder.resolve().name, arguments.hub_private_repo is False
        publish(folder, name, public=public, token=arguments.hub_token, revision=arguments.hub_revision)


def _scores(
    checkpoint: Checkpoint, data: Sequence[str], arguments: CaseArguments
) -> dict[str, dict[str, float]]:
    labels = checkpoint.record.settings.get("labels", "default")
    scored = evaluate(checkpoint, data=data, labels=labels, label_fps=arguments.label_fps, moments=MOMENTS)
    return {
        system: {metric: row[metric] for metric in scored.headline_metrics if metric in row}
        for system, row in scored.rows.items()
        if not system.endswith("_swapped")
    }
