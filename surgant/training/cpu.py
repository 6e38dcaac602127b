"""Settings of the process that make training on a CPU faster."""

import ctypes
import os
import platform

import joblib
import psutil
import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def use_all_cores() -> None:
    """Undo the limit of one thread that `accelerate launch` sets when the user has asked for none."""
    launcher = psutil.Process().parent()
    if "ACCELERATE_MIXED_PRECISION" not in os.environ or launcher is None:
        return
    if "OMP_NUM_THREADS" not in launcher.environ() and "threads" not in " ".join(launcher.cmdline()):
        cores = joblib.cpu_count(only_physical_cores=True)
        torch.set_num_threads(max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1))))


def keep_freed_memory() -> None:
    """Stop glibc from handing large tensors back to the system at each step, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
