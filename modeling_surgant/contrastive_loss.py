"""The multi-positive contrastive loss ("From Phase Grounding to Intelligent Surgical Narratives", 3.3)."""

import torch
from torch import Tensor, distributed


def multi_positive_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Return CLIP's symmetric loss over (frames, sentences), with every pair of one class as a positive."""
    positives = (labels[:, None] == labels[None, :]).float()
    targets = positives / positives.sum(dim=1, keepdim=True)
    cross_entropy = torch.nn.functional.cross_entropy
    return (cross_entropy(logits, targets) + cross_entropy(logits.T, targets)) / 2


def gather_from_processes(rows: Tensor) -> Tensor:
    """Join every process's rows, so that all of them are negatives and gradients are those of one process."""
    if not distributed.is_available() or not distributed.is_initialized():
        return rows
    parts = [torch.empty_like(rows) for _ in range(distributed.get_world_size())]
    distributed.all_gather(parts, rows.detach().contiguous())
    if rows.requires_grad:
        # Each process sends back only its own rows' share of the gradient, and the shares are then averaged.
        rows = rows.clone()
        rows.register_hook(lambda gradient: gradient * len(parts))
    parts[distributed.get_rank()] = rows
    return torch.cat(parts)
