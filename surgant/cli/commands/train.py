"""Train SurgAnt-ViVQA, as train_surgant.py does."""

from collections.abc import Sequence


def run(argv: Sequence[str]) -> None:
    from surgant.training.answers.command import main

    main(argv)
