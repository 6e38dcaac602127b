"""Send a checkpoint to the Hugging Face Hub, privately. No frame, path or case name is sent."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a checkpoint's folder")
    parser.add_argument("repo_id", metavar="REPO_ID", help="such as your-lab/model")
    parser.add_argument(
        "--public",
        action="store_true",
        help="let anyone see the repository and its history; check your data's terms first",
    )
    parser.add_argument("--dry-run", action="store_true", help="check and list the files, and send nothing")


def run(arguments: argparse.Namespace) -> None:
    from surgant.hub.publish import files_to_publish, publish

    if not arguments.dry_run:
        publish(arguments.model, arguments.repo_id, public=arguments.public)
        print(f"Published {arguments.repo_id}, {'publicly' if arguments.public else 'privately'}.")
        return
    for name, size in files_to_publish(arguments.model, arguments.repo_id).items():
        print(f"{size:>15,}  {name}")
    print("Sizes are in bytes. Nothing was sent.", file=sys.stderr)
