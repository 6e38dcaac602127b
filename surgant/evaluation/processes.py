"""Shares the cases among the processes of `accelerate launch`. A single process needs no torch for it."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

_LONGEST_WAIT = timedelta(days=1)  # for the slowest process, which may have hours of video to encode


def is_first() -> bool:
    """Say whether this is the process that prints and writes."""
    return int(os.environ.get("RANK", 0)) == 0


def my_share(items: Sequence[Item]) -> Sequence[Item]:
    """Return this process's items. No item is padded in or given twice."""
    if not _is_distributed():
        return items
    import torch
    from accelerate import PartialState

    state = PartialState(cpu=not torch.cuda.is_available(), timeout=_LONGEST_WAIT)
    return items[state.process_index :: state.num_processes]


def gathered(mine: list[Item]) -> list[Item]:
    """Return the items of all processes, to each of them."""
    if not _is_distributed():
        return mine
    from accelerate.utils import gather_object

    return gather_object(mine)


def _is_distributed() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1
