"""`livemer evaluate`: measure accuracy on rated music."""

import argparse
import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from livemer import __version__
from livemer.cli.messages import say
from livemer.cli.options import RECIPE_OPTIONS, add_overwrite, add_recipe, recipe_inputs, recipe_of
from livemer.cli.progress import progress
from livemer.cli.ranges import within
from livemer.errors import LivemerError
from livemer.files import check_outputs, written_whole
from livemer.outputs.exports import row_format
from livemer.outputs.tables import write_rows

if TYPE_CHECKING:
    from livemer.training.corpora import Corpus
    from livemer.training.evaluation.report import Report

_OPTIONS_OF = {
    "--split folds": (*RECIPE_OPTIONS, "folds"),
    "--split official": RECIPE_OPTIONS,
    "--split across": RECIPE_OPTIONS,
    "--model": (),
    "--paper markov": ("features", "kernel"),
    "--paper yang": ("features", "splits"),
}

_PLOTS = ("predicted-against-rated", "calibration", "traces")
_PLOTS_OF = {"--paper markov": (), "--paper yang": ("plane",)}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--split",
        choices=("folds", "official", "across"),
        help="train and test by folds that split no artist or recording (default),"
        " on MediaEval's own split, or on each corpus in turn",
    )
    mode.add_argument(
        "--model",
        type=Path,
        nargs="?",
        const=True,
        help="test a finished model on clips it has not heard (with no file: the shipped one)",
    )
    mode.add_argument("--paper", choices=("markov", "yang"), help="redo a paper's tables")
    parser.add_argument("--folds", type=within(2, math.inf, int), metavar="N", help="default: 7")
    parser.add_argument(
        "--splits",
        type=within(1, math.inf, int),
        metavar="N",
        help="of --paper yang (default: 100)",
    )
    parser.add_argument("--format", choices=("table", "json"), default="table", help="of stdout")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the tables as JSON")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the plots there, as PNG")
    parser.add_argument(
        "--predictions",
        type=Path,
        metavar="FILE",
        help="write each clip's and second's prediction, with its fold: .csv or .jsonl",
    )
    add_overwrite(parser)
    add_recipe(parser)


def run(args: argparse.Namespace) -> None:
    mode = _mode(args)
    from livemer.training.corpora import read_corpora

    corpora = read_corpora(args.corpora)
    for corpus in corpora:
        say(corpus.report())
    inputs: list[Path | None] = [source for corpus in corpora for source in corpus.sources]
    inputs += [args.model] if isinstance(args.model, Path) else recipe_inputs(recipe_of(args))
    names = _PLOTS_OF.get(mode, _PLOTS) if args.plots else ()
    plots = {name: args.plots / f"{name}.png" for name in names}
    check_outputs([args.json, args.predictions, *plots.values()], inputs, overwrite=args.overwrite)
    with ExitStack() as outputs:  # Opened first, so that a bad path costs no fit.
        if args.json:
            draft = outputs.enter_context(written_whole(args.json))
        if args.predictions:
            format = row_format(args.predictions, None)
            table = outputs.enter_context(written_whole(args.predictions))
        if args.plots:
            args.plots.mkdir(parents=True, exist_ok=True)
        report = _report(args, corpora)
        document = report.as_json(
            livemer=__version__,
            mode=mode.removeprefix("--"),
            seed=args.seed,
            corpora=[corpus.report() for corpus in corpora],
        )
        if args.json:
            draft.write_text(document + "\n", encoding="utf-8")
        if args.predictions:
            _write_predictions(report, table, format)
    for error in report.unreadable:
        say(f"skipped {error}")
    print(document if args.format == "json" else report.as_text())
    for name, draw in report.figures.items() if args.plots else ():
        with written_whole(plots[name]) as picture:
            draw().savefig(picture, dpi=110)


def _write_predictions(report: Report, path: Path, format: str) -> None:
    from livemer.training.evaluation.predictions import PREDICTION_FIELDS

    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = (row for prediction in report.predictions for row in prediction.as_rows())
        write_rows(rows, PREDICTION_FIELDS, format, stream)


def _mode(args: argparse.Namespace) -> str:
    """The options that chose it. One that it would ignore is refused."""
    mode = "--model" if args.model else f"--split {args.split or 'folds'}"
    mode = f"--paper {args.paper}" if args.paper else mode
    for option in (*RECIPE_OPTIONS, "folds", "splits"):
        if getattr(args, option) is not None and option not in _OPTIONS_OF[mode]:
            raise LivemerError(
                f"--{option.replace('_', '-')} does nothing with {mode}: leave it out"
            )
    if args.paper and args.predictions:
        raise LivemerError(f"--predictions does nothing with {mode}: leave it out")
    if args.paper and len(args.corpora) > 1:
        raise LivemerError("a paper is redone on one corpus: name only that one")
    if args.seed < 0:
        raise LivemerError("--seed must be 0 or more")
    return mode


def _report(args: argparse.Namespace, corpora: list[Corpus]) -> Report:
    common = {"features": args.features, "seed": args.seed, "progress": progress}
    if args.paper == "yang":
        from livemer.training.papers.yang import redo_yang

        return redo_yang(corpora[0], splits=args.splits or 100, **common)
    if args.paper == "markov":
        from livemer.training.papers.markov import redo_markov

        return redo_markov(corpora[0], kernel=args.kernel, **common)
    if args.model:
        from livemer.model import load_model
        from livemer.training.evaluation.finished import evaluate_model

        model = load_model(None if args.model is True else args.model)
        return evaluate_model(model, corpora, args.seed, progress)
    from livemer.training.evaluation.recipes import evaluate_recipe

    return evaluate_recipe(corpora, recipe_of(args), args.split or "folds", args.folds, progress)
