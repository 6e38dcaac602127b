"""CLIP with the multi-positive loss. It adds no weights, so what it saves is a stock `CLIPModel`."""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import CLIPModel
from transformers.models.clip.modeling_clip import CLIPOutput

from .checksums import add_checksums
from .contrastive_loss import gather_from_processes, multi_positive_loss

MAX_LOGIT_SCALE = math.log(100)


class MultiPositiveCLIP(CLIPModel):
    """The plain path: whole towers, from pixels and tokens.

    >>> model = load_clip("openai/clip-vit-base-patch32", MultiPositiveCLIP)
    >>> model.train_last_blocks(3)
    >>> model(pixel_values=frames, input_ids=sentences, labels=classes).loss.backward()
    """

    accepts_loss_kwargs = False  # the loss is a mean, which Trainer must divide by its accumulation steps

    def train_last_blocks(self, count: int, temperature: bool = True) -> None:
        """Freeze all but the last `count` blocks of both towers, and the temperature."""
        towers = (self.vision_model, self.text_model)
        depth = min(len(tower.encoder.layers) for tower in towers)
        if not 1 <= count <= depth:
            raise ValueError(f"This model can train 1 to {depth} blocks of each tower, not {count}.")
        self.trained_blocks = count
        self.requires_grad_(False)
        self.logit_scale.requires_grad_(temperature)
        for tower in towers:
            tower.encoder.layers[-count:].requires_grad_(True)

    def forward(self, pixel_values: Tensor, input_ids: Tensor, labels: Tensor) -> CLIPOutput:
        """Score each frame against each sentence; frame i and sentence i are of class `labels[i]`."""
        images = self.get_image_features(pixel_values=pixel_values).pooler_output
        texts = self.get_text_features(input_ids=input_ids).pooler_output
        return self.contrast(images, texts, labels)

    def contrast(self, images: Tensor, texts: Tensor, labels: Tensor) -> CLIPOutput:
        """Return the loss over the embeddings of all processes."""
        self._clamp_temperature()
        # Cosines are multiplied by up to 100, which half precision is too coarse for.
        with torch.autocast(images.device.type, enabled=False):
            images = gather_from_processes(normalize(images.float(), dim=-1))
            texts = gather_from_processes(normalize(texts.float(), dim=-1))
            logits = self.logit_scale.exp() * images @ texts.T
            loss = multi_positive_loss(logits, gather_from_processes(labels))
        return CLIPOutput(loss=loss, logits_per_image=logits, image_embeds=images, text_embeds=texts)

    def save_stock(self, folder: str | Path) -> None:
        """Save under the name of the stock class, which is all that loading it needs."""
        self._clamp_temperature()
        self.save_pretrained(folder)
        add_checksums(Path(folder))
        self.config.architectures = [CLIPModel.__name__]
        self.config.save_pretrained(folder)

    def _clamp_temperature(self) -> None:
        # In place: a clamp inside the graph would end the gradient, and CLIP's weights start at the limit.
        if self.logit_scale.requires_grad:
            self.logit_scale.data.clamp_(0, MAX_LOGIT_SCALE)
