"""Drops that a DJ would make, in music that was left as it was, and how well they are cued."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import signal as dsp

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.cueing.tracker import cues
from livemer.parallel import on_every_core
from livemer.training.augmentation.mixtures import record
from livemer.training.augmentation.signals import crossfaded, normalised, read_signal
from livemer.training.augmentation.sounds import Sounds
from livemer.training.evaluation.report import ResultTable
from livemer.training.evaluation.rooms import CONDITIONS, figure_row
from livemer.training.progress import Progress

EFFECTS = ("bass kill", "high-pass sweep", "low-pass sweep", "stop")
TRACK_SECONDS = 44
ON_TIME_SECONDS = 0.5

_STEADY_DB = 4.0
_LEAST_BASS = 0.1
_CROSSFADE_SECONDS = 8


def has_drive(track: Array) -> bool:
    """Whether it is steady, and has some bass to take away."""
    seconds = track[: len(track) // SAMPLE_RATE * SAMPLE_RATE].reshape(-1, SAMPLE_RATE)
    bass = dsp.sosfilt(dsp.butter(4, 200, fs=SAMPLE_RATE, output="sos"), track)
    steady = np.std(10 * np.log10(seconds.var(axis=1) + 1e-12)) < _STEADY_DB
    return bool(steady and bass.var() > _LEAST_BASS * track.var())


def with_drop(track: Array, effect: str, rng: np.random.Generator) -> tuple[Array, float]:
    """The track with a breakdown in it, and the time of the drop that ends it."""
    drop = rng.uniform(28, 36)
    length = rng.uniform(1, 4) if effect == "stop" else rng.uniform(6, 16)
    span, mix = slice(round((drop - length) * SAMPLE_RATE), round(drop * SAMPLE_RATE)), track.copy()
    if effect == "stop":
        mix[span] = 0
        return mix, drop
    hertz, times, spectra = dsp.stft(track[span], SAMPLE_RATE, nperseg=2048)
    first, last, order = {
        "bass kill": (*[rng.uniform(180, 320)] * 2, 4),
        "high-pass sweep": (30, rng.uniform(600, 2000), 2),
        "low-pass sweep": (9000, rng.uniform(200, 500), -2),
    }[effect]
    ratio = np.geomspace(first, last, len(times)) / (hertz[:, None] + 1)
    filtered = dsp.istft(spectra / np.sqrt(1 + ratio ** (2 * order)), SAMPLE_RATE)[1]
    mix[span] = filtered[: len(mix[span])]
    return mix, drop


def drops_table(paths: Sequence[Path], sounds: Sounds, progress: Progress) -> ResultTable:
    """With the shipped model, on each of the tracks that has drive."""
    found, tracks = defaultdict(list), [path for path in paths if has_drive(_track(path))]
    calls = [(path, tracks[number - 1], sounds, number) for number, path in enumerate(tracks)]
    for results in progress(on_every_core(_trials, calls), "Drops", len(calls)):
        for key, result in results:
            found[key].append(result)
    rows = [figure_row(case, what, [float(np.mean(x))]) for (case, what), x in found.items()]
    return ResultTable("drops", f"Drops: the {len(tracks)} of {len(paths)} tracks with drive", rows)


def _track(path: Path) -> Array:
    return normalised(read_signal(path, duration=TRACK_SECONDS), -18)


def _trials(
    path: Path, other: Path, sounds: Sounds, seed: int
) -> list[tuple[tuple[str, str], bool]]:
    def trials(track: Array, rng: np.random.Generator) -> Iterator[tuple[tuple[str, str], bool]]:
        for place in ("clean", "crowd 10 dB down"):

            def drops(mix: Array, place: str = place) -> list[float]:
                condition = CONDITIONS[place]
                heard = record(mix, condition, sounds, rng).signal if condition else mix
                return [x.time for x in cues(heard, sample_rate=SAMPLE_RATE) if x.cue == "drop"]

            for effect in EFFECTS:
                mix, due = with_drop(track, effect, rng)
                on_time = any(0 <= time - due <= ON_TIME_SECONDS for time in drops(mix))
                yield from (((place, f"{x}: cued on time"), on_time) for x in (effect, "all"))
            yield (place, "untouched: a false drop"), bool(drops(track))
            yield (place, "crossfade: a false drop"), bool(drops(_crossfaded(track, _track(other))))

    return list(trials(_track(path), np.random.default_rng(seed)))


def _crossfaded(old: Array, new: Array) -> Array:
    at, fade = 16 * SAMPLE_RATE, _CROSSFADE_SECONDS * SAMPLE_RATE
    return crossfaded(old[: at + fade], new[:at], fade)
