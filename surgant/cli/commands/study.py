"""Run one of the first paper's studies: fusion blocks, language models or clip lengths."""

from collections.abc import Sequence


def run(argv: Sequence[str]) -> None:
    from surgant.training.answers.studies import main

    main(argv)
