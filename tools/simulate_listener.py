"""How well `livemer adapt` learns a listener who is simulated from ratings.

    python tools/simulate_listener.py ../shared/data

A base model is trained on five sevenths of emoMusic's artists. Each listener then chooses by the
ratings of clips whose artists that model never met. The tournaments draw on two thirds of those
artists, and agreement is measured on every pair of clips by the other third. Each cell gives the
percentage after 5, 20 and 50 tournaments.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.library.learning.preferences import Choices, fit_personal
from livemer.library.learning.tournament import Bracket, choose_entrants
from livemer.model import Model, load_model
from livemer.parallel import each_file, on_every_core
from livemer.song import SongSummary, predict_songs, song_inputs, summarise_file
from livemer.training.corpora import Clip, read_corpora, seen_in_training
from livemer.training.corpora.folds import grouped_folds

TOURNAMENTS = (5, 20, 50)
CARELESS = 0.1
NOISE = 0.1
"""The standard deviation of a simulated listener's impression of a clip, each time it is heard."""


@dataclass(frozen=True)
class Listener:
    name: str
    clips: list[Clip]
    ratings: Array
    inputs: Array
    values: Array
    deviations: Array


def train_base(emomusic: Path, folder: Path) -> Path:
    model, part = folder / "base.npz", folder / "emomusic"
    if not model.exists():
        clips = read_corpora([emomusic])[0].clips
        for name in ("clips_45seconds", "annotations"):
            (part / name).mkdir(parents=True, exist_ok=True)
        for table in (emomusic / "annotations").iterdir():
            (part / "annotations" / table.name).symlink_to(table)
        for clip, fold in zip(clips, grouped_folds(clips), strict=True):
            if fold < 5:
                (part / "clips_45seconds" / clip.path.name).symlink_to(clip.path)
        subprocess.run([sys.executable, "-m", "livemer", "train", part, "-o", model], check=True)
    return model


def listener_of(corpus_path: Path, base: Path, model: Model) -> Listener:
    [corpus] = read_corpora([corpus_path])
    seen = seen_in_training(corpus.clips, model.provenance["trained_on"])
    clips = {clip.path: clip for clip, known in zip(corpus.clips, seen, strict=True) if not known}
    music = {
        clips[path]: summary
        for path, summary in each_file(summarise_file, clips, base)
        if isinstance(summary, SongSummary) and summary.context.state == "music"
    }
    songs = predict_songs(model, list(music.values()))
    return Listener(
        corpus.name,
        list(music),
        np.array([0.3 * clip.quadrant if clip.song is None else clip.song for clip in music]),
        song_inputs(model, list(music.values())),
        np.array([(song.arousal, song.valence) for song in songs]),
        np.array([(song.arousal_std, song.valence_std) for song in songs]),
    )


def agreement(values: Array, ratings: Array) -> float:
    """The share of the pairs with different ratings that `values` put in the same order."""
    return float((values[:, None] > values)[ratings[:, None] > ratings].mean())


def trial(listener: Listener, axis: int, careless: float, seed: int) -> list[float]:
    """Agreement on unheard artists before adapting, and after each number of tournaments."""
    random = np.random.default_rng(seed)
    test = grouped_folds(listener.clips, 3, seed // 3) == seed % 3
    inputs, values = listener.inputs[~test], listener.values[~test]
    ratings, deviations = listener.ratings[~test, axis], listener.deviations[~test, axis]
    pairs, outcomes = np.empty((0, 2), dtype=int), []
    results = [agreement(listener.values[test, axis], listener.ratings[test, axis])]
    for played in range(1, max(TOURNAMENTS) + 1):
        bracket = Bracket(choose_entrants(deviations, pairs, random))
        while pair := bracket.pair:
            first, second = ratings[pair] + random.normal(0, NOISE, 2)
            won = random.random() < 0.5 if random.random() < careless else first > second
            bracket.results.append("a" if won else "b")
            pairs, outcomes = np.vstack([pairs, pair]), [*outcomes, float(won)]
        if played in TOURNAMENTS:
            personal = fit_personal(inputs, values, {axis: Choices(pairs, np.array(outcomes))})
            adapted = personal.adjust(listener.inputs[test], listener.values[test])
            results.append(agreement(adapted[:, axis], listener.ratings[test, axis]))
    return results


def table_row(listener: Listener, axis: int, trials: int) -> str:
    careful, careless, guessed = (
        np.mean([trial(listener, axis, share, seed) for seed in range(trials)], axis=0)
        for share in (0.0, CARELESS, 1.0)
    )
    slashed = (
        " / ".join(f"{100 * x:.1f}" for x in row[1:]) for row in (careful, careless, guessed)
    )
    name = f"{listener.name}, {len(listener.clips)} clips"
    return f"| {name} | {AXES[axis]} | {100 * careful[0]:.1f} | {' | '.join(slashed)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("--trials", type=int, default=24, help="for each row (default: 24)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the base model")
    args = parser.parse_args()
    data = args.data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        base = train_base(data / "emomusic", args.keep or Path(scratch))
        model = load_model(base)
        listeners = [listener_of(data / n, base, model) for n in ("soundtracks", "4q", "emomusic")]
    print(f"| Listener | Axis | Before | Careful | {CARELESS:.0%} careless | All guessed |")
    print("| --- " * 6 + "|")
    rows = [(listener, axis, args.trials) for listener in listeners for axis in range(len(AXES))]
    for line in on_every_core(table_row, rows):
        print(line, flush=True)


if __name__ == "__main__":
    main()
