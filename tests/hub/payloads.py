"""Checks what was sent to the Hub."""

import re
from pathlib import Path

import numpy as np
from PIL import Image

from surgant.video import open_video


def download(repository, folder):
    for name, content in repository.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def run_snippet(folder, video):
    frames = map(Image.fromarray, open_video(video).frames_at(np.arange(0, 40, 4)))
    snippet = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL)[1]
    exec(snippet, {"checkpoint": str(folder), "frames": list(frames)})


def assert_clean(repository, *secrets):
    assert repository.private
    for name, content in repository.files.items():
        assert name.endswith((".safetensors", ".json", ".yaml", ".py", "README.md"))
        for secret in map(str, (*secrets, Path(__file__).parents[2])):
            assert secret.encode() not in content + name.encode(), name
