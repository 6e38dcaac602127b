"""All the texts about one clip as one row of tokens, in which texts that start alike share their start.

A token sees only its own ancestors and keeps its own text's position, so it is computed as if alone.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

ROOT = -1
Branch = tuple[int, Sequence[int]]  # the node that it continues, and its tokens


class TokenTree:
    """Tokens in the order in which they were added. A node is an index into that order."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.paths: list[list[int]] = []  # of each node: its ancestors, then itself
        self._shared: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def add_shared(self, tokens: Sequence[int]) -> int:
        """Add the start of a text, reusing what an earlier start has in common. Return its last node."""
        node = ROOT
        for token in tokens:
            if (node, token) not in self._shared:
                self._shared[node, token] = self.add(node, [token])[0]
            node = self._shared[node, token]
        return node

    def add(self, parent: int, tokens: Sequence[int]) -> range:
        """Continue the text that ends at `parent`. Return the new nodes."""
        nodes = range(len(self), len(self) + len(tokens))
        path = [] if parent == ROOT else self.paths[parent]
        self.tokens += tokens
        self.paths += [[*path, *nodes[:count]] for count in range(1, len(tokens) + 1)]
        return nodes


def grow(trees: Sequence[TokenTree], branches: Sequence[Sequence[Branch]]) -> list[list[range]]:
    """Add each tree's branches, and return their nodes. All trees end up equally long, branches last."""
    sizes = [sum(len(tokens) for _, tokens in row) for row in branches]
    length = max(len(tree) + size for tree, size in zip(trees, sizes, strict=True))
    for tree, size in zip(trees, sizes, strict=True):
        while len(tree) + size < length:
            tree.add(ROOT, [0])  # padding, which no other token sees
    return [[tree.add(*branch) for branch in row] for tree, row in zip(trees, branches, strict=True)]


def tree_inputs(trees: Sequence[TokenTree], first: int = 0) -> dict[str, Tensor]:
    """Return the model's inputs for the nodes from `first` on; a key-value cache holds those before it."""
    depths = np.array([[len(path) for path in tree.paths[first:]] for tree in trees])
    mask = np.zeros((depths.size, len(trees[0])), bool)
    seen = [node for tree in trees for path in tree.paths[first:] for node in path]
    mask[np.arange(depths.size).repeat(depths.ravel()), seen] = True
    return {
        "input_ids": torch.tensor([tree.tokens[first:] for tree in trees]),
        "position_ids": torch.from_numpy(depths - 1),
        "attention_mask": torch.from_numpy(mask).view(len(trees), 1, depths.shape[1], -1),
    }
