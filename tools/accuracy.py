"""Prints the model card's figures: the shipped recipe, refitted inside each of seven folds.

python tools/accuracy.py ../shared/data [--only pooled|alone|across]
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.cli.progress import progress
from livemer.model import Model
from livemer.song import rate_songs, summarise, trace_of
from livemer.tracker import Tracker
from livemer.training.corpora import read_corpora
from livemer.training.dataset import Dataset, Example, Recipe, prepare
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import Outcome, outcome_of, training_means
from livemer.training.evaluation.protocols import protocol_for
from livemer.training.fitting import fit_model
from livemer.training.rooms import read_signal

CORPORA = ("emomusic", "4q", "soundtracks")
CUT_SECONDS = 30
CUTS_A_FOLD = 5
SETTLED_SECOND = 15


@dataclass(frozen=True)
class Scored:
    """One held-out take."""

    corpus: str
    example: Example
    song: Outcome
    trace: Outcome
    """Every second, against the song's rating."""
    seconds: Outcome | None
    """The rated seconds."""


@dataclass
class Results:
    music: list[Scored] = field(default_factory=list)
    other: list[tuple[Example, Array]] = field(default_factory=list)
    """Speech and noise, with which of its seconds were called music."""
    responses: list[float] = field(default_factory=list)

    def of(self, corpus: str | None, *, room: bool = False, late: bool = False) -> list[Scored]:
        return [
            x
            for x in self.music
            if corpus in (None, x.corpus)
            and (x.example.take.room, x.example.take.start > 0) == (room, late)
            and (x.example.take.near, x.example.take.speed) == (False, 1)
        ]


def score(model: Model, dataset: Dataset, train: Array, test: Array, results: Results) -> None:
    trained_on = [clip for clip, kept in zip(dataset.clips, train, strict=True) if kept]
    means = training_means(trained_on)
    for example in dataset.examples:
        trace = None
        if example.clip >= 0 and test[example.clip]:
            clip, trace = dataset.clips[example.clip], trace_of(model, example.windows)
            centre = np.array([axis.process.offset for axis in model.songs])
            mean = means.get((clip.corpus, "song"), centre)
            label = clip.quadrant if clip.song is None else clip.song
            song = outcome_of(label, rate_songs(model, [summarise(model, [example.windows])]), mean)
            whole = outcome_of(np.tile(label, (len(trace), 1)), trace, mean)
            rated, ratings = clip.ratings_at(np.arange(len(trace)) + 1.0 + example.take.start)
            timed = [trace[second] for second in np.flatnonzero(rated)]
            mean = means.get((clip.corpus, "second"), centre)
            seconds = outcome_of(ratings, timed, mean) if timed else None
            results.music.append(Scored(clip.corpus, example, song, whole, seconds))
        elif example.clip < 0 and example.fold not in dataset.folds[train]:
            called = [estimate.state == "music" for estimate in trace_of(model, example.windows)]
            results.other.append((example, np.array(called)))


def responses(model: Model, dataset: Dataset, test: Array) -> Iterator[float]:
    """Seconds from a cut, with no gap, until arousal has made 80% of its whole change."""
    clips = [c for c, held in zip(dataset.clips, test, strict=True) if held and c.times is not None]
    clips.sort(key=lambda clip: clip.song[0])
    for ends in zip(clips[:CUTS_A_FOLD], clips[::-1], strict=False):
        calm, fierce = (read_signal(clip.path)[: CUT_SECONDS * SAMPLE_RATE] for clip in ends)
        for pair in ((calm, fierce), (fierce, calm)):
            trace = Tracker(SAMPLE_RATE, model=model).push(np.concatenate(pair))
            arousal = np.array([estimate.arousal for estimate in trace], float)
            before, after = arousal[CUT_SECONDS - 5 : CUT_SECONDS], arousal[CUT_SECONDS:]
            done = (after - before.mean()) / (after[-10:].mean() - before.mean()) >= 0.8
            yield done.argmax() + 1.0 if done.any() else CUT_SECONDS


def by_folds(dataset: Dataset, recipe: Recipe, usable: Array) -> Results:
    results = Results()
    for fold in progress(np.unique(dataset.folds), "Folds"):
        train, test = usable & (dataset.folds != fold), usable & (dataset.folds == fold)
        model = fit_model(dataset, recipe, train)
        score(model, dataset, train, test, results)
        results.responses += responses(model, dataset, test)
    return results


def across_corpora(dataset: Dataset, recipe: Recipe) -> Results:
    results = Results()
    for train, test in progress(protocol_for(dataset.clips, "across", None, 0).splits, "Corpora"):
        score(fit_model(dataset, recipe, train), dataset, train, test, results)
    return results


def each_axis(metric: Callable[[Array, Array], float], reference: Array, estimate: Array) -> Array:
    return np.array([metric(*pair) for pair in zip(reference.T, estimate.T, strict=True)])


def of_songs(metric: Callable[[Array, Array], float], takes: Sequence[Scored]) -> Array:
    songs = Outcome.joined([x.song for x in takes])
    return each_axis(metric, songs.reference, songs.estimate)


def rated_seconds(takes: Sequence[Scored]) -> Outcome:
    return Outcome.joined([x.seconds for x in takes if x.seconds])


def of_seconds(metric: Callable[[Array, Array], float], takes: Sequence[Scored]) -> Array:
    seconds = rated_seconds(takes)
    return each_axis(metric, seconds.reference, seconds.estimate)


def covered(x: Outcome) -> Array:
    axes = zip(x.reference.T, x.estimate.T, x.std.T, strict=True)
    return np.array([metrics.coverage(*axis, level=0.9) for axis in axes])


def surest_gain(x: Outcome) -> Array:
    errors = np.take_along_axis(np.abs(x.reference - x.estimate), x.std.argsort(axis=0), axis=0)
    fifth = len(errors) // 5
    return 1 - errors[:fifth].mean(axis=0) / errors[-fifth:].mean(axis=0)


def accuracy_rows(results: Results) -> Iterator[tuple[str, Array | float]]:
    clean = results.of("emomusic")
    yield "emoMusic, per-song R²", of_songs(metrics.r2, clean)
    songs = Outcome.joined([x.song for x in clean])
    yield (
        "emoMusic, per-song tau of ListNet's rank",
        each_axis(metrics.kendall_tau, songs.reference, songs.rank),
    )
    yield "emoMusic, per-second pooled tau", of_seconds(metrics.kendall_tau, clean)
    yield "emoMusic, per-second R²", of_seconds(metrics.r2, clean)
    within = np.nan_to_num([of_seconds(metrics.pearson, [x]) for x in clean])
    yield "emoMusic, mean correlation within a song", within.mean(axis=0)
    values = {"per song": lambda x: x.song.estimate[0], "mean of the trace": trace_mean}
    for kind, value in values.items():
        for corpus, name, metric in (
            ("soundtracks", "Soundtracks, Pearson r", metrics.pearson),
            ("4q", "4Q, AUC", metrics.auc),
        ):
            if takes := results.of(corpus):
                pair = (
                    np.array([x.song.reference[0] for x in takes]),
                    np.array(list(map(value, takes))),
                )
                yield f"{name}, {kind}", each_axis(metric, *pair)
                if corpus == "4q":
                    yield f"4Q, right quadrant, {kind}", metrics.sign_accuracy(*pair)


def trace_mean(x: Scored) -> Array:
    return x.trace.estimate[x.trace.is_music | ~x.trace.is_music.any()].mean(axis=0)


def live_rows(results: Results) -> Iterator[tuple[str, Array | float]]:
    clean, room = results.of("emomusic"), results.of("emomusic", room=True)
    yield (
        "Room: share of per-song R² kept",
        of_songs(metrics.r2, room) / of_songs(metrics.r2, clean),
    )
    yield (
        "Room: share of per-second R² kept",
        of_seconds(metrics.r2, room) / of_seconds(metrics.r2, clean),
    )
    yield (
        "Room: Soundtracks, Pearson r",
        of_songs(metrics.pearson, results.of("soundtracks", room=True)),
    )
    yield "Room: 4Q, AUC", of_songs(metrics.auc, results.of("4q", room=True))
    for place, takes in (("clean", clean), ("in a room", room)):
        yield (
            f"90% intervals cover, per song, {place}",
            covered(Outcome.joined([x.song for x in takes])),
        )
        yield f"90% intervals cover, per second, {place}", covered(rated_seconds(takes))
        yield f"Mean std, per second, {place}", rated_seconds(takes).std.mean(axis=0)
    late = rated_seconds(results.of("emomusic", late=True))
    first = Outcome(*(column[late.times <= 3] for column in vars(late).values()))
    yield "90% intervals cover, a stream's first 3 s", covered(first)
    yield "Mean std, a stream's first 3 s", first.std.mean(axis=0)
    yield "Error of the surest fifth, lower by, clean", surest_gain(rated_seconds(clean))
    yield (
        "Error of the surest fifth, lower by, all takes",
        surest_gain(Outcome.joined([late, rated_seconds(clean + room)])),
    )
    yield "Median seconds to 80% of the change after a cut", np.median(results.responses)
    steps = [np.abs(np.diff(x.trace.estimate[SETTLED_SECOND - 1 :], axis=0)) for x in clean]
    yield "Mean change from second to second", np.concatenate(steps).mean(axis=0)
    gaps = [np.abs(x.song.estimate[0] - trace_mean(x)) for x in results.of(None)]
    yield "Mean gap between a song's value and its trace's mean", np.mean(gaps, axis=0)
    for place, in_room in (("clean", False), ("in a room", True)):
        takes = results.of(None, room=in_room)
        yield (
            f"Music called music, {place}",
            np.concatenate([x.trace.is_music for x in takes]).mean(),
        )
        called = [
            seconds
            for (take, *_), seconds in results.other
            if take.path and take.room == in_room and take.speed == 1 and not take.disguised
        ]
        yield f"Speech and noise called music, {place}", np.concatenate(called).mean()


def show(title: str, *groups: Iterator[tuple[str, Array | float]]) -> None:
    print(f"\n| {title} | Arousal / valence |\n| --- | --- |")
    for name, values in (row for group in groups for row in group):
        print(f"| {name} | {' / '.join(f'{value:.3f}' for value in np.atleast_1d(values))} |")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora, not-music and rooms")
    parser.add_argument("--only", choices=("pooled", "alone", "across"))
    args = parser.parse_args()
    recipe = Recipe(not_music=args.data / "not-music", rooms=args.data / "rooms")
    dataset = prepare(read_corpora([args.data / name for name in CORPORA]), recipe, progress)
    if args.only in (None, "pooled"):
        results = by_folds(dataset, recipe, np.ones(len(dataset.clips), bool))
        show("Trained on all three corpora", accuracy_rows(results), live_rows(results))
    if args.only in (None, "alone"):
        emomusic = np.array([clip.corpus == "emomusic" for clip in dataset.clips])
        show("Trained on emoMusic alone", accuracy_rows(by_folds(dataset, recipe, emomusic)))
    if args.only in (None, "across"):
        show("Trained on the other two corpora", accuracy_rows(across_corpora(dataset, recipe)))


if __name__ == "__main__":
    main()
