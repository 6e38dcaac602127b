"""Ask what has happened up to a moment of a video, what comes next and how long is left."""

import argparse
import json
from pathlib import Path

from surgant.cli.options import add_frames_fps_option, add_metadata_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a checkpoint's folder or Hub name")
    parser.add_argument("video", metavar="VIDEO", type=Path, help="a file, or a folder of parts or frames")
    parser.add_argument(
        "questions", metavar="QUESTION", nargs="*", help="default: the present and the future"
    )
    parser.add_argument("--at", metavar="TIME", required=True, help="seconds, mm:ss or hh:mm:ss")
    parser.add_argument("--json", action="store_true", help="print a JSON list, with values and ranges")
    add_frames_fps_option(parser)
    add_metadata_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from surgant.times import parse_time
    from surgant.video import open_video
    from surgant.video.recordings import single_video

    at = parse_time(arguments.at)
    source = single_video(arguments.video, arguments.frames_fps)
    with open_video(source) as video:  # a wrong path is reported before the slow imports
        from surgant.inference.pipeline import AnticipationPipeline

        answers = AnticipationPipeline.load(arguments.model)(
            video, arguments.questions, at, dict(arguments.metadata)
        )
    if arguments.json:
        print(json.dumps(answers, indent=2))
        return
    for answer in answers:
        print(answer["question"])
        if answer["understood_as"] not in (None, answer["question"]):
            print(f"  Understood as: {answer['understood_as']}")
        print(f"  {answer['text']}  [{answer['source'].replace('_', ' ')}]")
