"""Accuracy through a microphone: in simulated mixtures, on real recordings, and with no music.

All of it uses music that the network never heard, and the rooms and noises that are kept back.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.estimate import AXES
from livemer.model import Model
from livemer.song import predict_songs, summarise, summarise_file
from livemer.training.augmentation.augmentation import Augmentation, generator_of
from livemer.training.augmentation.mixtures import Condition, record
from livemer.training.augmentation.noises import NoiseKind, noise
from livemer.training.augmentation.signals import normalised
from livemer.training.augmentation.sounds import Sounds
from livemer.training.corpora import Clip
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import Outcome, Prediction, outcome_of, values_of
from livemer.training.evaluation.recipes import Fold
from livemer.training.evaluation.report import Cell, ResultTable
from livemer.training.extraction import extract, signal_windows
from livemer.training.progress import Progress

CONDITIONS = {
    "clean": None,
    "quiet room": Condition(("background", "hiss"), (15, 30)),
    "crowd 10 dB down": Condition(("crowd",), (10, 10)),
    "crowd as loud": Condition(("crowd",), (0, 0)),
    "full hall, small loudspeaker": Condition(
        ("throng", "background"), (-3, 3), True, (0, 10), (200, 700), (4500, 8000), 6
    ),
}
_NOISE_KINDS: tuple[NoiseKind, ...] = ("talk", "babble", "throng", "crowd", "background", "events")
_NOISES_OF_A_KIND = 30
_NOISE_SECONDS = 15


def versions_in(clips: Sequence[Clip], name: str, sounds: Sounds) -> list[Augmentation]:
    if not (condition := CONDITIONS[name]):
        return [Augmentation(clip.path) for clip in clips]
    seeds = (int(generator_of(clip, len(name)).integers(1 << 62)) for clip in clips)
    return [
        Augmentation(clip.path, condition=condition, sounds=sounds, seed=seed)
        for clip, seed in zip(clips, seeds, strict=True)
    ]


def conditions_table(folds: Sequence[Fold], sounds: Sounds, progress: Progress) -> ResultTable:
    rows: list[dict[str, Cell]] = []
    for name in CONDITIONS:
        predictions = []
        for fold in folds:
            clips = fold.unheard_clips
            results = extract(versions_in(clips, name, sounds), fold.model.front_ends, progress)
            windows = {
                c: x for c, x in zip(clips, results, strict=True) if isinstance(x, np.ndarray)
            }
            predictions += fold.predict(windows)
        songs = _joined(predictions, "song")
        figures: dict[str, Sequence[float] | Array] = {
            "song R2": _each_axis(metrics.r2, songs),
            "song 90% coverage": _coverage(songs),
            "songs with no value": [1 - songs.is_music.mean()],
            "mean clarity": [songs.clarity[songs.is_music].mean()],
        }
        if any("second" in prediction.outcomes for prediction in predictions):
            seconds = _joined(predictions, "second")
            figures["second tau"] = _each_axis(metrics.kendall_tau, seconds)
            figures["second 90% coverage"] = _coverage(seconds)
            figures["second mean std"] = seconds.std[seconds.is_music].mean(axis=0).tolist()
            figures["seconds heard as music"] = [seconds.is_music.mean()]
        rows += [figure_row(name, measure, values) for measure, values in figures.items()]
    return ResultTable("conditions", f"Through a microphone: {len(predictions)} clips", rows)


def recordings_table(model: Model, folder: Path) -> ResultTable:
    """`folder` has `clean`, with the originals, beside folders of recordings of the same names."""
    rows = []
    for place in sorted(x for x in folder.iterdir() if x.is_dir() and x.name != "clean"):
        names = sorted(path.name for path in place.iterdir())
        heard, originals = (
            predict_songs(model, [summarise_file(each / name, model) for name in names])
            for each in (place, folder / "clean")
        )
        pairs = [(a, b) for a, b in zip(originals, heard, strict=True) if a.mood and b.mood]
        values = values_of(original for original, _ in pairs)
        outcome = outcome_of(values, [recording for _, recording in pairs], np.zeros(len(AXES)))
        figures = {
            "r with the original": _each_axis(metrics.pearson, outcome),
            "mean offset": (outcome.estimate - values).mean(axis=0).tolist(),
            "90% coverage of the original": _coverage(outcome),
            "heard as music": [np.mean([estimate.state == "music" for estimate in heard])],
            "mean clarity": [outcome.clarity.mean()],
        }
        rows += [figure_row(f"{place.name} ({len(names)})", *figure) for figure in figures.items()]
    return ResultTable("recordings", "Real recordings, against the model's own values", rows)


def not_music_table(model: Model, sounds: Sounds) -> ResultTable:
    """Each kind of noise alone, half of it as recorded and half through a room."""
    seconds, files = {}, []
    for kind in _NOISE_KINDS:
        called = []
        for signal in _noises(kind, sounds):
            windows = np.concatenate([*signal_windows(signal, model.front_ends)])
            called += [x.state == "music" for x in model.context_filter().push(windows)]
            files.append(summarise(model, [windows]).context.state == "music")
        seconds[str(kind)] = float(np.mean(called))
    seconds["all"] = float(np.mean([*seconds.values()]))
    rows = [figure_row(kind, "seconds called music", [share]) for kind, share in seconds.items()]
    rows.append(figure_row("all", "files given a value", [float(np.mean(files))]))
    return ResultTable("not_music", "With no music", rows)


def figure_row(case: str, measure: str, values: Sequence[float] | Array) -> dict[str, Cell]:
    """One figure for each axis, or one for both."""
    names = AXES if len(values) == len(AXES) else ("both",)
    return {"case": case, "measure": measure, **dict(zip(names, map(float, values), strict=True))}


def _noises(kind: NoiseKind, sounds: Sounds) -> Iterator[Array]:
    rng, length = np.random.default_rng(0), _NOISE_SECONDS * SAMPLE_RATE
    for number in range(_NOISES_OF_A_KIND):
        if number % 2:
            silence = np.zeros(length, np.float32)
            yield record(silence, Condition((kind,), (0, 0)), sounds, rng).signal
        else:
            yield normalised(noise(kind, length, sounds, rng), -30)


def _joined(predictions: Sequence[Prediction], kind: str) -> Outcome:
    return Outcome.joined([x.outcomes[kind] for x in predictions if kind in x.outcomes])


def _each_axis(metric: metrics.Metric, outcome: Outcome) -> list[float]:
    return metrics.each_axis(metric, outcome.reference, outcome.estimate)


def _coverage(outcome: Outcome) -> list[float]:
    axes = zip(outcome.reference.T, outcome.estimate.T, outcome.std.T, strict=True)
    return [metrics.coverage(*axis, level=0.9) for axis in axes]
