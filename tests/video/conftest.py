import hashlib
from pathlib import Path

import pytest
from filelock import FileLock

from tests import make_videos


@pytest.fixture(scope="session")
def videos(pytestconfig, tmp_path_factory):
    """The folder of awkward videos, kept between runs while their recipe and ffmpeg stay the same."""
    recipe = Path(make_videos.__file__).read_bytes() + make_videos.FFMPEG[0].encode()
    name = f"videos-{hashlib.sha256(recipe).hexdigest()[:12]}"
    cache = getattr(pytestconfig, "cache", None)  # absent under `-p no:cacheprovider`
    folder = cache.mkdir(name) if cache else tmp_path_factory.mktemp(name)
    with FileLock(folder / "lock"):
        if not (folder / "manifest.json").exists():  # it is written last
            make_videos.make_all(folder)
    return folder
