"""Follow a video as it arrives, printing a JSON line for each sample."""

import argparse
import json
import logging
import os
from contextlib import closing
from pathlib import Path

from surgant.cli.options import add_frames_fps_option, add_metadata_option, positive_number

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a checkpoint's folder or Hub name")
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a video, a file still being written, camera:DEVICE or a stream's URL",
    )
    add_frames_fps_option(parser)
    add_metadata_option(parser)
    parser.add_argument("--under-way", action="store_true", help="the operation began before the video did")
    parser.add_argument("--follow", action="store_true", help="wait for more at the end of the file")
    parser.add_argument(
        "--patience",
        type=positive_number,
        default=10.0,
        metavar="SECONDS",
        help="how long a live source may be silent, and a dropped one take to return (default: %(default)g)",
    )
    parser.add_argument("--ca-file", metavar="PEM", help="the authorities to trust for a TLS stream")


def run(arguments: argparse.Namespace) -> None:
    from surgant.inference.live import Watcher
    from surgant.times import format_time
    from surgant.video.live import live_frames
    from surgant.video.recordings import single_video

    if arguments.frames_fps or os.path.isdir(arguments.source):  # noqa: PTH112, as a long URL is no path
        arguments.source = single_video(Path(arguments.source), arguments.frames_fps)
    watcher = Watcher(arguments.model, from_start=not arguments.under_way, metadata=dict(arguments.metadata))
    fps, dropped = watcher.sampling.fps, 0
    samples = live_frames(
        arguments.source, fps, patience=arguments.patience, follow=arguments.follow, ca_file=arguments.ca_file
    )
    try:
        with closing(samples):
            for sample in samples:
                if sample.dropped and not dropped:
                    logger.warning(
                        "Dropping samples at %s: the model is falling behind, or pictures are missing.",
                        format_time(sample.time),
                    )
                dropped += sample.dropped
                print(json.dumps(watcher.update(sample.frame, sample.time)), flush=True)
    finally:
        if dropped:
            logger.warning("Samples dropped in all: %d.", dropped)
