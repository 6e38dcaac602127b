"""Stands in for the Hub, and checks what was sent to it."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx
from PIL import Image

from surgant.video import open_video


def replace_hub(monkeypatch):
    """Return a dictionary of repositories, each with `private` and `files`."""
    repositories = {}

    def create_repo(self, repo_id, *, private):
        if repo_id in repositories:
            raise HfHubHTTPError("exists", response=httpx.Response(409, request=httpx.Request("POST", "/")))
        repositories[repo_id] = SimpleNamespace(private=private, files={})
        return SimpleNamespace(repo_id=repo_id)

    def create_commit(self, repo_id, operations, **_):
        files = repositories[repo_id].files
        for operation in operations:
            if isinstance(operation, CommitOperationAdd):
                files[operation.path_in_repo] = Path(operation.path_or_fileobj).read_bytes()
            else:
                del files[operation.path_in_repo]

    def model_info(self, repo_id):
        siblings = [SimpleNamespace(rfilename=name) for name in repositories[repo_id].files]
        return SimpleNamespace(private=repositories[repo_id].private, siblings=siblings)

    for method in (create_repo, create_commit, model_info):
        monkeypatch.setattr(HfApi, method.__name__, method)
    monkeypatch.setattr(HfApi, "repo_exists", lambda self, repo_id: repo_id in repositories)
    return repositories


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
