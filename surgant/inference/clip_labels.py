"""Scores labels by how well CLIP's embedding of a frame matches their sentences."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import CLIPModel

from configuration_surgant import RecogniserConfig
from modeling_surgant.modeling_recogniser import Recogniser
from processing_surgant.procedure import Procedure
from surgant import InputError

Frequencies = Mapping[str, Sequence[float]]  # by track: each label's share of the training frames
logger = logging.getLogger(__name__)


class TextBank:
    """The tokenised sentences of all exclusive tracks. A label without sentences is described by its name."""

    def __init__(self, procedure: Procedure, tokenizer: Any, max_tokens: int) -> None:
        tracks = [procedure.tracks[name] for name in procedure.exclusive_tracks]
        self.track_sizes = {track.name: len(track.labels) for track in tracks}
        if max(self.track_sizes.values(), default=0) < 2:
            raise InputError(
                f"CLIP tells labels apart, and `{procedure.name}` has no track with two or more that exclude "
                "each other. Give phases, steps or gestures."
            )
        banks = [label.sentences or (label.name,) for track in tracks for label in track.labels]
        self.sentence_counts = [len(bank) for bank in banks]
        sentences = [sentence for bank in banks for sentence in bank]
        if cut := [one for one in sentences if len(tokenizer(one, verbose=False).input_ids) > max_tokens]:
            logger.warning('This CLIP reads only the first %d tokens of "%s..."', max_tokens, cut[0][:60])
        self.input_ids: Tensor = tokenizer(
            sentences, padding=True, truncation=True, max_length=max_tokens, return_tensors="pt"
        ).input_ids


class LabelScorer:
    """A linear head over unit frame embeddings, with one row for each label: the mean of its sentences.

    The contrastive loss learns how far a frame favours a label, however rare. `frequencies` add the rarity.
    """

    @torch.no_grad()
    def __init__(self, model: CLIPModel, bank: TextBank, frequencies: Frequencies | None = None) -> None:
        self.track_sizes = bank.track_sizes
        sentences = model.get_text_features(input_ids=bank.input_ids.to(model.device)).pooler_output
        labels = torch.stack([group.mean(0) for group in normalize(sentences).split(bank.sentence_counts)])
        self.weight = (model.logit_scale.exp() * normalize(labels)).cpu()
        shares = ((frequencies or {}).get(name, [1.0] * size) for name, size in self.track_sizes.items())
        self.bias = torch.cat([torch.tensor(track) for track in shares]).log()

    def __call__(self, embeddings: Tensor) -> dict[str, Tensor]:
        """Return each track's log-probabilities, (frames, labels)."""
        logits = normalize(embeddings.float()) @ self.weight.T + self.bias
        parts = logits.split(list(self.track_sizes.values()), dim=-1)
        return {name: part.log_softmax(-1) for name, part in zip(self.track_sizes, parts, strict=True)}


def clip_recogniser(clip: CLIPModel, scorer: LabelScorer, **settings: Any) -> Recogniser:
    """Return a recogniser that scores labels as `scorer` does. `settings` are `RecogniserConfig`'s."""
    tower = clip.vision_model
    config = RecogniserConfig(
        vision_config=tower.config,
        image_size=tower.config.image_size,
        token_size=tower.config.hidden_size,
        pooling="embedding",
        embedding_size=clip.config.projection_dim,
        tracks=[{"name": name, "size": size, "exclusive": True} for name, size in scorer.track_sizes.items()],
        attn_implementation={"vision_config": tower.config._attn_implementation},
        **settings,
    )
    model = Recogniser(config, tower)
    assert model.readout is not None
    model.visual_projection = clip.visual_projection
    model.readout.frame_weight, model.readout.bias = scorer.weight.T.contiguous(), scorer.bias
    return model.to(clip.device).eval()
