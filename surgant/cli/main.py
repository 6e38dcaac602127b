"""Finds the commands, and turns bad input into one message and exit status 2."""

import argparse
import errno
import importlib
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence

from surgant import InputError
from surgant.cli import commands

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="surgant",
        description="Says what has happened in a surgical video, what comes next and how long is left. "
        "Research software, not a medical device.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}")
        # A command without `add_arguments` has its own parser, which gets every argument, --help included.
        has_arguments = hasattr(command, "add_arguments")
        subparser = subparsers.add_parser(
            module.name.replace("_", "-"),
            help=(command.__doc__ or "").splitlines()[0],
            description=command.__doc__,
            add_help=has_arguments,
        )
        subparser.set_defaults(_command=command, _parser=subparser)
        if has_arguments:
            command.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    chosen, rest = _parser().parse_known_args(argv)
    # Parsing again with the command's own parser lets positional arguments follow options.
    arguments = chosen._parser.parse_intermixed_args(argv[1:]) if chosen._parser.add_help else rest
    notes = logging.getLogger("surgant")
    notes.setLevel(logging.INFO)
    notes.addHandler(handler := logging.StreamHandler())
    try:
        chosen._command.run(arguments)
        sys.stdout.flush()  # here, so that a failure is reported
    except InputError as error:
        print(f"surgant: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        _drop_output()
    except OSError as error:  # of stdout, or of a library's own scratch files
        if error.errno not in _NO_ROOM:
            raise
        place = error.filename or "The output"
        print(f"surgant: {place} cannot be written: {error.strerror}. Free some space.", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return 2
    finally:
        notes.removeHandler(handler)
    return 0


def _drop_output() -> None:
    """Discard what stdout still holds, or Python would try to write it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
