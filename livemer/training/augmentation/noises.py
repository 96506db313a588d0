"""What is heard beside the music, or in its place: talk, crowds, places, events and machines."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import fft
from scipy import signal as dsp

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.training.augmentation import acoustics, venues
from livemer.training.augmentation.signals import drift, log_uniform, looped, normalised, one_of
from livemer.training.augmentation.sounds import Sounds, recording

NoiseKind = Literal[
    "talk", "babble", "throng", "venue", "crowd", "background", "events", "hiss", "machine"
]

_RAISED_VOICES = 240
_RAISED_SECONDS = 8


def noise(kind: NoiseKind, length: int, sounds: Sounds, rng: np.random.Generator) -> Array:
    """`length` samples at unit RMS. Hiss stands in for a kind that `sounds` lacks."""
    makers: dict[NoiseKind, tuple[Sequence, Callable[..., Array]]] = {
        "talk": (sounds.speech, _talk),
        "babble": (sounds.speech, _babble),
        "throng": (sounds.speech, _throng),
        "venue": (sounds.speech, lambda _, length, rng: _venue(sounds, length, rng)),
        "crowd": (sounds.crowds, _steady),
        "background": (sounds.backgrounds, _steady),
        "events": (sounds.events, _events),
    }
    if kind == "machine":
        return normalised(_machine(length, rng).astype(np.float32))
    if kind == "hiss" or not makers[kind][0]:
        return _coloured(length, rng)
    sources, make = makers[kind]
    return normalised(make(sources, length, rng))


def _talk(speech: Sequence[Sequence[Path]], length: int, rng: np.random.Generator) -> Array:
    utterances = one_of(speech, rng)
    signal, index = np.zeros(length, np.float32), int(rng.integers(len(utterances)))
    position = -int(rng.integers(len(recording(utterances[index]))))
    pause = log_uniform(0.03, 0.8, rng) * SAMPLE_RATE
    while position < length:
        utterance = recording(utterances[index % len(utterances)])
        heard = utterance[max(-position, 0) : length - position]
        signal[max(position, 0) :][: len(heard)] = heard
        position, index = position + len(utterance) + int(rng.exponential(pause)), index + 1
    return signal


def _babble(
    speech: Sequence[Sequence[Path]],
    length: int,
    rng: np.random.Generator,
    talkers: tuple[int, int] = (2, 25),
) -> Array:
    """Some voices are nearer than others. Past eight, delayed copies stand in."""
    count = round(log_uniform(*talkers, rng))
    voices = [_talk(speech, length, rng) for _ in range(min(count, 8))]
    voices += [np.roll(voices[i % 8], rng.integers(length)) for i in range(count - len(voices))]
    return np.sum([voice * np.float32(10 ** rng.normal(0, 0.2)) for voice in voices], axis=0)


def _throng(speech: Sequence[Sequence[Path]], length: int, rng: np.random.Generator) -> Array:
    """A full hall: many raised voices, which lack bass, heard only through its reverberation."""
    voices = _babble(speech, length + SAMPLE_RATE, rng, (6, 60))
    response = acoustics.room_response((), rng.uniform(6, 24), rng, varied=True)
    raised = acoustics.band_pass(log_uniform(150, 600, rng), log_uniform(2000, 9000, rng), rng)
    return acoustics.convolved(voices, response, raised)[SAMPLE_RATE:]


def _venue(sounds: Sounds, length: int, rng: np.random.Generator) -> Array:
    """A bar, a canteen or a station: voices near and far, things that knock, and a steady roar."""
    voice, size = _raised_voices(sounds.speech), length + SAMPLE_RATE

    def voices(count: int) -> Array:
        total = np.zeros(size, np.float32)
        for number in rng.integers(_RAISED_VOICES, size=count).tolist():
            total += looped(voice(number), size, rng) * np.float32(10 ** rng.normal(0, 0.2))
        return normalised(total)

    def at(signal: Array, lowest_db: float, highest_db: float) -> Array:
        return normalised(signal, rng.uniform(lowest_db, highest_db))

    far = voices(round(log_uniform(5, 70, rng))) + at(venues.clatter(size, rng), -28, -8)
    far += at(_babble(sounds.speech, size, rng, (2, 20)), -15, 6)
    near = voices(int(rng.integers(1, 4))) * drift(size, 1, 0.7, rng)
    whole = normalised(far) + at(near, -26, -2) + at(venues.clatter(size, rng), -34, -10)
    if sounds.events:
        whole += at(_events(sounds.events, size, rng), -35, -8)
    roar = dsp.lfilter(
        *dsp.butter(1, log_uniform(200, 1500, rng), fs=SAMPLE_RATE),
        rng.standard_normal(size, np.float32),
    )
    return (whole + at(roar * drift(size, 0.15, 0.7, rng), -22, 7))[SAMPLE_RATE:].astype(np.float32)


@cache
def _raised_voices(speech: Sequence[Sequence[Path]]) -> Callable[[int], Array]:
    """A voice for each number, made once in each process."""

    @cache
    def voice(number: int) -> Array:
        rng = np.random.default_rng(number)
        raised = venues.raised(_talk(speech, _RAISED_SECONDS * SAMPLE_RATE, rng), rng)
        # Each has its own way across the room, which favours a few of its harmonics.
        response = acoustics.room_response((), rng.uniform(-8, 10), rng, varied=True)
        return normalised(acoustics.convolved(raised, response, acoustics.ripple(4, rng)))

    return voice


def _steady(paths: Sequence[Path], length: int, rng: np.random.Generator) -> Array:
    return looped(recording(one_of(paths, rng)), length, rng).astype(np.float32)


def _events(paths: Sequence[Path], length: int, rng: np.random.Generator) -> Array:
    signal = np.zeros(length, np.float32)
    for _ in range(1 + rng.poisson(length / SAMPLE_RATE / 4)):
        event = recording(one_of(paths, rng))[:length]
        start = rng.integers(length - len(event) + 1)
        signal[start : start + len(event)] += event * np.float32(10 ** rng.normal(0, 0.3))
    return signal


def _coloured(length: int, rng: np.random.Generator) -> Array:
    """Anything from white to brown."""
    size = fft.next_fast_len(length, real=True)
    hertz = np.maximum(fft.rfftfreq(size, 1 / SAMPLE_RATE).astype(np.float32), 40)
    white = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    return normalised(fft.irfft(white * hertz ** -rng.uniform(0, 1), size)[:length])


def _machine(length: int, rng: np.random.Generator) -> Array:
    """Hum, dither, clicks, dishes, an engine, a rotor or insects."""
    hiss, time = _coloured(length, rng), np.arange(length) / SAMPLE_RATE
    match rng.integers(8):
        case 0:
            return _buzz(rng.choice([50, 60]) * time, rng) + hiss * 10 ** rng.uniform(-3, 0)
        case 1:
            return np.round(rng.standard_normal(length) * rng.uniform(0.15, 1))
        case 2:
            return hiss * drift(length, rng.uniform(0.2, 1), rng.uniform(0.4, 4), rng)
        case 3 | 4 as which:
            for start in rng.integers(length, size=1 + rng.poisson(time[-1] * rng.uniform(0.2, 3))):
                struck = hiss[start : start + SAMPLE_RATE // 2]
                since = time[: len(struck)]
                partials = np.sin(2 * np.pi * np.outer(rng.uniform(1000, 7000, 3), since))
                body = struck if which == 3 else partials.sum(axis=0)
                struck += body * np.exp(-since / rng.uniform(0.002, 0.08)) * log_uniform(3, 60, rng)
            return hiss
        case 5:
            hertz = rng.uniform(20, 200) * drift(length, 10 ** rng.uniform(-2.5, -0.8), 2, rng)
            return _buzz(hertz.cumsum(dtype=float) / SAMPLE_RATE, rng) + hiss * rng.uniform(
                0.3, 1.5
            )
        case 6:
            beat = 0.5 + 0.5 * np.sin(2 * np.pi * rng.uniform(8, 30) * time)
            return hiss * (0.2 + beat ** rng.uniform(1, 6))
    hertz = rng.uniform(2000, 7000) * drift(length, 0.01, 2, rng)
    chirps = np.sin(2 * np.pi * rng.uniform(2, 40) * time) > rng.uniform(-1.5, 0.5)
    whine = np.sin(2 * np.pi * hertz.cumsum(dtype=float) / SAMPLE_RATE) * chirps
    return whine * drift(length, 0.3, 2, rng) + hiss * 10 ** rng.uniform(-1.5, 0.3)


def _buzz(turns: Array, rng: np.random.Generator) -> Array:
    harmonics = np.arange(1, rng.integers(2, 24))
    strengths = rng.random(len(harmonics)) * harmonics ** -rng.uniform(0.3, 2)
    cycle = strengths @ np.sin(np.outer(harmonics, np.linspace(0, 2 * np.pi, 8192, endpoint=False)))
    return cycle[(turns * len(cycle)).astype(np.int64) % len(cycle)]
