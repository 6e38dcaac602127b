"""`surgant publish`, as a function."""

from pathlib import Path
from typing import Any

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import httpx, validate_repo_id

from modeling_surgant.publishing import payload, upload
from surgant import InputError
from surgant.inference.loading import checkpoint_folder


def files_to_publish(model: str | Path, repo_id: str) -> dict[str, int]:
    """Return the size in bytes of each file that `publish` would send."""
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise InputError(f"{repo_id} is not a name for the Hub, such as your-lab/model. {error}") from error
    folder = checkpoint_folder(model)
    return {name: (folder / name).stat().st_size for name in payload(folder)}


def publish(model: str | Path, repo_id: str, *, public: bool = False, **options: Any) -> Any:
    """Send a checkpoint to the Hub, privately unless `public`. `options` are a token and the commit's."""
    files_to_publish(model, repo_id)
    try:
        return upload(checkpoint_folder(model), repo_id, private=not public, **options)
    except (OSError, httpx.HTTPError) as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
        raise InputError(
            f"{repo_id} cannot be written. Check the network and your access (`hf auth login`). ({cause})"
        ) from error
    except ValueError as error:
        raise InputError(str(error)) from error
