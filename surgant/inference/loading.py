"""Finds a model, in a folder or on the Hub, and says plainly when it cannot."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch
from huggingface_hub import model_info, snapshot_download
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx
from safetensors import SafetensorError
from transformers.utils import cached_file, logging, strtobool

from processing_surgant.procedure import PROCEDURE_FILE
from surgant import InputError

_PATIENCE = 30  # seconds to wait for the Hub
_TRY_LATER = (408, 429, *range(500, 600))
# Unless told not to, transformers fetches kernels and runs them, and asks a service to convert a `.bin`.
_NOTHING_UNASKED = {"USE_HUB_KERNELS": "0", "DISABLE_SAFETENSORS_CONVERSION": "1"}


@contextmanager
def loading(name: str | Path) -> Iterator[None]:
    """Turn every way in which a model can fail to load into one message, and fetch nothing but the model."""
    showed_bars = logging.is_progress_bar_enabled()
    if Path(name).is_dir():
        logging.disable_progress_bar()  # only a download is worth one
    added = {key: value for key, value in _NOTHING_UNASKED.items() if key not in os.environ}
    os.environ.update(added)
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        weights = (*Path(name).glob("*.safetensors"), *Path(name).glob("*/*.safetensors"))
        if closed := [path for path in weights if path.exists() and not os.access(path, os.R_OK)]:
            # safetensors reports such a file as missing.
            raise InputError(
                f"You may not read {closed[0]}. Ask its owner to allow it, with chmod."
            ) from error
        if Path(name).is_dir():
            remedy = "Check that the folder holds a whole model."
        else:
            remedy = "There is no such folder. On the Hub, check the name, the network and your access."
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:300]
        raise InputError(f"The model {name} cannot be loaded. {remedy} ({cause})") from error
    finally:
        for key in added:
            os.environ.pop(key, None)
        if showed_bars:
            logging.enable_progress_bar()


def reachable(name: str, revision: str | None = None) -> str:
    """Return a model's name or, while the Hub is unreachable, busy or down, its cached folder, at once."""
    if Path(name).is_dir():
        return name
    with loading(name):
        try:
            model_info(name, revision=revision, timeout=_PATIENCE)
        except (httpx.TransportError, OfflineModeIsEnabled, HfHubHTTPError) as error:
            if isinstance(error, HfHubHTTPError) and error.response.status_code not in _TRY_LATER:
                raise
            return str(
                Path(cached_file(name, "config.json", revision=revision, local_files_only=True)).parent
            )
    return name


def model_folder(name: str | Path, revision: str | None = None) -> Path:
    """Return a model's folder, after downloading it if it is on the Hub."""
    if (folder := Path(reachable(str(name), revision))).is_dir():
        return folder
    with loading(name):
        wanted = ["*.json", "*.yaml", "*.safetensors", "*.txt", "*.py", "*.md", "*.jinja", "tokenizer.model"]
        download = partial(snapshot_download, str(name), revision=revision, ignore_patterns="onnx/*")
        folder = Path(download(allow_patterns=wanted))
        if not any(folder.glob("model*.safetensors")):  # a backbone may have only the older kind
            download(allow_patterns=[*wanted, "pytorch_model*.bin"])
        return folder


def checkpoint_folder(name: str | Path) -> Path:
    """Return the folder of a checkpoint, or say that it is not one."""
    folder = model_folder(name)
    if not all((folder / file).is_file() for file in (PROCEDURE_FILE, "config.json")):
        raise InputError(f"{name} is not a finished checkpoint. Give the --output-dir of a training run.")
    return folder


def model_type(folder: Path) -> str:
    """Say which kind of model a folder holds."""
    return json.loads((folder / "config.json").read_bytes()).get("model_type", "")


def best_device() -> torch.device:
    """Return this process's accelerator, or the CPU if there is none or `accelerate launch --cpu` says so."""
    if strtobool(os.environ.get("ACCELERATE_USE_CPU", "false")) or not torch.accelerator.is_available():
        return torch.device("cpu")
    accelerator = torch.accelerator.current_accelerator()
    assert accelerator is not None
    return torch.device(accelerator.type, int(os.environ.get("LOCAL_RANK", 0)))
