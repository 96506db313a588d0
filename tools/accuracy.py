"""Prints the model card's figures: the shipped recipe, refitted inside each of seven folds.

python tools/accuracy.py ../shared/data [--only shipped drops folds across]
"""

import argparse
from pathlib import Path

from livemer.cli.progress import progress
from livemer.model import load_model
from livemer.training.corpora import read_corpora
from livemer.training.dataset import prepare
from livemer.training.evaluation.behaviour import behaviour_table
from livemer.training.evaluation.drops import drops_table
from livemer.training.evaluation.protocols import protocol_for
from livemer.training.evaluation.recipes import fitted_folds, recipe_report
from livemer.training.evaluation.report import Report
from livemer.training.evaluation.rooms import conditions_table, not_music_table, recordings_table
from livemer.training.recipe import Recipe

CORPORA = ("emomusic", "4q", "soundtracks")
PARTS = ("shipped", "drops", "folds", "across")
DROP_TRACKS = 150


def shipped_recipe(data: Path) -> Recipe:
    noises, rooms = ("not-music", "places"), ("rooms", "everyday-rooms")
    return Recipe(not_music=[data / x for x in noises], rooms=[data / x for x in rooms])


def show(report: Report) -> None:
    print(report.as_text(), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of the corpora, noises and rooms")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    recipe = shipped_recipe(args.data)
    kept_back = recipe.sounds.part(held_out=True)
    if "shipped" in args.only:
        model = load_model()
        tables = [
            recordings_table(model, args.data / "rerecorded"),
            not_music_table(model, kept_back),
        ]
        show(Report("The shipped model, on sound that no part of it has met.", tables))
    if "drops" in args.only:
        clips = read_corpora([args.data / "emomusic"])[0].clips
        paths = [clip.path for clip in clips[:: len(clips) // DROP_TRACKS]]
        show(Report("Cues, from signals alone.", [drops_table(paths, kept_back, progress)]))
    if not (splits := [part for part in args.only if part in ("folds", "across")]):
        return
    dataset = prepare(read_corpora([args.data / name for name in CORPORA]), recipe, progress)
    for split in splits:
        protocol = protocol_for(dataset.clips, split, None, recipe.seed)
        folds = list(fitted_folds(dataset, recipe, protocol, progress))
        show(recipe_report(folds, dataset, recipe, protocol))
        if split == "folds":
            tables = [
                table(folds, kept_back, progress) for table in (conditions_table, behaviour_table)
            ]
            show(Report("The same folds, on the clips that the network never heard.", tables))


if __name__ == "__main__":
    main()
