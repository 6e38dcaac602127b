"""The features of one video under one encoder: a folder of safetensors chunks, mapped into memory."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from modeling_surgant.checksums import verify, with_checksum
from surgant.storage import atomic_path


class CachedFeatures:
    """Indexed by sample number, like a tensor of (samples, ...). Only the rows that are read take memory."""

    def __init__(self, folder: Path, count: int) -> None:
        self._folder = folder
        self._chunks: dict[Path, Tensor] = {}
        self._chunk_of = np.full(count, -1, np.int32)
        self._row_of = np.zeros(count, np.int32)
        self.refresh()

    def __len__(self) -> int:
        return len(self._chunk_of)

    def __getitem__(self, index: Any) -> Tensor:
        index = np.asarray(index) if isinstance(index, Tensor) else index
        chunk_of, row_of = np.asarray(self._chunk_of[index]), np.asarray(self._row_of[index])
        if (chunk_of < 0).any():
            raise IndexError("Some of these samples have not been encoded.")
        chunks = list(self._chunks.values())
        features = chunks[0].new_empty((chunk_of.size, *chunks[0].shape[1:]))
        for number in np.unique(chunk_of):
            places = np.flatnonzero(chunk_of == number)
            features[torch.from_numpy(places)] = chunks[number][torch.from_numpy(row_of.ravel()[places])]
        return features.reshape(chunk_of.shape + features.shape[1:])

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker gets the chunks' paths, and maps them itself."""
        return vars(self) | {"_chunks": list(self._chunks)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _chunks={path: load_file(path)["features"] for path in state["_chunks"]})

    def missing(self, samples: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return those of the samples that are not stored yet."""
        return samples[self._chunk_of[samples] < 0]

    def refresh(self) -> list[Path]:
        """Map the chunks written since the last look, by any process. Return those that cannot be trusted."""
        refused = []
        for path in sorted(set(self._folder.glob("*.safetensors")) - set(self._chunks)):
            with suppress(FileNotFoundError, ValueError, KeyError, SafetensorError):
                if verify(path):
                    self._map(path)
            if path not in self._chunks:
                refused.append(path)
        return refused

    def add(self, samples: NDArray[np.int64], features: Tensor) -> None:
        """Store a chunk of samples that are missing."""
        path = self._folder / f"{samples[0]:08d}.safetensors"
        with atomic_path(path) as scratch:
            content = save({"samples": torch.tensor(samples), "features": features.contiguous()})
            scratch.write_bytes(with_checksum(content))
        self._map(path)

    def _map(self, path: Path) -> None:
        chunk = load_file(path)
        samples, features = chunk["samples"].numpy(), chunk["features"]
        self._chunk_of[samples] = len(self._chunks)
        self._row_of[samples] = np.arange(len(samples))
        self._chunks[path] = features
