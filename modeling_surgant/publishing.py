"""The one way in which a checkpoint leaves the machine."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError

from .checkpoint_files import copy_all_but_weights, is_listed, model_code, whole_payload


@contextmanager
def staged(model: Any) -> Iterator[Path]:
    """Yield a whole checkpoint: the model as it is now, with the processor and card that it came with."""
    if model.source is None:
        raise ValueError("Save the model and its processor, and load it from there, before publishing it.")
    with TemporaryDirectory() as scratch:
        copy_all_but_weights(model.source.folder(), Path(scratch))
        model.save_pretrained(scratch)
        yield Path(scratch)


def prepare_repository(
    repo_id: str,
    *,
    private: bool | None = None,
    token: Any = None,
    revision: str | None = None,
    create_pr: bool = False,
) -> Any:
    """Create the repository and the branch if new, and describe them. Raise unless they can be written."""
    api = HfApi(token=token)
    try:
        repo_id = api.create_repo(repo_id, private=private is not False).repo_id
    except HfHubHTTPError:
        repo_id = repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}"
        if not api.repo_exists(repo_id):
            raise
        api.auth_check(repo_id, write=not create_pr)
    if private is not False and not api.model_info(repo_id).private:
        raise ValueError(
            f"{repo_id} exists and is public, so nothing was sent. Choose another name, or ask for a "
            "public upload (--public, --hub-private-repo false, or private=False)."
        )
    if revision and not api.revision_exists(repo_id, revision):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    return api.model_info(repo_id, revision=revision)


def upload(
    folder: Path,
    repo_id: str,
    *,
    private: bool | None = None,
    token: Any = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
) -> Any:
    """Send a whole checkpoint's payload in one commit. `private=False` makes the repository public."""
    api, names = HfApi(token=token), whole_payload(folder)
    target = prepare_repository(repo_id, private=private, token=token, revision=revision, create_pr=create_pr)
    commit = api.create_commit(
        repo_id=target.id,
        operations=[
            *(CommitOperationAdd(name, folder / name) for name in names),
            *map(CommitOperationDelete, _outdated(api, target, names)),
        ],
        commit_message=commit_message or "Upload a SurgAnt checkpoint",
        commit_description=commit_description,
        revision=revision,
        create_pr=create_pr,
    )
    if private is False and target.private:  # last, so that a failed upload exposes nothing
        api.update_repo_settings(target.id, private=False)
    return commit


def _outdated(api: HfApi, target: Any, names: Collection[str]) -> list[str]:
    """Return what an earlier checkpoint left, which could be loaded in place of this one."""
    others = {file.rfilename for file in target.siblings or ()} - set(names)
    with TemporaryDirectory() as scratch:
        # Only the imports tell a model's code from anyone's script.
        if any(name.endswith(".py") for name in others):
            api.snapshot_download(target.id, revision=target.sha, allow_patterns="*.py", local_dir=scratch)
        code = model_code(Path(scratch))
    return sorted(name for name in others if is_listed(name) or name in code)
