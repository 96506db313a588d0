"""Performing the demo's score, a bar at a time, so that it starts at once."""

import wave
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.demo.instruments import SAMPLE_RATE, hall
from livemer.demo.score import BEATS, MOVEMENTS, Instrument

_BARS = [(movement, bar) for movement in MOVEMENTS for bar in range(len(movement.chords))]
_EDGES = np.cumsum([0, *(round(movement.bar_seconds * SAMPLE_RATE) for movement, _ in _BARS)])
_RING_SECONDS = 3.2  # How long a bar's notes and their echo can outlast it.


class DemoSound:
    """The piece from `start` seconds on, in the shape of an audio file."""

    sample_rate = SAMPLE_RATE
    channels = 2
    length: float | None = int(_EDGES[-1]) / SAMPLE_RATE

    def __init__(self, start: float = 0.0) -> None:
        self._start = round(start * SAMPLE_RATE)

    def blocks(self) -> Iterator[Array]:
        ringing = np.zeros((2, 0), np.float32)
        for index, (begin, end) in enumerate(pairwise(_EDGES)):
            if end + _RING_SECONDS * SAMPLE_RATE <= self._start:
                continue
            sound = _bar(index)
            sound[:, : ringing.shape[1]] += ringing[:, : sound.shape[1]]
            ringing = sound[:, end - begin :]
            if end > self._start:
                yield 0.8 * np.tanh(sound[:, max(0, self._start - begin) : end - begin].T)


def save_demo(path: Path) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((DemoSound.channels, 2, SAMPLE_RATE, int(_EDGES[-1]), "NONE", ""))
        for block in DemoSound().blocks():
            file.writeframesraw((block * 32767).astype(np.int16).tobytes())


def _bar(index: int) -> Array:
    movement, bar = _BARS[index]
    beat = movement.bar_seconds / BEATS
    length = round((movement.bar_seconds + _RING_SECONDS) * SAMPLE_RATE)
    dry = np.zeros((2, length), np.float32)
    random = np.random.default_rng(index)
    for note in movement.notes(bar):
        # No player is exactly on the beat, or plays two notes equally hard.
        at = round((note.beat * beat + random.uniform(0, 0.008)) * SAMPLE_RATE)
        level = movement.gain * note.level * random.uniform(0.85, 1.1)
        sound = _note(note.instrument, note.pitch, note.beats * beat)
        for side, share in zip(dry, (1 - note.pan, 1 + note.pan), strict=True):
            side[at : at + len(sound)] += level * share * sound
    size = 1 << length.bit_length()
    echo = np.fft.irfft(np.fft.rfft(dry.mean(axis=0), size) * _hall_spectrum(size))
    return dry + movement.reverb * echo[:, :length].astype(np.float32)


@lru_cache(maxsize=48)
def _note(instrument: Instrument, pitch: int, seconds: float) -> Array:
    return instrument(pitch, seconds)


@cache
def _hall_spectrum(size: int) -> Array:
    return np.fft.rfft(hall(), size)
