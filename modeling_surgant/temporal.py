"""A small transformer that corrects each frame's scores from the frames around it.

The narratives paper announces one and does not describe it, so the design is ours: dilated window attention,
as in Longformer. Its cost is linear in the case's length, and one set of weights serves both modes.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from .configuration_recogniser import RecogniserConfig
from .readout import probabilities


class WindowAttention(nn.Module):
    """Attention to `window` neighbours on each side, `spacing` samples apart."""

    def __init__(self, config: RecogniserConfig) -> None:
        super().__init__()
        self.heads, self.window = config.temporal_heads, config.temporal_window
        self.qkv = nn.Linear(config.temporal_size, 3 * config.temporal_size)
        self.offset_bias = nn.Embedding(2 * self.window + 1, self.heads)
        self.out = nn.Linear(config.temporal_size, config.temporal_size)

    def forward(self, states: Tensor, present: Tensor, causal: bool, spacing: int) -> Tensor:
        """(batch, samples, size) to the same. No other sample attends to one that is not `present`."""
        (batch, length), window = present.shape, self.window
        span = (2 if causal else 3) * window

        def interleaved(rows: Tensor) -> Tensor:  # to (batch, spacing, steps, ...), in whole blocks
            return (
                pad(rows, (0, 0, 0, -length % (spacing * window))).unflatten(1, (-1, spacing)).transpose(1, 2)
            )

        def around(rows: Tensor) -> Tensor:  # each block's own steps and its neighbours'
            return pad(rows, (0, 0, window, span - 2 * window)).unfold(2, span, window).mT.flatten(0, 2)

        queries, keys, values = interleaved(self.qkv(states)).chunk(3, -1)
        blocks = queries.reshape(-1, window, queries.shape[-1]), around(keys), around(values)
        places = torch.arange(span, device=states.device)
        offsets = places - places[:window, None]  # a query's own is `window`
        within = (offsets >= 0) & (offsets <= span - window)
        visible = within & around(interleaved(present[..., None])).mT | (offsets == window)
        bias = self.offset_bias(offsets.clamp(0, 2 * window)).permute(2, 0, 1)
        queries, keys, values = (block.unflatten(-1, (self.heads, -1)).transpose(1, 2) for block in blocks)
        mask = bias.where(visible[:, None], -torch.inf).to(queries.dtype)
        mixed = scaled_dot_product_attention(queries, keys, values, attn_mask=mask)
        mixed = mixed.transpose(1, 2).reshape(batch, spacing, -1, states.shape[-1])
        return self.out(mixed.transpose(1, 2).flatten(1, 2)[:, :length])


class TemporalLayer(nn.Module):
    """A pre-norm transformer layer."""

    def __init__(self, config: RecogniserConfig) -> None:
        super().__init__()
        size = config.temporal_size
        self.norm = nn.LayerNorm(size)
        self.attention = WindowAttention(config)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size)
        )

    def forward(self, states: Tensor, present: Tensor, causal: bool, spacing: int) -> Tensor:
        states = states + self.attention(self.norm(states), present, causal, spacing)
        return states + self.feed_forward(states)


class TemporalModel(nn.Module):
    """Reads every track's probabilities, so instruments inform the phase and the phase the instruments."""

    share: Tensor  # of its correction that each label takes, as held-out cases decided

    def __init__(self, config: RecogniserConfig) -> None:
        super().__init__()
        self.config, labels = config, sum(config.track_sizes)
        inputs = config.temporal_reads_features * config.pooled_size + labels
        self.project = nn.Linear(inputs, config.temporal_size)
        self.layers = nn.ModuleList(TemporalLayer(config) for _ in range(config.temporal_layers))
        self.correction = nn.Sequential(
            nn.LayerNorm(config.temporal_size), nn.Linear(config.temporal_size, labels)
        )
        self.register_buffer("share", torch.ones(labels))

    def forward(
        self, rows: Tensor, causal: bool, past: dict[int, tuple[Tensor, Tensor]] | None = None
    ) -> Tensor:
        """Return logits (batch, samples, labels). With `causal`, no sample sees a later one.

        A row holds the pooled tokens, if the model reads them, and then the normalised scores. A row of NaN
        is ignored, and gives NaN. `past` starts empty, and carries a causal pass on from call to call.
        """
        count, present = rows.shape[1], ~rows.isnan().any(-1)
        pooled, scores = rows.tensor_split([-len(self.share)], -1)
        inputs = torch.cat([pooled, probabilities(scores, self.config)], -1).nan_to_num()
        states = self.project(inputs.to(self.share.dtype))
        for number, (layer, spacing) in enumerate(
            zip(self.layers, self.config.temporal_spacings, strict=True)
        ):
            shown = present
            if past is not None:
                if number in past:
                    states, shown = (
                        torch.cat(two, 1) for two in zip(past[number], (states, shown), strict=True)
                    )
                reach = spacing * self.config.temporal_window
                past[number] = states[:, -reach:].clone(), shown[:, -reach:].clone()
            states = layer(states, shown, causal, spacing)[:, -count:]
        return scores + self.share * self.correction(states)
