"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from livemer.training.recipe import Recipe

RECIPE_OPTIONS = ("features", "kernel", "not_music", "rooms", "network", "scale")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a model file (default: the shipped one)")


def add_assume_music(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--assume-music",
        action="store_true",
        help="rate sound that livemer takes for talk or noise",
    )


def add_explain(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--explain",
        action="store_true",
        help="split each value into a baseline and a part for each family of features",
    )


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")


def add_recipe(parser: argparse.ArgumentParser) -> None:
    recipe = parser.add_argument_group("recipe")
    recipe.add_argument(
        "--features",
        metavar="SET",
        help="standard (default), markov, mfcc, scf, sfm, ssd, chroma, or a sum such as markov+ssd",
    )
    recipe.add_argument(
        "--kernel", help='LIN, SE (default), RQ, MAT3, or sums and products such as "SE*RQ"'
    )
    recipe.add_argument("--seed", type=int, default=0, help="the same seed gives the same model")
    recipe.add_argument(
        "--not-music",
        type=Path,
        action="append",
        metavar="FOLDER",
        help="speech and noise to mix the music with, to fit the handling of rooms as well",
    )
    recipe.add_argument(
        "--rooms",
        type=Path,
        action="append",
        metavar="FOLDER",
        help="impulse responses to use beside simulated rooms",
    )
    recipe.add_argument(
        "--scale",
        metavar="CORPUS",
        help="the corpus whose scale the model takes (default: the most finely rated)",
    )
    recipe.add_argument(
        "--network",
        type=Path,
        metavar="FILE",
        help="a learned front end, or a model that holds one (default: the shipped model's)",
    )


def recipe_inputs(recipe: Recipe) -> list[Path | None]:
    sounds = recipe.sounds
    return [recipe.network, *((*sounds.rooms, *sounds.noises) if sounds else ())]


def recipe_of(args: argparse.Namespace) -> Recipe:
    from livemer.training.recipe import Recipe

    given = {name: getattr(args, name) for name in ("seed", *RECIPE_OPTIONS)}
    return Recipe(**{name: value for name, value in given.items() if value is not None})
