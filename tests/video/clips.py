"""Short time-coded clips, and reading their times back."""

import json

from tests.make_videos import Video, encode, read_time


def clip(folder, name, seconds=2, **recipe):
    return encode(Video(name, seconds=seconds, **{"size": (96, 72)} | recipe), folder)


def shown_times(frames):
    return [read_time(frame) for frame in frames]


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())
