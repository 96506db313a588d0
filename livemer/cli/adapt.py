"""`livemer adapt`: the model, fitted to your ratings or to your judgements."""

import argparse
import sys
from pathlib import Path

from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_assume_music, add_overwrite
from livemer.cli.progress import progress
from livemer.errors import LivemerError
from livemer.files import check_outputs, written_whole
from livemer.outputs.tables import FORMATS, write_rows

_FEW_JUDGEMENTS = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tables",
        nargs="*",
        type=Path,
        metavar="TABLE",
        help="ratings, as `livemer train` takes them (default: the library's judgements)",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--rater", metavar="NAME", help="use only this rater's judgements")
    parser.add_argument("--format", choices=FORMATS, default="table", help="of the report")
    add_assume_music(parser)
    add_overwrite(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    from livemer.audio.search import SUFFIXES
    from livemer.model import shipped_model_path

    inputs = [args.model or shipped_model_path(), *args.tables]
    check_outputs([args.output], inputs, overwrite=args.overwrite)
    if args.output.suffix.lower() in SUFFIXES:
        raise LivemerError(f"{args.output} is a name for audio: choose another for the model")
    (_to_ratings if args.tables else _to_judgements)(args)
    say(f"wrote {args.output}: give it to any command with --model")


def _to_ratings(args: argparse.Namespace) -> None:
    from livemer.model import save_model
    from livemer.training.adaptation.study import adapt_to_ratings
    from livemer.training.corpora import clips_of, read_corpora

    if args.rater:
        raise LivemerError("--rater picks among a library's judgements: leave it out with a table")
    corpora = read_corpora(args.tables)
    for corpus in corpora:
        say(corpus.report())
    sources = [source for corpus in corpora for source in corpus.sources]
    check_outputs([args.output], sources, overwrite=args.overwrite)
    with written_whole(args.output) as draft:  # Opened first, so that a bad path costs no wait.
        clips = clips_of(corpora)
        study = adapt_to_ratings(clips, args.model, progress, assume_music=args.assume_music)
        save_model(study.model, draft)
    if study.figures:
        write_rows(study.figures, list(study.figures[0]), args.format, sys.stdout)
    for note in study.notes:
        say(note)


def _to_judgements(args: argparse.Namespace) -> None:
    from livemer.library.learning.adapt import adapt
    from livemer.library.learning.judgements import load_some
    from livemer.model import save_model

    with options.opened_scores(args) as scores:
        judgements = load_some(scores.database, None, args.rater)
        model, agreements = adapt(scores.database, scores.model, judgements)
    save_model(model, args.output)
    rows = [vars(agreement) for agreement in agreements]
    write_rows(rows, list(rows[0]), args.format, sys.stdout)
    if unused := len(judgements) - sum(agreement.judgements for agreement in agreements):
        say(f"left out {unused} judgements of songs that this model cannot rate: scan with it")
    say("before and after are the shares of held-out choices that the model agrees with")
    if min(agreement.judgements for agreement in agreements) < _FEW_JUDGEMENTS:
        say(f"with under {_FEW_JUDGEMENTS} judgements on an axis, those shares are rough")
