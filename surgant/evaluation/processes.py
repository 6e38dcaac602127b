"""Shares the cases among the processes of `accelerate launch`. A single process needs no torch for it."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

LONGEST_WAIT = timedelta(days=1)  # for a process that has hours of video to encode, or weights to upload


def is_first() -> bool:
    """Say whether this is the process that prints and writes."""
    return int(os.environ.get("RANK", 0)) == 0


def my_share(items: Sequence[Item]) -> Sequence[Item]:
    """Return this process's items. No item is padded in or given twice."""
    if not _is_distributed():
        return items
    import torch
    from accelerate import PartialState
    from accelerate.utils import parse_flag_from_env

    on_cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.cuda.is_available()
    state = PartialState(cpu=on_cpu, timeout=LONGEST_WAIT)
    return items[state.process_index :: state.num_processes]


def gathered(mine: list[Item]) -> list[Item]:
    """Return the items of all processes, to each of them."""
    if not _is_distributed():
        return mine
    from accelerate.utils import gather_object

    return gather_object(mine)


def _is_distributed() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1
