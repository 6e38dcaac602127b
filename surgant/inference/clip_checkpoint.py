"""The staged-CLIP kind of checkpoint: a stock `CLIPModel`, with our files beside it."""

import json
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoTokenizer, CLIPModel

from modeling_surgant.clip_loading import load_clip
from modeling_surgant.familiarity import Familiarity
from modeling_surgant.modeling_sequence import SequenceModel
from modeling_surgant.workflow import Workflow
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import PROCEDURE_FILE, Procedure
from surgant.features import FrameEncoder
from surgant.inference.checkpoint import Checkpoint, Scores
from surgant.inference.clip_labels import Frequencies, LabelScorer, TextBank

FORMAT_VERSION = 1
RECOGNITION_FILE = "recognition.json"
WORKFLOW_FILE = "workflow.json"
FAMILIARITY_FILE = "familiarity.safetensors"
SEQUENCE_FOLDER = "sequence"


@dataclass(eq=False)
class ClipCheckpoint(Checkpoint):
    """Its features are CLIP's frame embeddings. It scores the exclusive tracks only."""

    model: CLIPModel
    tokenizer: Any
    procedure: Procedure
    encoder: FrameEncoder
    frequencies: Frequencies | None = None
    familiarity: Familiarity | None = None
    sequence: SequenceModel | None = None
    workflow: Workflow | None = None
    folder: Path | None = None

    @cached_property
    def scorer(self) -> LabelScorer:
        """Scores each frame alone."""
        limit = self.model.config.text_config.max_position_embeddings
        return LabelScorer(self.model, TextBank(self.procedure, self.tokenizer, limit), self.frequencies)

    @torch.no_grad()
    def scores(self, features: Tensor, causal: bool) -> Scores:
        familiar = torch.ones(len(features), dtype=torch.bool)
        if self.familiarity:
            familiar = self.familiarity(features)
        scores = self.scorer(features)
        if self.sequence:
            logits = self.sequence(features[None], familiar[None], causal=causal).logits
            scores = self.scorer.by_track(logits[0])
        trained = self.frequencies or scores  # a track that no training video had would be a guess
        return {name: scores[name].where(familiar[:, None], torch.nan).double().numpy() for name in trained}

    def score_stream(self) -> Callable[[Tensor], Scores]:
        recent: deque[Tensor] = deque(maxlen=1 + (self.sequence.config.reach if self.sequence else 0))

        def score(features: Tensor) -> Scores:
            recent.append(features.flatten())
            return {name: rows[-1:] for name, rows in self.scores(torch.stack(list(recent)), True).items()}

        return score

    def save_beside_weights(self, folder: Path) -> None:
        """Write everything but the stock model and its processor."""
        self.procedure.save(folder / PROCEDURE_FILE)
        recognition = {
            "format_version": FORMAT_VERSION,
            "sampling": asdict(self.sampling),
            "frequencies": self.frequencies,
            "familiarity": self.familiarity and self.familiarity.sizes,
            "sequence": self.sequence is not None,
            "workflow": self.workflow is not None,
        }
        (folder / RECOGNITION_FILE).write_text(json.dumps(recognition, indent=2), "utf-8")
        if self.workflow:
            (folder / WORKFLOW_FILE).write_text(json.dumps(self.workflow.to_dict()), "utf-8")
        if self.familiarity:
            save_file(self.familiarity.state_dict(), folder / FAMILIARITY_FILE)
        if self.sequence:
            self.sequence.save_pretrained(folder / SEQUENCE_FOLDER)


def frame_embedder(model: CLIPModel, sampling: FrameSampling) -> FrameEncoder:
    """Return the encoder whose features are the model's image embeddings."""
    return FrameEncoder(
        lambda pixels: model.get_image_features(pixel_values=pixels).pooler_output,
        sampling,
        [model.vision_model, model.visual_projection],
        "clip embedding",
    )


def read_recognition(path: Path) -> dict[str, Any]:
    """Read a checkpoint's RECOGNITION_FILE."""
    recognition = json.loads(path.read_bytes())
    if (version := recognition.get("format_version")) != FORMAT_VERSION:
        raise ValueError(f"{path.name} has format version {version}, which needs a newer surgant")
    return recognition


def load(folder: Path, device: torch.device) -> ClipCheckpoint:
    """Load a finished run. The sequence transformer is built by our own class, not by the folder's code."""
    recognition = read_recognition(folder / RECOGNITION_FILE)
    model = load_clip(folder).to(device)
    checkpoint = ClipCheckpoint(
        model,
        AutoTokenizer.from_pretrained(folder, trust_remote_code=False),
        Procedure.load(folder / PROCEDURE_FILE),
        frame_embedder(model, FrameSampling(**recognition["sampling"])),
        recognition["frequencies"],
        folder=folder,
    )
    if recognition["workflow"]:
        checkpoint.workflow = Workflow.from_dict(json.loads((folder / WORKFLOW_FILE).read_bytes()))
    if recognition["familiarity"]:
        checkpoint.familiarity = Familiarity(model.config.projection_dim, *recognition["familiarity"])
        checkpoint.familiarity.load_state_dict(load_file(folder / FAMILIARITY_FILE))
    if recognition["sequence"]:
        checkpoint.sequence = SequenceModel.from_pretrained(folder, subfolder=SEQUENCE_FOLDER)
    return checkpoint
