"""`livemer adapt`: a model fitted to your judgements."""

import argparse
import sys
from pathlib import Path

from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_overwrite
from livemer.errors import LivemerError
from livemer.files import check_outputs
from livemer.outputs.tables import FORMATS

_FEW_JUDGEMENTS = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--rater", metavar="NAME", help="use only this rater's judgements")
    parser.add_argument("--format", choices=FORMATS, default="table", help="of the report")
    add_overwrite(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    from livemer.audio.search import SUFFIXES
    from livemer.library.learning.adapt import adapt
    from livemer.library.learning.judgements import load_some
    from livemer.model import save_model

    check_outputs([args.output], [args.model], overwrite=args.overwrite)
    if args.output.suffix.lower() in SUFFIXES:
        raise LivemerError(f"{args.output} is a name for audio: choose another for the model")
    with options.opened_scores(args) as scores:
        judgements = load_some(scores.database, None, args.rater)
        model, agreements = adapt(scores.database, scores.model, judgements)
    save_model(model, args.output)
    rows = [vars(agreement) for agreement in agreements]
    options.write_rows(rows, list(rows[0]), args.format, sys.stdout)
    if unused := len(judgements) - sum(agreement.judgements for agreement in agreements):
        say(f"left out {unused} judgements of songs that this model cannot rate: scan with it")
    say("before and after are the shares of held-out choices that the model agrees with")
    if min(agreement.judgements for agreement in agreements) < _FEW_JUDGEMENTS:
        say(f"with under {_FEW_JUDGEMENTS} judgements on an axis, those shares are rough")
    say(f"wrote {args.output}: give it to any command with --model")
