"""Compact versions of the four rivals in the paper's Table 3. It only names them: these are our reading."""

import torch
from torch import Tensor, nn

from .configuration_surgant import SurgAntConfig
from .fusion import CrossAttention, GatedFusion


class MultistageFusion(GatedFusion):
    """Stacked cross-attention: a second stage queries the video with the result of the first."""

    def __init__(self, config: SurgAntConfig) -> None:
        super().__init__(config)
        self.stage_norm = nn.LayerNorm(config.text_config.hidden_size)
        self.second_attention = CrossAttention(config.text_config.hidden_size, config.fusion_heads)

    def attend(self, text: Tensor, video: Tensor) -> Tensor:
        first = super().attend(text, video)
        return first + self.second_attention(self.stage_norm(text + first), video)


class TokenFusion(GatedFusion):
    """A few learnt queries summarise the clip, and the text attends to them."""

    TOKENS = 4

    def __init__(self, config: SurgAntConfig) -> None:
        super().__init__(config)
        self.tokens = nn.Embedding(self.TOKENS, config.text_config.hidden_size)
        self.summary = CrossAttention(config.text_config.hidden_size, config.fusion_heads)

    def encode_video(self, frames: Tensor) -> Tensor:
        return self.summary(self.tokens.weight.expand(len(frames), -1, -1), super().encode_video(frames))


class LowRankFusion(GatedFusion):
    """The cross-attention stays frozen, and learns through the LoRA layers that the model adds to it."""

    lora_targets = ("query", "key", "value", "output")


class DynamicGateFusion(GatedFusion):
    """A learnt choice, for each token, between the attended text and the plain text."""

    def __init__(self, config: SurgAntConfig) -> None:
        super().__init__(config)
        self.choice = nn.Linear(2 * config.text_config.hidden_size, 1)

    def attend(self, text: Tensor, video: Tensor) -> Tensor:
        attended = super().attend(text, video)
        # p (text + attended) + (1 - p) text = text + p attended
        return self.choice(torch.cat([text, attended], dim=-1)).sigmoid() * attended


FUSIONS: dict[str, type[GatedFusion]] = {
    "gated": GatedFusion,
    "multistage": MultistageFusion,
    "fusion_tokens": TokenFusion,
    "lora_enhanced": LowRankFusion,
    "dynamic_gate": DynamicGateFusion,
}
