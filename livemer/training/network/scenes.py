"""The network's training data: short scenes of music, each heard clean and in several mixtures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import fft

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE, TICK
from livemer.features import STANDARD
from livemer.features.front_end import Chunk, Columns, FrontEnd, framed, power_spectra
from livemer.features.network import SpectrogramState
from livemer.features.spectrogram import MEL_FRAME
from livemer.features.stream import WindowStream
from livemer.training.augmentation import acoustics
from livemer.training.augmentation.mixtures import (
    Mixture,
    harsh_condition,
    random_condition,
    record,
)
from livemer.training.augmentation.noises import noise
from livemer.training.augmentation.signals import log_uniform, normalised, read_signal, resampled
from livemer.training.augmentation.sounds import Sounds
from livemer.training.network.musicnn import Musicnn

SECONDS = 15
MIXTURES = 3
RENDITIONS = MIXTURES + 2
"""The clean music, its mixtures, and noise alone, in that order."""
MEL_STEPS, PITCH_STEPS = 12, 36
"""Spectrograms are stored as int8, with this many steps to a unit of their logarithm."""

_LEAD_IN = 4 * TICK
_LENGTH = _LEAD_IN + SECONDS * SAMPLE_RATE
_HARSH_SHARE = 0.55
_KINDS_ALONE = ("talk", "talk", "events", "machine", "background", "babble", "crowd", "venue")
_ROOM_CLARITY = 0.85  # Of a room without any noise.
_BAND_EDGES = np.geomspace(100, 8000, 17)


class Song(NamedTuple):
    path: Path
    seconds: float


@dataclass(frozen=True)
class Material:
    songs: Sequence[Song]
    sounds: Sounds
    teacher: Path


def scene(material: Material, rng: np.random.Generator) -> dict[str, Array]:
    """The inputs of each rendition, and what should be made of each second."""
    music, song = _music(material.songs, rng)
    conditions = [
        (harsh_condition if rng.random() < _HARSH_SHARE else random_condition)(rng)
        for _ in range(MIXTURES)
    ]
    mixtures = [record(music, condition, material.sounds, rng) for condition in conditions]
    if rng.random() < 0.65:
        alone = mixtures[0].noise
    else:
        kind = rng.choice(_KINDS_ALONE)
        alone = noise(kind, _LENGTH, material.sounds, rng)
    signals = [music, *(mixture.signal for mixture in mixtures), normalised(alone, -30)]
    opening = _opening(rng)
    signals = [signal[_LEAD_IN:] * opening for signal in signals]
    windows, mel, pitch = map(np.array, zip(*map(network_inputs, signals), strict=True))
    clarity = [
        _music_share(mixture) * (_ROOM_CLARITY if condition.room else 1)
        for mixture, condition in zip(mixtures, conditions, strict=True)
    ]
    layers, embedding, _ = _teacher(material.teacher)(signals[0])
    return {
        "windows": windows.astype(np.float16),
        "mel": _bytes(mel, MEL_STEPS),
        "pitch": _bytes(pitch, PITCH_STEPS),
        "clarity": np.array([song >= 0, *clarity, np.zeros(SECONDS)], np.float16),
        "musicnn": np.hstack([layers, embedding]).astype(np.float16),
        "song": song,
    }


def _opening(rng: np.random.Generator) -> Array:
    """The gain as a stream starts: at once, after a moment's silence, or fading in.

    All renditions share it, and all are cut from sound under way. Otherwise the network learns
    to tell a room from a file by the first milliseconds, which is wrong for any real one.
    """
    silence, fade = (log_uniform(20, 6000, rng) * (rng.random() < 0.3) for _ in range(2))
    samples = np.arange(_LENGTH - _LEAD_IN, dtype=np.float32)
    return np.clip((samples + 1 - silence) / (fade + 1), 0, 1)


def _music(songs: Sequence[Song], rng: np.random.Generator) -> tuple[Array, Array]:
    """Excerpts one after another, some with a gap, and each second's song, or -1 in a gap."""
    chances = np.sqrt([song.seconds for song in songs])
    signal, playing = np.zeros(_LENGTH, np.float32), np.full(_LENGTH, -1, np.int16)
    position = round(rng.uniform(0, 2) * SAMPLE_RATE) * (rng.random() < 0.2)
    while position < _LENGTH - SAMPLE_RATE // 2:
        index = rng.choice(len(songs), p=chances / chances.sum())
        wanted = rng.uniform(4, 11) if rng.random() < 0.12 else _LENGTH / SAMPLE_RATE
        excerpt = _excerpt(songs[index], wanted, rng)[: _LENGTH - position]
        level = rng.normal(-20, 2) if position else -20
        span = slice(position, position + len(excerpt))
        signal[span], playing[span] = normalised(excerpt, level), index
        position = span.stop + round(rng.uniform(0, 3) * SAMPLE_RATE) * (rng.random() < 0.25)
    return signal, playing[_LEAD_IN + SAMPLE_RATE // 2 :: SAMPLE_RATE]


def _excerpt(song: Song, seconds: float, rng: np.random.Generator) -> Array:
    """Up to `seconds` of it, transposed by about whole semitones, and a little recoloured."""
    semitones = rng.choice([-3, -2, -1, 0, 1, 2, 3], p=np.array([1, 2, 3, 4, 3, 2, 1]) / 16)
    speed = 2 ** ((semitones + rng.normal(0, 0.08)) / 12)
    duration = seconds * speed + 0.6
    start = rng.uniform(0, max(song.seconds - duration, 0))
    signal = read_signal(song.path, start=start, duration=duration)
    if len(signal) < SAMPLE_RATE:
        return np.zeros(TICK, np.float32)
    size = fft.prev_fast_len(len(signal), real=True)
    signal = resampled(signal[:size], 2 * fft.next_fast_len(round(size / speed / 2)))
    if rng.random() < 0.4:
        gains = acoustics.ripple(rng.uniform(0.5, 2), rng)
        signal = acoustics.convolved(signal, np.ones(1, np.float32), gains)
    return signal


def _music_share(mixture: Mixture) -> Array:
    """For each second, the music's share of the power, over the times and bands that it fills."""
    size = MEL_FRAME[0]
    edges = np.round(_BAND_EDGES * size / SAMPLE_RATE).astype(int)
    parts = (mixture.music[_LEAD_IN:], mixture.noise[_LEAD_IN:])
    spectra = (power_spectra(framed(part, size, TICK // 2)) for part in parts)
    music, other = (np.add.reduceat(power, edges, axis=1)[:, :-1] for power in spectra)
    weights = (music[: 20 * SECONDS] + 1e-20) ** 0.2
    shares = weights * (music / (music + other + 1e-20))[: len(weights)]
    return shares.reshape(SECONDS, -1).sum(axis=1) / weights.reshape(SECONDS, -1).sum(axis=1)


class _Recorder(FrontEnd):
    """Keeps the spectrograms that a network in its place would read."""

    name = digest = "recorder"
    widths: ClassVar[dict[str, int]] = {}

    def start(self, earlier: Columns) -> Self:
        self._state = SpectrogramState()
        self.chunks: list[tuple[Array, Array]] = []
        return self

    def push(self, chunk: Chunk, ticks: Sequence[int], earlier: Array) -> Array:
        self.chunks.append(self._state.push(chunk))
        return earlier[:, :0]


def network_inputs(signal: Array) -> tuple[Array, Array, Array]:
    """The descriptors' windows, and the mel and pitch spectrograms."""
    stream = WindowStream([*STANDARD, recorder := _Recorder()], SAMPLE_RATE, 1)
    windows = np.concatenate([windows for _, windows in stream.push(signal)])
    mel, pitch = map(np.concatenate, zip(*recorder.chunks, strict=True))
    return windows, mel, pitch


def _bytes(logarithms: Array, steps: int) -> Array:
    return np.clip(np.round(logarithms * steps), -127, 127).astype(np.int8)


_teacher = cache(Musicnn)
