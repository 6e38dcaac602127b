"""Export each case's features and label probabilities, with their times.

Each case becomes DIR/CASE.safetensors. Nothing is replaced but an earlier export of the same video.
See docs/evaluation.md.
"""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from surgant import InputError
from surgant.cli.batch import note_joined_parts, write_each
from surgant.cli.options import add_frames_fps_option, add_label_fps_option

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a checkpoint's folder or Hub name")
    add("videos", type=Path, nargs="*", metavar="VIDEO", help="a file, or a folder of cases, parts or frames")
    add("--data", type=Path, nargs="+", action="extend", help="folders of cases, in place of VIDEO")
    add("--out", type=Path, required=True, metavar="DIR", help="where the files go")
    add_label_fps_option(parser)
    add_frames_fps_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.videos) == bool(arguments.data):
        raise InputError("Give either videos or --data, as in `surgant features MODEL a.mp4 --out DIR`.")
    if arguments.out.is_file():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    from surgant.feature_export import export_features
    from surgant.inference.checkpoint import load_checkpoint
    from surgant.report.sources import folder_names
    from surgant.video.recordings import at_frame_rate, recordings

    if arguments.data:
        cases = _filmed_cases(arguments.data, arguments.label_fps, arguments.frames_fps)
    else:
        videos = at_frame_rate(recordings(arguments.videos), arguments.frames_fps)
        cases = dict(zip(folder_names(videos), videos, strict=True))
    checkpoint = load_checkpoint(arguments.model)

    def export(name: str, source: Sequence[Path]) -> Path:
        if not arguments.data:
            note_joined_parts(source, "a file")
        return export_features(checkpoint, source, arguments.out, name=name)

    write_each(cases, export, "file")


def _filmed_cases(
    data: Sequence[Path], label_fps: float | None, frames_fps: float | None
) -> dict[str, tuple[Path, ...]]:
    from surgant.data.problems import some_of
    from surgant.data.read import read_corpus

    # Its labels need not be the model's.
    cases = read_corpus(data, label_fps=label_fps, frames_fps=frames_fps).cases
    filmed = {name: case.parts for name, case in cases.items() if case.parts}
    if not filmed:
        raise InputError(f"No case in {some_of(map(str, data))} has video. Put the videos beside the labels.")
    if unfilmed := [name for name in cases if name not in filmed]:
        logger.info("Left out, since they have no video: %s.", some_of(unfilmed))
    return filmed
