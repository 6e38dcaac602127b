"""What the commands that write something for each of several videos share."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from surgant import InputError

logger = logging.getLogger(__name__)

Key = TypeVar("Key")


def write_each(
    videos: Mapping[Key, Sequence[Path]], write: Callable[[Key, Sequence[Path]], Path], product: str
) -> None:
    """Print each path as it is written. A video that fails is named at the end, after the others."""
    failures = []
    for key, parts in videos.items():
        try:
            print(write(key, parts), flush=True)
        except InputError as error:
            if len(videos) == 1:
                raise
            failures.append(f"\n  {error}")
    if failures:
        raise InputError(
            f"No {product} was written for {len(failures)} of {len(videos)} videos:{''.join(failures)}"
        )


def note_joined_parts(source: Sequence[Path], product: str) -> None:
    """Warn if a folder's videos are joined, since they may be separate operations."""
    from surgant.video.parts import playable_parts

    if (count := len(playable_parts(source))) > 1:
        logger.warning(
            "%s is taken as one case in %d parts. For %s each, name the files.", source[0], count, product
        )
