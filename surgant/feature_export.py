"""One case's features and probabilities as a safetensors file, for use outside SurgAnt."""

import json
import os
import re
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy.special import expit, softmax

from surgant import InputError
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.report.sources import case_name, model_name
from surgant.storage import atomic_path
from surgant.video import VideoSource, open_video

FORMAT_VERSION = 1
CONTENT = "surgant features"


def export_features(
    model: str | Path | Checkpoint, video: VideoSource, out: str | Path, *, name: str | None = None
) -> Path:
    """Write a video's file into the folder `out`, and return its path. docs/evaluation.md lists its content.

    >>> path = export_features("runs/cholec80", "case12.mp4", "features")
    >>> safetensors.numpy.load_file(path)["online/phase"].shape
    (1734, 7)
    """
    name = (name or case_name(video)).encode(errors="replace").decode()  # a file's name need not be Unicode
    # A case's name is the user's text, and must not become a path.
    path = Path(out, re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name) + ".safetensors")
    with open_video(video) as opened:
        identity = {"content": CONTENT, "fingerprint": opened.fingerprint}
        _refuse_overwriting(path, identity)  # before the long work
        checkpoint = load_checkpoint(model)
        reading = checkpoint.read(opened)
        arrays = {"times": reading.times, "features": reading.features[:].float().numpy()}
        systems = {"frame": reading.frame, "online": reading.online, "offline": reading.offline}
    labels = {}
    for system, tracks in systems.items():
        for track, scores in tracks.items():
            definition = checkpoint.procedure.tracks[track]
            probabilities = softmax(scores, axis=1) if definition.exclusive else expit(scores)
            arrays[f"{system}/{track}"] = probabilities.astype(np.float32)
            labels[track] = definition.names
    metadata = identity | {
        "format_version": str(FORMAT_VERSION),
        "case": name,
        "model": model_name(checkpoint.folder),
        "duration": str(reading.duration),
        "fps": str(checkpoint.sampling.fps),
        "labels": json.dumps(labels),
    }
    with atomic_path(path) as scratch:
        # safetensors writes an array's memory as it lies, whatever its strides.
        scratch.write_bytes(
            save({key: np.ascontiguousarray(array) for key, array in arrays.items()}, metadata)
        )
        _refuse_overwriting(path, identity)  # a file may have appeared during the encoding
    return path


def _refuse_overwriting(path: Path, identity: dict[str, str]) -> None:
    if not os.path.lexists(path):
        return
    try:
        with safe_open(path, "numpy") as file:
            earlier = file.metadata() or {}
    except (OSError, SafetensorError):
        earlier = {}
    if not identity.items() <= earlier.items():
        raise InputError(
            f"{path} is not an earlier export of this video, so it is not replaced. "
            "Move it, or choose another --out."
        )
