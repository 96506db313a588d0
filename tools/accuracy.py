"""Prints the model card's figures, and those of adapting to ratings.

python tools/accuracy.py ../shared/data [--only shipped drops folds across adapt]
"""

import argparse
from pathlib import Path

from livemer.cli.progress import progress
from livemer.model import load_model
from livemer.training.corpora import read_corpora
from livemer.training.dataset import prepare
from livemer.training.evaluation.adaptation import adaptation_table
from livemer.training.evaluation.behaviour import behaviour_table
from livemer.training.evaluation.drops import drops_table
from livemer.training.evaluation.protocols import protocol_for
from livemer.training.evaluation.recipes import fitted_folds, recipe_report
from livemer.training.evaluation.report import Report
from livemer.training.evaluation.rooms import conditions_table, not_music_table, recordings_table
from livemer.training.fitting.model import fit_model
from livemer.training.recipe import Recipe

CORPORA = ("emomusic", "4q", "soundtracks")
DROP_TRACKS = 100


def shipped_recipe(data: Path) -> Recipe:
    noises, rooms = ("not-music", "places"), ("rooms", "everyday-rooms")
    return Recipe(not_music=[data / x for x in noises], rooms=[data / x for x in rooms])


def shipped(data: Path) -> list[Report]:
    model, kept_back = load_model(), shipped_recipe(data).sounds.part(held_out=True)
    tables = [recordings_table(model, data / "rerecorded"), not_music_table(model, kept_back)]
    return [Report("The shipped model, on sound that no part of it has met.", tables)]


def drops(data: Path) -> list[Report]:
    clips = read_corpora([data / "emomusic"])[0].clips
    paths = [clip.path for clip in clips[:: len(clips) // DROP_TRACKS]]
    table = drops_table(paths, shipped_recipe(data).sounds.part(held_out=True), progress)
    return [Report("Cues that use no rating, on music that they were not tuned on.", [table])]


def refitted(data: Path, split: str) -> list[Report]:
    """The shipped recipe, fitted again without each fold or corpus."""
    recipe = shipped_recipe(data)
    dataset = prepare(read_corpora([data / name for name in CORPORA]), recipe, progress)
    protocol = protocol_for(dataset.clips, split, None, recipe.seed)
    folds = list(fitted_folds(dataset, recipe, protocol, progress))
    reports = [recipe_report(folds, dataset, recipe, protocol)]
    if split == "folds":
        kept_back = recipe.sounds.part(held_out=True)
        tables = [make(folds, kept_back, progress) for make in (conditions_table, behaviour_table)]
        reports.append(Report("The same folds, on the clips that the network never heard.", tables))
    return reports


def adapt(data: Path) -> list[Report]:
    deam, emomusic, others = (
        prepare(read_corpora([data / name for name in names]), Recipe(), progress)
        for names in (["deam-excerpts"], CORPORA[:1], CORPORA[1:])
    )
    bases = {
        "The shipped model, whose network heard this audio, but no rating.": (load_model(), deam),
        "A model of 4Q and Soundtracks, no part of which heard this.": (
            fit_model(others, Recipe()),
            emomusic,
        ),
    }
    return [Report(title, [adaptation_table(*pair, progress)]) for title, pair in bases.items()]


PARTS = {
    "shipped": shipped,
    "drops": drops,
    "folds": lambda data: refitted(data, "folds"),
    "across": lambda data: refitted(data, "across"),
    "adapt": adapt,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of the corpora, noises and rooms")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    for part in args.only:
        for report in PARTS[part](args.data):
            print(report.as_text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
