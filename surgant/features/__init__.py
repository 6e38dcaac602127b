"""Frames go through a frozen encoder once, and are read from a cache ever after."""

from surgant.features.encoder import FrameEncoder
from surgant.features.extraction import corpus_features, video_features
from surgant.features.store import CachedFeatures

__all__ = ["CachedFeatures", "FrameEncoder", "corpus_features", "video_features"]
