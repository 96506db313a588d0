"""What loudspeakers, rooms and microphones do to a sound."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import fft
from scipy import signal as dsp

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE, TICK
from livemer.training.augmentation.signals import interpolated, log_uniform, normalised, one_of, rms
from livemer.training.augmentation.sounds import recording

RESPONSE_SAMPLES = 36_000
FREQUENCIES = np.geomspace(10, SAMPLE_RATE / 2, 200)
"""Where a frequency response's gains are given, in hertz."""

_DIRECT_SAMPLES = 64
_FILTER_SAMPLES = 256  # How far a zero-phase filter rings before the sound.
_SIMULATED_SHARE = 0.25


def room_response(
    measured: Sequence[Path], reverb_db: float, rng: np.random.Generator, *, varied: bool
) -> Array:
    """An impulse response, with all that follows the direct sound raised by `reverb_db`.

    If `varied`, it may be simulated, and a measured one loses some or all of its colour.
    """
    is_simulated = not measured or (varied and rng.random() < _SIMULATED_SHARE)
    if is_simulated:
        response = _simulated_response(rng)
    else:
        response = recording(one_of(measured, rng)).astype(np.float32)
    response = response[np.argmax(np.abs(response) >= 0.2 * np.abs(response).max()) :]
    response[_DIRECT_SAMPLES:] *= 10 ** (reverb_db / 20)
    if varied and not is_simulated:
        response = _flattened(response, min(rng.uniform(0, 2), 1))
    return response[: RESPONSE_SAMPLES - 2 * _FILTER_SAMPLES]


def band_pass(low_hz: float, high_hz: float, rng: np.random.Generator) -> Array:
    """Gains at `FREQUENCIES`, with slopes of 12 dB an octave or steeper."""
    low = 1 + (low_hz / FREQUENCIES) ** rng.choice([4, 4, 8])
    high = 1 + (FREQUENCIES / high_hz) ** rng.choice([4, 8, 16, 32])
    return 1 / np.sqrt(low * high)


def tilt(decibels: float, rng: np.random.Generator) -> Array:
    """Gains at `FREQUENCIES` on a slope, with a standard deviation of `decibels` an octave."""
    return 10 ** (rng.normal(0, decibels) * np.log2(np.maximum(FREQUENCIES, 100) / 1000) / 20)


def treble_shelf(rng: np.random.Generator) -> Array:
    """Gains at `FREQUENCIES` that step down, as for a microphone in a pocket or turned away."""
    floor = 10 ** (rng.uniform(-22, 0) / 20)
    return floor + (1 - floor) / (1 + (FREQUENCIES / log_uniform(2500, 7000, rng)) ** 8)


def ripple(decibels: float, rng: np.random.Generator) -> Array:
    """Gains at `FREQUENCIES` that wander with a standard deviation of `decibels`."""
    corners = rng.normal(0, decibels, rng.integers(8, 30))
    return 10 ** (interpolated(corners, len(FREQUENCIES)) / 20)


def convolved(signal: Array, response: Array, gains: Array) -> Array:
    """`signal` through an impulse response and a frequency response, at the same times."""
    hertz = fft.rfftfreq(RESPONSE_SAMPLES, 1 / SAMPLE_RATE)
    spectrum = fft.rfft(np.pad(response, (_FILTER_SAMPLES, 0)), RESPONSE_SAMPLES)
    response = fft.irfft(spectrum * np.interp(hertz, FREQUENCIES, gains).astype(np.float32))
    size = fft.next_fast_len(len(signal) + RESPONSE_SAMPLES, real=True)
    whole = fft.irfft(fft.rfft(signal, size) * fft.rfft(response, size), size)
    return whole[_FILTER_SAMPLES : _FILTER_SAMPLES + len(signal)]


def overdriven(signal: Array, rng: np.random.Generator) -> Array:
    """Soft clipping, as from a small loudspeaker played loud."""
    limit = np.float32(rms(signal) * rng.uniform(1.2, 4))
    return limit * np.tanh(signal / limit)


def gain_controlled(signal: Array, rng: np.random.Generator) -> Array:
    """A phone's automatic gain, which evens out the level."""
    ticks = np.resize(signal, (-(-len(signal) // TICK), TICK))
    power = np.vecdot(ticks, ticks)
    decay = np.exp(-np.arange(len(power)) / log_uniform(2, 30, rng))
    level = np.convolve(power, decay)[: len(power)] / decay.cumsum() + 0.01 * power.mean() + 1e-12
    gains = np.pad(level ** -rng.uniform(0.1, 0.45), (1, 0), mode="edge")
    return signal * interpolated(gains, ticks.size)[: len(signal)]


def noise_suppressed(signal: Array, rng: np.random.Generator) -> Array:
    """Spectral subtraction, as phones and laptops do it. A codec leaves much the same holes."""
    size = int(rng.choice([256, 512, 1024]))
    spectra = dsp.stft(np.pad(signal, (0, size)), nperseg=size)[2]
    power = np.square(np.abs(spectra)) + 1e-20
    steady = np.exp(np.log(power).mean(axis=1, keepdims=True)) * np.float32(rng.uniform(0.1, 1.2))
    gains = np.maximum(1 - steady / power, np.float32(10 ** rng.uniform(-2, -0.5)))
    return dsp.istft(spectra * np.sqrt(gains), nperseg=size)[1][: len(signal)]


def _flattened(response: Array, share: float) -> Array:
    """With `share` of its broad colour taken out, and its echoes and narrow resonances left.

    A survey's responses all bear the colour of the loudspeaker that measured them, which a
    network would learn as the sign of a room.
    """
    spectrum = fft.rfft(np.pad(response, (_DIRECT_SAMPLES, 0)), RESPONSE_SAMPLES)
    power = np.square(np.abs(spectrum))
    summed, bins = np.cumsum(power, dtype=float), np.arange(len(power))
    reach = 80 + bins // 25  # 50 Hz, and about a tenth of an octave more.
    low, high = np.maximum(bins - reach, 0), np.minimum(bins + reach, bins[-1])
    colour = (summed[high] - summed[low]) / (high - low) + 1e-3 * power.mean()
    return fft.irfft(spectrum * (colour ** (-share / 2)).astype(np.float32))[_DIRECT_SAMPLES // 2 :]


def _simulated_response(rng: np.random.Generator) -> Array:
    """The direct sound, a few reflections, and noise whose treble dies sooner than its bass."""
    time = np.arange(RESPONSE_SAMPLES, dtype=np.float32) / SAMPLE_RATE
    rt60, white = log_uniform(0.2, 2.0, rng), rng.standard_normal(RESPONSE_SAMPLES, np.float32)
    dull = np.convolve(white, np.hanning(9).astype(np.float32) / 4, "same")
    tail = dull * 1e-3 ** (time / rt60) + (white - dull) * 1e-3 ** (time / (0.6 * rt60))
    tail[rng.integers(_DIRECT_SAMPLES, 1200, 8)] += rng.normal(0, 8, 8)
    tail[:_DIRECT_SAMPLES] = 0
    response = normalised(tail, rng.uniform(-6, 6)) / np.float32(RESPONSE_SAMPLES**0.5)
    response[0] = 1
    return response
