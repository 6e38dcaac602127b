"""What disks and kills do to files."""

import os
import shutil
from contextlib import contextmanager
from unittest.mock import patch

import pytest


def zero_bytes(path):
    content = bytearray(path.read_bytes())
    middle = 3 * len(content) // 4
    end = middle + min(4096, len(content) // 5)
    assert any(content[middle:end])
    content[middle:end] = bytes(end - middle)
    path.write_bytes(content)


def cut_off(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def delete(path):
    path.unlink()


@contextmanager
def room_for(size):
    """Make every write beyond `size` bytes of a file fail, in Python and in libraries alike."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def kills(folder, most=100):
    """Yield a list that fills with copies of `folder`: what a kill just before each rename in it leaves."""
    copies, rename = [], os.replace

    def copy_and_rename(source, target):
        if str(target).startswith(str(folder)) and len(copies) < most:
            copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(copies)}")))
        rename(source, target)

    with patch("os.replace", copy_and_rename):
        yield copies


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
