"""Any CLIP as a recogniser of any labels, from their sentences alone."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from transformers import AutoTokenizer, CLIPConfig
from transformers.utils import cached_file

from modeling_surgant.clip_loading import load_clip
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Label, Procedure, Track
from surgant.inference.clip_checkpoint import (
    RECOGNITION_FILE,
    ClipCheckpoint,
    frame_embedder,
    read_recognition,
)
from surgant.inference.loading import best_device, loading, pretrained_sampling, reachable


def procedure_of(sentences: Iterable[str]) -> Procedure:
    """Return a procedure with one track, in which each sentence is a label."""
    track = Track("label", tuple(map(Label, dict.fromkeys(sentences))))
    return Procedure("--sentences", {track.name: track})


def zero_shot(name: str | Path, procedure: Procedure, fps: float | None = None) -> ClipCheckpoint:
    """Load a CLIP or X-CLIP model to score the labels of `procedure`, all equally likely beforehand."""
    with loading(name):
        name = reachable(str(name))
        model = load_clip(name).to(best_device())
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        sampling = clip_sampling(name, model.config)
    sampling = replace(sampling, fps=fps or sampling.fps)
    checkpoint = ClipCheckpoint(model, tokenizer, procedure, frame_embedder(model, sampling))
    _ = checkpoint.scorer  # a sentence that cannot be used is refused before any frame is encoded
    return checkpoint


def clip_sampling(name: str | Path, config: CLIPConfig) -> FrameSampling:
    """Return a staged checkpoint's preprocessing, or any other CLIP's size and colour statistics."""
    if path := cached_file(name, RECOGNITION_FILE, _raise_exceptions_for_missing_entries=False):
        return FrameSampling(**read_recognition(Path(path))["sampling"])
    return pretrained_sampling(name, config.vision_config)
