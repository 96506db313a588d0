"""`livemer annotate`: tournaments in the browser, and the judgements that they give."""

import argparse
import sys
from pathlib import Path

from livemer.cli import library_options as options
from livemer.cli.library_page import add_page, followed_library, serve
from livemer.cli.messages import say
from livemer.cli.options import add_overwrite
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.files import check_outputs, written_whole
from livemer.outputs.tables import FORMATS, write_rows


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--axis", choices=AXES, help="default: both, in turn")
    parser.add_argument("--rater", metavar="NAME", help="who is judging, or whose choices to give")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--export", type=Path, metavar="OUT.csv", help="write the judgements for `livemer train`"
    )
    instead.add_argument("--order", action="store_true", help="print the judged songs in order")
    parser.add_argument("--format", choices=FORMATS, help="of --order")
    add_overwrite(parser)
    add_page(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    if args.export or args.order:
        return _report(args)
    from livemer.library.pages.annotate import annotate_server

    with options.opened_scores(args) as scores:
        library = followed_library(scores, args)
        serve(annotate_server(library, args.axis, args.rater, args.port, say), args)


def _report(args: argparse.Namespace) -> None:
    from livemer.library.index.database import open_library
    from livemer.library.learning import judgements

    check_outputs([args.export], [args.model], overwrite=args.overwrite)
    with open_library(options.library_path(args)) as database:
        made = judgements.load_some(database, args.axis, args.rater)
        rows = (judgements.order_rows if args.order else judgements.pair_rows)(database, made)
    if args.order:
        write_rows(rows, judgements.ORDER_FIELDS, options.chosen_format(args), sys.stdout)
        return
    if args.export.suffix.lower() != ".csv":
        raise LivemerError(f"{args.export}: the export's name must end in .csv")
    with written_whole(args.export) as draft, draft.open("w", encoding="utf-8") as stream:
        write_rows(rows, judgements.PAIR_FIELDS, "csv", stream)
    say(f"wrote {len(rows)} judgements to {args.export}")
    if lost := len(made) - len(rows):
        say(f"left out {lost} whose songs have no file in the library any more")
