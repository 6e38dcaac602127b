"""Show the size of the cache of features, video indexes and the question classifier, or clear it."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete it; all of it can be computed again")


def run(arguments: argparse.Namespace) -> None:
    from surgant.storage import cache_folder, cached_files, writing_to

    files = cached_files()
    size = f"{sum(path.stat().st_size for path in files) / 1e6:,.1f} MB in {len(files):,} files"
    if arguments.clear:
        with writing_to(cache_folder()):
            for path in files:
                path.unlink(missing_ok=True)
    print(f"{'Deleted ' if arguments.clear else ''}{size} in {cache_folder()}")
