"""Opens checkpoints of format 1, with the answers that they gave. `SurgAntConfig` migrates itself."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoTokenizer

from modeling_surgant.clip_loading import load_clip
from modeling_surgant.modeling_recogniser import Recogniser
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import PROCEDURE_FILE, Procedure
from processing_surgant.processing_recogniser import RecogniserProcessor
from surgant.inference.clip_labels import LabelScorer, TextBank, clip_recogniser

RECOGNITION_FILE = "recognition.json"
_TEMPORAL_SETTINGS = {
    "temporal_layers": "num_hidden_layers",
    "temporal_size": "hidden_size",
    "temporal_heads": "num_attention_heads",
    "temporal_window": "window",
    "temporal_dilation": "dilation",
}
_OUT_OF_DOMAIN_NAMES = {"typical": "prototypes", "strangers": "negatives", "reach": "threshold"}


def without_untrained_language_model(model: Any, processor: Any) -> tuple[Any, RecogniserProcessor]:
    """A `--recognition-only` run held a language model that it never trained."""
    if getattr(model.config, "answers_questions", True):
        return model, processor
    return model.recogniser, RecogniserProcessor(processor.sampling, processor.procedure)


def renamed(tensors: Mapping[str, Tensor], patterns: Mapping[str, str]) -> dict[str, Tensor]:
    """Apply each pattern, in order, to the tensors' names."""
    for pattern, name in patterns.items():
        tensors = {re.sub(pattern, name, key): tensor for key, tensor in tensors.items()}
    return dict(tensors)


def load_staged_clip(folder: Path) -> tuple[Recogniser, RecogniserProcessor]:
    """Build a recogniser from the stock CLIP and the files beside it."""
    saved = json.loads((folder / RECOGNITION_FILE).read_bytes())
    clip, procedure = load_clip(folder), Procedure.load(folder / PROCEDURE_FILE)
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    bank = TextBank(procedure, tokenizer, clip.config.text_config.max_position_embeddings)
    settings: dict[str, Any] = {}
    if saved["workflow"]:
        settings["workflow"] = json.loads((folder / "workflow.json").read_bytes())
    if saved["familiarity"]:
        settings["prototypes"], settings["negatives"] = saved["familiarity"]
    if saved["sequence"]:
        sequence = json.loads((folder / "sequence/config.json").read_bytes())
        settings |= {ours: sequence[theirs] for ours, theirs in _TEMPORAL_SETTINGS.items()}
        settings["temporal_reads_features"] = True
    model = clip_recogniser(clip, LabelScorer(clip, bank, saved["frequencies"]), **settings)
    if model.out_of_domain:
        tensors = load_file(folder / "familiarity.safetensors")
        model.out_of_domain.load_state_dict(renamed(tensors, _OUT_OF_DOMAIN_NAMES))
    if model.temporal:
        tensors = load_file(folder / "sequence/model.safetensors")
        tensors = {name: tensor for name, tensor in tensors.items() if not name.startswith("frame_head.")}
        model.temporal.load_state_dict(tensors | {"share": torch.ones_like(model.temporal.share)})
    # It has columns for every exclusive track, and one that no training video had would be a guess.
    for track in model.config.tracks:
        track["learnt"] = track["name"] in (saved["frequencies"] or bank.track_sizes)
    return model, RecogniserProcessor(FrameSampling(**saved["sampling"]), procedure)
