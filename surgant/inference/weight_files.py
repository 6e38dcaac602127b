"""Reads a backbone's tensors out of a training script's file, without running anything in it."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from surgant import InputError

SUFFIXES = (".safetensors", ".pth", ".pt", ".bin", ".ckpt")
# Keys and prefixes under which scripts keep a backbone. Of several, the first is taken.
_WRAPPERS = (
    *("teacher", "state_dict", "model_state_dict", "model", "module", "_orig_mod"),
    *("backbone", "trunk", "timm_model", "vision_model", "encoder"),
)
_FIRST_LAYERS = ("embeddings.", "embedder.")  # of transformers' backbones, where `encoder` is only a part


def backbone_tensors(path: Path, prefix: str) -> dict[str, Tensor]:
    """Return the tensors inside the usual wrappings. `prefix` is one more, which a classifier adds."""
    tensors = dict(_flattened(_read(path)))
    if not tensors:
        raise InputError(f"{path} holds no named weights. Give a file with a model's state_dict.")
    while not any(key.startswith(_FIRST_LAYERS) for key in tensors):
        inner = (
            {
                key.removeprefix(f"{name}."): each
                for key, each in tensors.items()
                if key.startswith(f"{name}.")
            }
            for name in (*_WRAPPERS, prefix)
        )
        if not (found := next(filter(None, inner), None)):
            break
        tensors = found
    return tensors


def unreadable(source: str | Path) -> InputError:
    """Return the error for weights that `weights_only` refuses."""
    return InputError(
        f"{source} is damaged, or holds Python objects that could run code if they were loaded. "
        "Download it again, or ask its publisher for the state_dict alone, as .safetensors."
    )


def _read(path: Path) -> object:
    if path.suffix not in SUFFIXES:
        raise InputError(
            f"{path} is no weights file. Give a model's folder, or a {', '.join(SUFFIXES)} file."
        )
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals([Namespace]):  # training flags, which are only attributes
            return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise unreadable(path) from error


def _flattened(content: object, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    for key, value in content.items() if isinstance(content, Mapping) else ():
        if isinstance(value, Tensor):
            yield f"{prefix}{key}", value
        else:
            yield from _flattened(value, f"{prefix}{key}.")
