"""Settings of the process that make training on a CPU faster."""

import ctypes
import os
import platform
import re

import joblib
import torch

from surgant.training.launcher import launcher

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def use_all_cores() -> None:
    """Undo the limit of one thread that `accelerate launch` sets when the user has asked for none."""
    parent = launcher()
    if not parent or "OMP_NUM_THREADS" in parent.environ():
        return
    if not any(re.match(r"--num.cpu.threads", word) for word in parent.cmdline()):
        cores = joblib.cpu_count(only_physical_cores=True)
        torch.set_num_threads(max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1))))


def keep_freed_memory() -> None:
    """Stop glibc from handing large tensors back to the system at each step, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
