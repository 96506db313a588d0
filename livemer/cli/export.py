"""`livemer export`: every song in the library, with its tags."""

import argparse

from livemer.cli import library_options as options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("csv", "jsonl"), default="csv", help="default: csv")
    options.add_filters(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    with options.opened_scores(args) as scores:
        options.print_songs(options.collection_of(scores, args).as_rows(), args.format, tags=True)
