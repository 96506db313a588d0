"""Music as a microphone would record it, in a room with other sound."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.training.augmentation import acoustics, venues
from livemer.training.augmentation.noises import NoiseKind, noise
from livemer.training.augmentation.signals import drift, log_uniform, normalised, resampled
from livemer.training.augmentation.sounds import Sounds

Range = tuple[float, float]

_KINDS: dict[NoiseKind, float] = {
    "talk": 0.14,
    "babble": 0.16,
    "venue": 0.2,
    "crowd": 0.11,
    "background": 0.18,
    "events": 0.06,
    "hiss": 0.07,
    "machine": 0.08,
}
_BUSY_KINDS: dict[NoiseKind, float] = {
    "venue": 0.6,
    "throng": 0.1,
    "crowd": 0.13,
    "background": 0.13,
    "babble": 0.04,
}
_MOTTLED_SHARE = 0.6
_RECORDERS_PROCESSING = (
    (acoustics.noise_suppressed, 0.15),
    (acoustics.gain_controlled, 0.25),
    (acoustics.overdriven, 0.08),
)
_LEAD_IN = SAMPLE_RATE // 2  # The noise was there before: its reverberation has built up.


@dataclass(frozen=True)
class Condition:
    """A kind of recording. Each one draws its own numbers from these ranges."""

    noises: tuple[NoiseKind, ...]
    """They are added up; each after the first is 0 to 15 dB lower."""
    snr_db: Range
    room: bool = True
    """False mixes the noise straight into the music, as a presenter's voice is."""
    reverb_db: Range = (-3, 6)
    low_cut_hz: Range = (90, 250)
    high_cut_hz: Range = (6000, 10_000)
    ripple_db: float = 3.0
    varied: bool = False
    """Adds what makes few recordings go far: changed noises, simulated rooms and distortion."""


class Mixture(NamedTuple):
    signal: Array
    music: Array
    """As it reaches the microphone, and so is `noise`. Their sum is `signal`, before its gain."""
    noise: Array


def random_condition(rng: np.random.Generator) -> Condition:
    """Anything from a voice over a file to a phone's loudspeaker across a full bar."""
    kinds = _drawn(_KINDS, int(rng.choice([1, 2, 3], p=[0.45, 0.4, 0.15])), rng)
    if rng.random() < 0.12:
        return Condition(("talk",) if rng.random() < 0.6 else kinds, (-10, 15), False, varied=True)
    snr = (10, 32) if rng.random() < 0.3 else (-12, 10)
    if rng.random() < 0.35:
        return Condition(kinds, snr, True, (-10, 10), (40, 250), (7000, 40_000), 4, varied=True)
    return Condition(kinds, snr, True, (-6, 14), (80, 800), (4000, 40_000), 7, varied=True)


def harsh_condition(rng: np.random.Generator) -> Condition:
    """A small loudspeaker, often drowned, in a busy public place."""
    kinds = _drawn(_BUSY_KINDS, 1, rng) + _drawn(_KINDS, int(rng.integers(2)), rng)
    return Condition(kinds, (-16, 10), True, (-6, 14), (120, 1500), (4000, 40_000), 7, varied=True)


def _drawn(
    shares: dict[NoiseKind, float], count: int, rng: np.random.Generator
) -> tuple[NoiseKind, ...]:
    kinds = list(shares)
    return tuple(kinds[index] for index in rng.choice(len(kinds), count, p=list(shares.values())))


def record(music: Array, condition: Condition, sounds: Sounds, rng: np.random.Generator) -> Mixture:
    varied, length = condition.varied, _LEAD_IN + len(music)
    layers = (
        normalised(_noise(kind, length, varied, sounds, rng), index * rng.uniform(-15, 0))
        for index, kind in zip((0, 1, 1), condition.noises, strict=False)
    )
    other = np.sum(list(layers), axis=0)
    if condition.room:
        music, other = _across_the_room(music, other, condition, sounds, rng)
    music, other = normalised(music), normalised(other[_LEAD_IN:], -rng.uniform(*condition.snr_db))
    if varied and rng.random() < 0.15:
        other *= _coming_and_going(len(other), rng)
    signal = music + other
    if varied and condition.room:
        for process, chance in _RECORDERS_PROCESSING:
            if rng.random() < chance:
                signal = process(signal, rng)
    return Mixture(normalised(signal, rng.uniform(-45, -20)), music, other)


def _across_the_room(
    music: Array, other: Array, condition: Condition, sounds: Sounds, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Each through its own response of a room and one microphone; the music from a loudspeaker."""
    varied = condition.varied
    low, high = (log_uniform(*hz, rng) for hz in (condition.low_cut_hz, condition.high_cut_hz))
    unevenness = condition.ripple_db * rng.uniform(0.1, 1)
    microphone = acoustics.band_pass(log_uniform(20, np.clip(low / 1.5, 21, 250), rng), high, rng)
    microphone *= acoustics.ripple(unevenness / 2, rng)
    if varied and rng.random() < 0.25:
        microphone *= acoustics.treble_shelf(rng)
    loudspeaker = acoustics.band_pass(low, 20_000, rng) * acoustics.ripple(unevenness, rng)
    # Recorded noises bring a room of their own, so in training they often get little more.
    responses = [
        acoustics.room_response(sounds.rooms, rng.uniform(*decibels), rng, varied=varied)
        for decibels in (condition.reverb_db, (-20, 10) if varied else condition.reverb_db)
    ]
    if varied and rng.random() < 0.15:
        music = acoustics.overdriven(music, rng)
    colour = np.ones_like(microphone)
    if varied:
        colour = acoustics.ripple(rng.uniform(0, 5), rng) * acoustics.tilt(1.5, rng)
        loudspeaker *= acoustics.tilt(unevenness / 3, rng)
    music = acoustics.convolved(music, responses[0], loudspeaker * microphone)
    other = acoustics.convolved(other, responses[1], colour * microphone)
    if varied:  # Or noises that were recorded without treble would leave it to the music.
        hiss = rng.standard_normal(len(other), np.float32)
        other = normalised(other) + normalised(hiss, rng.uniform(-50, -18))
    return music, other


def _noise(
    kind: NoiseKind, length: int, varied: bool, sounds: Sounds, rng: np.random.Generator
) -> Array:
    if not varied or kind == "machine":
        return noise(kind, length, sounds, rng)
    widest = 1.25 if kind in ("talk", "babble", "throng", "venue") else 1.5
    speed = log_uniform(1 / widest, widest, rng)
    size, stretched = (fft.next_fast_len(int(n), real=True) for n in (length * speed, length))
    signal = resampled(noise(kind, size, sounds, rng), stretched)[:length]
    if kind != "talk" and rng.random() < _MOTTLED_SHARE:
        signal = venues.mottled(signal, rng)
    return signal * drift(length, rng.uniform(0, 0.4), rng.uniform(0.2, 2), rng)


def _coming_and_going(length: int, rng: np.random.Generator) -> Array:
    """A gain that steps between 1 and a low level at one or two moments."""
    steps = np.zeros(length, np.int8)
    steps[rng.integers(min(SAMPLE_RATE, length - 1), length, rng.integers(1, 3))] = 1
    loud = (steps.cumsum(dtype=np.int8) + rng.integers(2)) % 2
    return np.array([log_uniform(0.01, 0.3, rng), 1], np.float32)[loud]
