"""Score each frame against your own sentences with CLIP, without training, as CSV."""

import argparse
import csv
import sys
from pathlib import Path

from surgant.cli.options import add_frames_fps_option, positive_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="any CLIP or X-CLIP model, or a staged checkpoint")
    parser.add_argument("video", type=Path, metavar="VIDEO")
    labels = parser.add_mutually_exclusive_group(required=True)
    labels.add_argument("--sentences", nargs="+", metavar="SENTENCE", help="two or more; each is a label")
    labels.add_argument("--procedure", type=Path, metavar="FILE", help="a procedure.yaml with sentences")
    parser.add_argument("--fps", type=positive_number, help="frames a second (default: the model's, or 1)")
    add_frames_fps_option(parser)


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from surgant.data.text import read_procedure, spreadsheet_safe
    from surgant.inference.clip_zero_shot import procedure_of, zero_shot
    from surgant.video import open_video
    from surgant.video.recordings import single_video

    procedure = (
        read_procedure(arguments.procedure) if arguments.procedure else procedure_of(arguments.sentences)
    )
    with open_video(single_video(arguments.video, arguments.frames_fps)) as video:
        running = zero_shot(arguments.model, procedure, arguments.fps).read(video)
    header, columns = ["time"], [running.times.round(3)]
    for track, scores in running.online.items():
        names = [spreadsheet_safe(name) for name in procedure.tracks[track].names]
        header += [spreadsheet_safe(track), *names]
        columns += [np.array(names)[scores.argmax(1)], *np.exp(scores).round(4).T]
    csv.writer(sys.stdout, lineterminator="\n").writerows([header, *zip(*columns, strict=True)])
