"""The fast path of a CLIP stage: the loss and gradients of `MultiPositiveCLIP`, without its repeated work."""

import torch
from torch import Tensor, nn
from transformers.models.clip.modeling_clip import CLIPEncoderLayer, CLIPOutput

from .clip_contrastive import MultiPositiveCLIP


class CachedCLIP(MultiPositiveCLIP):
    """Starts from the output of the frozen blocks, which is computed once for each frame and sentence.

    >>> model.train_last_blocks(3)
    >>> model.set_sentences(input_ids)
    >>> model(frame_states=model.frozen_frame_states(frames), sentence_ids=drawn, labels=classes).loss
    """

    def frozen_vision_modules(self) -> list[nn.Module]:
        """Return, in order, the modules that `frozen_frame_states` depends on."""
        tower = self.vision_model
        return [tower.embeddings, tower.pre_layrnorm, *tower.encoder.layers[: -self.trained_blocks]]

    @torch.no_grad()
    def frozen_frame_states(self, pixel_values: Tensor) -> Tensor:
        """Return the tokens that enter the first trained block: (frames, 1 + patches, width)."""
        embeddings, norm, *blocks = self.frozen_vision_modules()
        states = norm(embeddings(pixel_values))
        for block in blocks:
            states = block(states, None)
        return states

    @torch.no_grad()
    def set_sentences(self, input_ids: Tensor) -> None:
        """Run the frozen text blocks over the stage's sentences, which `sentence_ids` then index."""
        tower = self.text_model
        # As in the stock tower: early configs give a wrong end token, and the real one has the highest id.
        is_end = input_ids if tower.eos_token_id == 2 else (input_ids == tower.eos_token_id).int()
        states = tower.embeddings(input_ids=input_ids)
        for block in tower.encoder.layers[: -self.trained_blocks]:
            states = block(states, _causal_mask(states))
        self.sentence_states = nn.Buffer(states, persistent=False)
        self.sentence_ends = nn.Buffer(is_end.argmax(dim=1), persistent=False)

    def embed_frames(self, frame_states: Tensor) -> Tensor:
        """Finish the vision tower: (frames, tokens, width) -> (frames, embedding)."""
        *blocks, last = self.vision_model.encoder.layers[-self.trained_blocks :]
        states = frame_states.float()
        for block in blocks:
            states = block(states, None)
        pooled = _block_for_one_token(last, states, states.new_zeros(len(states), dtype=torch.long))
        return self.visual_projection(self.vision_model.post_layernorm(pooled))

    def embed_sentences(self, sentence_ids: Tensor) -> Tensor:
        """Finish the text tower, once for each distinct sentence."""
        distinct, places = sentence_ids.unique(return_inverse=True)
        ends = self.sentence_ends[distinct]
        *blocks, last = self.text_model.encoder.layers[-self.trained_blocks :]
        states = self.sentence_states[distinct, : int(ends.max()) + 1]
        for block in blocks:
            states = block(states, _causal_mask(states))
        pooled = _block_for_one_token(last, states, ends, _causal_mask(states)[0, 0, ends, None])
        return self.text_projection(self.text_model.final_layer_norm(pooled))[places]

    def forward(self, frame_states: Tensor, sentence_ids: Tensor, labels: Tensor) -> CLIPOutput:
        """Score each frame against each sentence; frame i and sentence i are of class `labels[i]`."""
        return self.contrast(self.embed_frames(frame_states), self.embed_sentences(sentence_ids), labels)


def _causal_mask(states: Tensor) -> Tensor:
    length = states.shape[1]
    return states.new_full((length, length), -torch.inf).triu(1)[None, None]


def _block_for_one_token(
    block: CLIPEncoderLayer, states: Tensor, positions: Tensor, mask: Tensor | float = 0.0
) -> Tensor:
    """Return a block's output at one position of each row: (rows, tokens, width) -> (rows, width).

    With one query it is cheaper to carry it back through the key projection, and to project the
    attended mean, than to make a key and a value for every token.
    """
    attention, rows = block.self_attn, torch.arange(len(states), device=states.device)
    heads = (attention.num_heads, attention.head_dim)
    normed = block.layer_norm1(states)
    query = attention.q_proj(normed[rows, positions]).unflatten(1, heads) * attention.scale
    sought = torch.einsum("rhd,hdw->rhw", query, attention.k_proj.weight.unflatten(0, heads))
    bias = (query * attention.k_proj.bias.view(heads)).sum(dim=-1, keepdim=True)
    weights = (sought @ normed.mT + bias + mask).softmax(dim=-1)  # (rows, heads, tokens)
    weights = nn.functional.dropout(weights, attention.dropout, block.training)
    values = torch.einsum("rhw,hdw->rhd", weights @ normed, attention.v_proj.weight.unflatten(0, heads))
    token = states[rows, positions] + attention.out_proj(values.flatten(1) + attention.v_proj.bias)
    return token + block.mlp(block.layer_norm2(token))
