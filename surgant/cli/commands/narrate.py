"""Write a timeline, a narrative and a page to review them on, for each video.

One video's report.html, narrative.md, timeline.json, timeline.csv and timeline.vtt go into DIR. Several
videos get a folder each in DIR. Nothing is replaced but an unchanged earlier report of the same video.
"""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from surgant.cli.batch import note_joined_parts, write_each
from surgant.cli.options import add_frames_fps_option, add_label_fps_option, add_metadata_option

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a checkpoint's folder or Hub name")
    parser.add_argument(
        "videos", type=Path, nargs="+", metavar="VIDEO", help="a file, or a folder of cases, parts or frames"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the report goes")
    parser.add_argument("--parts", action="store_true", help="join the files as the parts of one case")
    parser.add_argument(
        "--data", type=Path, nargs="+", help="labelled cases, to show the truth and the scores"
    )
    parser.add_argument(
        "--thumbnails",
        action="store_true",
        help="put pictures from the video, which may show faces, in the page",
    )
    add_label_fps_option(parser)
    add_frames_fps_option(parser)
    add_metadata_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from surgant.data.read import read_corpus
    from surgant.inference.checkpoint import load_checkpoint
    from surgant.report.narrate import narrate
    from surgant.report.sources import find_labels, folder_names, recording_name
    from surgant.video.recordings import at_frame_rate, joined, recordings

    videos = [joined(arguments.videos)] if arguments.parts else recordings(arguments.videos)
    videos = at_frame_rate(videos, arguments.frames_fps)
    folders = [arguments.out / name for name in folder_names(videos)] if len(videos) > 1 else [arguments.out]
    checkpoint = load_checkpoint(arguments.model)
    checkpoint.require_workflow()  # once, not for each video
    corpus = arguments.data and read_corpus(
        arguments.data,
        procedure=checkpoint.procedure,
        label_fps=arguments.label_fps,
        frames_fps=arguments.frames_fps,
    )

    def report(folder: Path, source: Sequence[Path]) -> Path:
        name = None
        if not arguments.parts:
            note_joined_parts(source, "a report")
            name = recording_name(source)
        truth = find_labels(corpus, source, name) if corpus else None
        if corpus and truth is None:
            logger.warning("--data has no labels for %s, so its report has no scores.", source[0])
        name = truth.name if truth else name
        return narrate(
            checkpoint,
            source,
            folder,
            truth=truth,
            thumbnails=arguments.thumbnails,
            name=name,
            metadata=dict(arguments.metadata),
        )

    write_each(dict(zip(folders, videos, strict=True)), report, "report")
