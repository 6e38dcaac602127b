"""`surgant publish`, as a function."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import httpx, validate_repo_id

from modeling_surgant.checkpoint_files import whole_payload
from modeling_surgant.clip_loading import load_clip
from modeling_surgant.publishing import prepare_repository, upload
from surgant import InputError
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.loading import checkpoint_folder, loading, model_type


def files_to_publish(model: str | Path, repo_id: str) -> dict[str, int]:
    """Return the size in bytes of each file that `publish` would send, once the checkpoint has loaded."""
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise InputError(f"{repo_id} is not a name for the Hub, such as your-lab/model. {error}") from error
    folder = checkpoint_folder(model)
    with loading(folder):
        names = whole_payload(folder)
        if model_type(folder) == "clip":  # answering needs only the recogniser beside it
            load_clip(folder)
    _ = load_checkpoint(folder, "cpu").record
    return {name: (folder / name).stat().st_size for name in names}


def publish(model: str | Path, repo_id: str, *, public: bool = False, **options: Any) -> Any:
    """Send a checkpoint to the Hub, privately unless `public`. `options` are a token and the commit's."""
    files_to_publish(model, repo_id)
    with _writing_to_hub(repo_id):
        return upload(checkpoint_folder(model), repo_id, private=not public, **options)


def prepare_to_publish(repo_id: str, *, public: bool = False, **options: Any) -> None:
    """Before long work, make sure that `publish` will be let in. `options` are a token and a revision."""
    with _writing_to_hub(repo_id):
        prepare_repository(repo_id, private=not public, **options)


@contextmanager
def _writing_to_hub(repo_id: str) -> Iterator[None]:
    try:
        yield
    except (OSError, httpx.HTTPError) as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
        raise InputError(
            f"{repo_id} cannot be written. Check the network and your access (`hf auth login`). ({cause})"
        ) from error
    except ValueError as error:
        raise InputError(str(error)) from error
