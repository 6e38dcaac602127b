"""Train staged CLIP, as train_clip_stages.py does."""

from collections.abc import Sequence


def run(argv: Sequence[str]) -> None:
    from surgant.training.clip.command import main

    main(argv)
