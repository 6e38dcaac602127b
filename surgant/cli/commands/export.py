"""Copy a checkpoint: whole, with LoRA merged, or as only its trained tensors."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a checkpoint's folder or Hub name")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new or empty folder")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--merged", action="store_true", help="fold LoRA into the language model")
    form.add_argument(
        "--trained-only", action="store_true", help="name the backbones instead of holding them"
    )


def run(arguments: argparse.Namespace) -> None:
    from surgant.hub.export import export

    export(arguments.model, arguments.out, merged=arguments.merged, trained_only=arguments.trained_only)
    print(arguments.out)
