"""`livemer browse`: the collection as a map in the browser."""

import argparse

from livemer.cli import library_options as options
from livemer.cli.library_page import add_page, followed_library, serve
from livemer.cli.messages import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_page(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    from livemer.library.pages.browse import browse_server

    with options.opened_scores(args) as scores:
        name = args.model.name if args.model else "the shipped model"
        serve(browse_server(followed_library(scores, args), name, args.port, say), args)
