"""What a busy place has and read speech lacks: raised voices, laughter, clatter and squeals.

A network that has not met them takes them for a singer and drums.
"""

import numpy as np
from scipy import signal as dsp

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.features.descriptor import triangles
from livemer.training.augmentation.signals import drift, interpolated, log_uniform, normalised

_FRAME, _HOP = 512, 256
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE).astype(np.float32)
_CORNERS = np.geomspace(1500 - 200, 1500 + 12_500, 26) - 1500  # Too far apart to show harmonics.
_BANDS = triangles(_HERTZ, _CORNERS)


def raised(speech: Array, rng: np.random.Generator) -> Array:
    """The same words from a vocoder: slower, higher and brighter, and broken by laughs or calls."""
    power = np.square(np.abs(_spectra(speech))) @ (_BANDS / _BANDS.sum(axis=0))
    power = power[_slowed(len(power), rng)]
    low, high = power[:, :9].sum(axis=1), power[:, 15:].sum(axis=1)
    voicing = (low / (low + 4 * high + 1e-12))[:, None] * rng.uniform(0.85, 1)
    formants = triangles(_HERTZ / rng.uniform(1, 1.2), _CORNERS)
    envelope = (power @ formants.T) ** rng.uniform(0.4, 0.6)
    envelope *= np.minimum(_HERTZ / rng.uniform(400, 1200), 1) ** rng.uniform(0.5, 1.5)

    length = (len(power) - 1) * _HOP
    hertz = log_uniform(130, 380, rng) * drift(length, rng.uniform(0.03, 0.14), 5, rng)
    hertz *= drift(length, 0.15, 0.8, rng) * drift(length, rng.uniform(0.003, 0.02), 60, rng)
    loudness = drift(length, 0.5, 1, rng)
    for start in rng.integers(length, size=rng.poisson(length / SAMPLE_RATE / 6)):
        span = slice(start, start + round(rng.uniform(0.3, 1.5) * SAMPLE_RATE))
        time = np.arange(len(hertz[span])) / SAMPLE_RATE
        hertz[span] *= rng.uniform(1.3, 2.2) * np.exp(time * rng.uniform(-0.4, 0.1))
        is_laugh = rng.random() < 0.6
        loudness[span] *= 3 * np.cos(np.pi * rng.uniform(4, 6.5) * time * is_laugh) ** 4
    buzz, breath = _pulses(hertz), rng.standard_normal(length, np.float32)
    source = voicing * _spectra(buzz) + (1 - voicing) * _spectra(breath)
    return normalised(dsp.istft((envelope * source).T, nperseg=_FRAME)[1][:length] * loudness)


def clatter(length: int, rng: np.random.Generator) -> Array:
    """Dishes, steps, doors and chairs, some in runs, and now and then a squeal or a beep."""
    signal = np.zeros(length + SAMPLE_RATE, np.float32)
    count = 1 + rng.poisson(length / SAMPLE_RATE * log_uniform(0.3, 4, rng))
    for start in rng.integers(length, size=count):
        sound = _squeal(rng) if rng.random() < 0.12 else _knock(rng)
        gain = np.float32(10 ** rng.normal(0, 0.3))
        repeats = rng.geometric(0.7)
        gaps = log_uniform(0.05, 0.6, rng) * SAMPLE_RATE * rng.uniform(0.7, 1.3, repeats)
        for place in start + np.cumsum([0, *gaps[1:]]).astype(int):
            heard = signal[place : place + len(sound)]
            heard += gain * sound[: len(heard)]
    return normalised(signal[:length])


def mottled(signal: Array, rng: np.random.Generator) -> Array:
    """With its level varied at random over time and frequency, in patches of a few sizes.

    No few recordings cover the textures of real places. These have no pulse and no key, which
    leaves those as the signs of music.
    """
    spectra = _spectra(signal)
    frames, bins = spectra.shape
    field = np.zeros(spectra.shape, np.float32)
    for _ in range(rng.integers(1, 4)):
        across, up = _blur(frames, log_uniform(2, 30, rng)), _blur(bins, log_uniform(1, 40, rng))
        patches = rng.standard_normal((across.shape[1], up.shape[1]), np.float32)
        field += across @ patches @ up.T * np.float32(rng.uniform(0.1, 0.5))
    return dsp.istft((spectra * np.exp(field)).T, nperseg=_FRAME)[1][: len(signal)]


def _blur(points: int, spacing: float) -> Array:
    """(points, corners): straight lines between corners `spacing` apart."""
    places = np.arange(points) / spacing
    return triangles(places, np.arange(-1, places[-1] + 2))


def _knock(rng: np.random.Generator) -> Array:
    decay = log_uniform(0.004, 0.09, rng)
    time = np.arange(round(5 * decay * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    centre = log_uniform(200, 6000, rng)
    band = dsp.iirpeak(centre, rng.uniform(0.7, 3), SAMPLE_RATE)
    body = normalised(dsp.lfilter(*band, rng.standard_normal(len(time))))
    partials = np.minimum(centre * rng.uniform(0.6, 2.5, 4), 10_000).astype(np.float32)
    ring = np.sin(2 * np.pi * np.outer(partials, time)).sum(axis=0)
    return (body + ring * rng.choice([0, 1.5])) * np.exp(-time / decay)


def _squeal(rng: np.random.Generator) -> Array:
    length = round(log_uniform(0.08, 0.9, rng) * SAMPLE_RATE)
    hertz = log_uniform(300, 3500, rng) * drift(length, log_uniform(0.003, 0.15, rng), 8, rng)
    phase = 2 * np.pi * hertz.cumsum() / SAMPLE_RATE
    harmonics = range(1, min(int(9000 / hertz.max()), int(rng.integers(1, 7))) + 1)
    tone = sum((rng.random() * np.sin(k * phase) for k in harmonics), np.zeros(length))
    return 0.5 * tone * interpolated(np.array([0, *rng.random(5), 0]), length)


def _pulses(hertz: Array) -> Array:
    """Equal harmonics up to half the sample rate, at unit power."""
    half_phase = np.pi * (hertz.cumsum(dtype=float) / SAMPLE_RATE % 1) + 1e-6
    count = np.floor(SAMPLE_RATE / 2 / hertz)
    dirichlet = np.sin((2 * count + 1) * half_phase) / np.sin(half_phase) - 1
    return (dirichlet / np.sqrt(2 * count)).astype(np.float32)


def _slowed(frames: int, rng: np.random.Generator) -> Array:
    """Which frame to say when: some syllables are drawn out far more than others."""
    steps = drift(frames * _HOP, 0.4, 4, rng)[::_HOP] / rng.uniform(1, 1.7)
    return np.minimum(steps.cumsum().astype(int), frames - 1)


def _spectra(signal: Array) -> Array:
    return dsp.stft(signal, nperseg=_FRAME)[2].T
