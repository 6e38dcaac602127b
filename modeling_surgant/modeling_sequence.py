"""A small transformer over CLIP's frame embeddings. The paper announces one; the design is ours."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, pad
from transformers import PreTrainedModel
from transformers.modeling_outputs import TokenClassifierOutput

from .configuration_sequence import SequenceConfig

UNLABELLED = -1


class WindowAttention(nn.Module):
    """Attention to a fixed number of evenly spaced neighbours, so the cost is linear in the case's length."""

    def __init__(self, config: SequenceConfig, spacing: int) -> None:
        super().__init__()
        self.heads, self.window, self.spacing = config.num_attention_heads, config.window, spacing
        self.qkv = nn.Linear(config.hidden_size, 3 * config.hidden_size)
        self.offset_bias = nn.Embedding(2 * config.window + 1, self.heads)
        self.out = nn.Linear(config.hidden_size, config.hidden_size)

    def forward(self, states: Tensor, present: Tensor, causal: bool) -> Tensor:
        """(batch, samples, hidden) -> the same. No other sample attends to one that is not `present`."""
        length, margin = states.shape[1], self.window * self.spacing
        starts = range(0, (margin if causal else 2 * margin) + 1, self.spacing)

        def neighbours(values: Tensor) -> list[Tensor]:
            padded = pad(values, (0, 0, 0, 0, margin, margin))
            return [padded[:, start : start + length] for start in starts]

        queries, keys, values = self.qkv(states).unflatten(-1, (3, self.heads, -1)).unbind(2)
        queries = queries * queries.shape[-1] ** -0.5
        affinity = torch.stack([(queries * key).sum(-1, keepdim=True) for key in neighbours(keys)])
        affinity = affinity + self.offset_bias.weight[: len(starts), None, None, :, None]
        visible = torch.stack(neighbours(present[..., None, None]))  # (neighbours, batch, samples, 1, 1)
        visible[self.window] = True
        weights = affinity.masked_fill(~visible, -torch.inf).softmax(dim=0)
        mixed = sum(weight * value for weight, value in zip(weights, neighbours(values), strict=True))
        return self.out(torch.as_tensor(mixed).flatten(2))


class SequenceLayer(nn.Module):
    """A pre-norm transformer layer."""

    def __init__(self, config: SequenceConfig, spacing: int) -> None:
        super().__init__()
        size = config.hidden_size
        self.norm = nn.LayerNorm(size)
        self.attention = WindowAttention(config, spacing)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size)
        )

    def forward(self, states: Tensor, present: Tensor, causal: bool) -> Tensor:
        states = states + self.attention(self.norm(states), present, causal)
        return states + self.feed_forward(states)


class SequenceModel(PreTrainedModel):
    """Corrects each frame's label scores from the frames around it. One set of weights serves both modes.

    >>> model = AutoModel.from_pretrained("checkpoint/sequence", trust_remote_code=True)
    >>> model(embeddings, causal=True).logits  # embeddings: (batch, samples, size), from get_image_features
    """

    config_class = SequenceConfig
    main_input_name = "embeddings"

    def __init__(self, config: SequenceConfig) -> None:
        super().__init__(config)
        labels = sum(config.track_sizes or ())
        self.frame_head = nn.Linear(config.embedding_size, labels)  # holds CLIP's sentences; never trained
        self.project = nn.Linear(config.embedding_size + labels, config.hidden_size)
        self.layers = nn.ModuleList(
            SequenceLayer(config, config.dilation**layer) for layer in range(config.num_hidden_layers)
        )
        self.correction = nn.Sequential(
            nn.LayerNorm(config.hidden_size), nn.Linear(config.hidden_size, labels)
        )
        self.post_init()

    def forward(
        self,
        embeddings: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        causal: bool = True,
    ) -> TokenClassifierOutput:
        """Return log-probabilities, the tracks side by side. With `causal`, no sample sees a later one.

        `labels` is (batch, samples, tracks), with -1 for none. The loss is the mean of both modes.
        """
        present = torch.ones_like(embeddings[..., 0]) if attention_mask is None else attention_mask
        embeddings, present = normalize(embeddings.float(), dim=-1), present.bool()
        logits = self._scores(embeddings, present, causal)
        if labels is None:
            return TokenClassifierOutput(logits=logits)
        other = self._scores(embeddings, present, not causal)
        return TokenClassifierOutput((self._loss(logits, labels) + self._loss(other, labels)) / 2, logits)

    def _scores(self, embeddings: Tensor, present: Tensor, causal: bool) -> Tensor:
        frame_scores = self._log_probabilities(self.frame_head(embeddings))
        states = self.project(torch.cat([embeddings, frame_scores.exp()], dim=-1))
        for layer in self.layers:
            states = layer(states, present, causal)
        return self._log_probabilities(frame_scores + self.correction(states))

    def _log_probabilities(self, logits: Tensor) -> Tensor:
        return torch.cat([track.log_softmax(-1) for track in logits.split(self.config.track_sizes, -1)], -1)

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        tracks = zip(logits.split(self.config.track_sizes, -1), labels.unbind(-1), strict=True)
        # A mean over all samples, labelled or not, is the same however the batch is shared among processes.
        losses = [cross_entropy(z.mT, y, ignore_index=UNLABELLED, reduction="none") for z, y in tracks]
        return torch.stack(losses).mean()


SequenceModel.register_for_auto_class("AutoModel")
