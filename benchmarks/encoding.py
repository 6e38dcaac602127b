"""Video to features, end to end, against the encoder alone.

Usage: python -m benchmarks.encoding MODEL CLIP

CLIP is looped and scaled up to 720p H.264, and sampled once a second into an empty cache.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.peers import best_seconds, print_rows
from benchmarks.sweep import write_720p
from surgant.features import video_features
from surgant.features.extraction import batch_size
from surgant.inference.checkpoint import load_checkpoint


def measure(model: str, clip: Path, seconds: int = 96) -> list[tuple[str, float]]:
    """Return our speed as a share of the encoder's."""
    encoder = load_checkpoint(model).encoder
    encoder.sampling = replace(encoder.sampling, fps=1, crop=None)
    size, count = encoder.sampling.size, batch_size(encoder)
    frames = np.random.default_rng(0).integers(0, 256, (seconds, size, size, 3), np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        write_720p(clip, seconds, video := Path(folder, "720p.mp4"))

        def end_to_end() -> None:
            with patch.dict(os.environ, SURGANT_CACHE=tempfile.mkdtemp(dir=folder)):
                video_features(video, encoder)

        def alone() -> None:
            for first in range(0, seconds, count):
                encoder(frames[first : first + count])

        taken = best_seconds({"end to end": end_to_end, "alone": alone}, 2)
    return [
        ("720p video to features: share of the encoder's own speed", taken["alone"] / taken["end to end"]),
        ("720p video to features: frames a second", seconds / taken["end to end"]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time feature extraction against the encoder alone.")
    parser.add_argument("model", help="a checkpoint")
    parser.add_argument("clip", type=Path, help="a video to scale up to 720p")
    print_rows(measure(**vars(parser.parse_args())))
