"""GRU-gated temporal cross-attention: section 2.2.1 of the SurgAnt-ViVQA paper.

Each token is fused on its own, so the language model's key-value cache stays exact.
"""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .configuration_surgant import SurgAntConfig


class SummedBiGRU(nn.GRU):
    """h_t = forward h_t + backward h_t."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, batch_first=True, bidirectional=True)

    def forward(self, frames: Tensor) -> Tensor:  # type: ignore[override]
        forwards, backwards = super().forward(frames)[0].chunk(2, dim=-1)
        return forwards + backwards


class CrossAttention(nn.Module):
    """Multi-head attention from `queries` (B, L, D) to `memory` (B, T, D)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def forward(self, queries: Tensor, memory: Tensor) -> Tensor:
        projected = self.query(queries), self.key(memory), self.value(memory)
        query, key, value = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in projected)
        return self.output(scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class GatedFusion(nn.Module):
    """The paper's block. Its rivals change `encode_video` or `attend`, and keep the rest."""

    def __init__(self, config: SurgAntConfig) -> None:
        super().__init__()
        width = config.text_config.hidden_size
        inner = config.fusion_ffn_ratio * width
        self.gru = SummedBiGRU(width) if config.use_gru else None
        self.attention = CrossAttention(width, config.fusion_heads)
        self.gate = nn.Linear(width, width) if config.use_gate else None
        self.attention_norm = nn.LayerNorm(width)
        self.ffn = nn.Sequential(nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width))
        self.ffn_norm = nn.LayerNorm(width)

    def encode_video(self, frames: Tensor) -> Tensor:
        """X^v (B, T, D) to H^v (B, T, D)."""
        return frames if self.gru is None else self.gru(frames)

    def attend(self, text: Tensor, video: Tensor) -> Tensor:
        """What each token takes from the video: sigmoid(W_g x + b_g) * A."""
        attended = self.attention(text, video)
        return attended if self.gate is None else self.gate(text).sigmoid() * attended

    def forward(self, text: Tensor, video: Tensor) -> Tensor:
        """X^t (B, L, D) and H^v (B, T, D) to Z (B, L, D)."""
        hidden = self.attention_norm(text + self.attend(text, video))
        return self.ffn_norm(hidden + self.ffn(hidden))
