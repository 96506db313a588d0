"""`livemer train`: fit a model to rated music."""

import argparse
from pathlib import Path

from livemer.cli.messages import say
from livemer.cli.options import add_overwrite, add_recipe, recipe_inputs, recipe_of
from livemer.cli.progress import progress
from livemer.files import check_outputs, written_whole

_FEW_CLIPS = 300


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    add_overwrite(parser)
    add_recipe(parser)


def run(args: argparse.Namespace) -> None:
    from livemer.model import save_model
    from livemer.training.corpora import read_corpora
    from livemer.training.dataset import prepare
    from livemer.training.fitting.model import fit_model

    recipe, corpora = recipe_of(args), read_corpora(args.corpora)
    for corpus in corpora:
        say(corpus.report())
    inputs = [*recipe_inputs(recipe), *(path for corpus in corpora for path in corpus.sources)]
    check_outputs([args.output], inputs, overwrite=args.overwrite)
    with written_whole(args.output) as draft:  # Opened first, so that a bad path costs no fit.
        dataset = prepare(corpora, recipe, progress)
        for error in dataset.unreadable:
            say(f"skipped {error}")
        save_model(model := fit_model(dataset, recipe, progress=progress), draft)
    scale = model.provenance["scale"]
    say(f"wrote {args.output}, fitted to {len(dataset.clips)} clips, on the scale of {scale}")
    if len(dataset.clips) < _FEW_CLIPS:
        say("with so few clips, `livemer adapt` on the same tables usually does better")
    if terms := model.provenance["gate"]["terms"]:
        say(f"it borrows its front end and gate from a network that is {terms}, and so it is too")
