"""The workflow model's parts as plain JSON values, and back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np


def plain(value: Any) -> Any:
    """Return dataclasses as objects, and tuples and arrays as lists."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def rebuilt(kind: Any, value: Any) -> Any:
    """Return what `plain` gave as the type `kind`, which JSON does not keep."""
    if value is None:
        return None
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: rebuilt(hint, value[name]) for name, hint in get_type_hints(kind).items()})
    if arguments := get_args(kind):
        if type(None) in arguments:
            return rebuilt(arguments[0], value)
        if get_origin(kind) is Mapping:
            return {key: rebuilt(arguments[1], item) for key, item in value.items()}
        return tuple(rebuilt(arguments[0], item) for item in value)
    if kind is np.ndarray:
        return np.array(value)
    return kind(*value) if issubclass(kind, tuple) else value
