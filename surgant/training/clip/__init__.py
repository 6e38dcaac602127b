"""Staged CLIP: contrastive stages, then the sequence transformer and the workflow model."""
