"""Reading and reshaping whole signals, mono at the engine's sample rate."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import fft

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.audio.file import AudioFile
from livemer.audio.mono import MonoStream


def read_signal(
    path: Path,
    *,
    speed: float = 1.0,
    start: float = 0.0,
    duration: float | None = None,
    padded: bool = False,
) -> Array:
    """A file as the engine hears it, `speed` times as fast and as high.

    The engine drops a last partial tick. `padded` keeps it, between short silences.
    """
    with AudioFile(path, start=start, duration=duration) as file:
        mono = MonoStream(round(file.sample_rate * speed, -1), file.channels)
        margin = [np.zeros((file.sample_rate // 9, file.channels), np.float32)] * padded
        blocks = chain(margin, file.blocks(), margin)
        chunks = [chunk for block in blocks for chunk in mono.push(block)]
    signal = np.concatenate([np.zeros(0, np.float32), *chunks])
    return signal - signal.mean() if len(signal) else signal


def rms(signal: Array) -> float:
    return float(np.sqrt(signal @ signal / max(len(signal), 1))) + 1e-12


def normalised(signal: Array, decibels: float = 0.0) -> Array:
    """Scaled to an RMS of `decibels` re 1."""
    return signal * np.float32(10 ** (decibels / 20) / rms(signal))


def looped(signal: Array, length: int, rng: np.random.Generator) -> Array:
    """`length` samples from a random place, starting again at the end."""
    return np.resize(np.roll(signal, -rng.integers(len(signal))), length)


def crossfaded(old: Array, new: Array, length: int) -> Array:
    """The last `length` samples of one lie over the first of the other, at equal power."""
    angle = np.linspace(0, np.pi / 2, length, dtype=np.float32)
    both = np.cos(angle) * old[-length:] + np.sin(angle) * new[:length]
    return np.concatenate([old[:-length], both, new[length:]])


def resampled(signal: Array, length: int) -> Array:
    """Stretched to `length` samples, pitch and all."""
    return fft.irfft(fft.rfft(signal), length)


def drift(length: int, depth: float, hertz: float, rng: np.random.Generator) -> Array:
    """A factor that wanders around 1, by `depth` in its logarithm, about `hertz` times a second."""
    corners = np.exp(rng.normal(0, depth, int(length / SAMPLE_RATE * hertz) + 2))
    return interpolated(corners, length)


def interpolated(corners: Array, length: int) -> Array:
    """`length` points on straight lines between evenly spaced `corners`."""
    corners = corners.astype(np.float32)
    ramp = np.linspace(0, 1, -(-length // (len(corners) - 1)), endpoint=False, dtype=np.float32)
    return (corners[:-1, None] + np.diff(corners)[:, None] * ramp).ravel()[:length]


def one_of[Item](items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
