"""Any CLIP as a recogniser of any labels, from their sentences alone."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from transformers import AutoTokenizer, CLIPConfig
from transformers.utils import cached_file

from modeling_surgant.clip_loading import load_clip
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Label, Procedure, Track
from processing_surgant.processing_recogniser import RecogniserProcessor
from surgant.inference.checkpoint import Checkpoint
from surgant.inference.clip_labels import LabelScorer, TextBank, clip_recogniser
from surgant.inference.encoders import pretrained_sampling
from surgant.inference.format_1 import RECOGNITION_FILE
from surgant.inference.loading import best_device, loading, reachable
from surgant.inference.model_files import RECOGNISER_FOLDER


def procedure_of(sentences: Iterable[str]) -> Procedure:
    """Return a procedure with one track, in which each sentence is a label."""
    track = Track("label", tuple(map(Label, dict.fromkeys(sentences))))
    return Procedure("--sentences", {track.name: track})


def zero_shot(name: str | Path, procedure: Procedure, fps: float | None = None) -> Checkpoint:
    """Load a CLIP or X-CLIP model to score the labels of `procedure`, all equally likely beforehand."""
    with loading(name):
        name = reachable(str(name))
        model = load_clip(name).to(best_device())
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        sampling = clip_sampling(name, model.config)
    sampling = replace(sampling, fps=fps or sampling.fps)
    scorer = LabelScorer(
        model, TextBank(procedure, tokenizer, model.config.text_config.max_position_embeddings)
    )
    return Checkpoint(clip_recogniser(model, scorer), RecogniserProcessor(sampling, procedure))


def clip_sampling(name: str | Path, config: CLIPConfig) -> FrameSampling:
    """Return a staged checkpoint's preprocessing, or any other CLIP's size and colour statistics."""
    for file in (f"{RECOGNISER_FOLDER}/processor_config.json", RECOGNITION_FILE):
        if path := cached_file(name, file, _raise_exceptions_for_missing_entries=False):
            return FrameSampling(**json.loads(Path(path).read_bytes())["sampling"])
    return pretrained_sampling(name, config.vision_config)
