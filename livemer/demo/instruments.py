"""Synthesised instruments. A pitch is a MIDI number; a note is mono, at about unit loudness."""

from functools import cache

import numpy as np

from livemer.arrays import Array

SAMPLE_RATE = 32_000
_TABLE = 2048


def _clock(seconds: float) -> Array:
    return np.arange(round(seconds * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE


def _hertz(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def _shaped(sound: Array, attack: float, release: float) -> Array:
    time = _clock(len(sound) / SAMPLE_RATE)
    return sound * np.minimum(1, time / attack) * np.minimum(1, time[::-1] / release)


def _band(sound: Array, low: float, high: float) -> Array:
    size = 1 << len(sound).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE) + 1
    gain = 1 / np.sqrt((1 + (low / hertz) ** 4) * (1 + (hertz / high) ** 6))
    return np.fft.irfft(np.fft.rfft(sound, size) * gain)[: len(sound)].astype(np.float32)


def _noise(seconds: float, low: float, high: float) -> Array:
    white = np.random.default_rng(round(low + high)).standard_normal(len(_clock(seconds)))
    coloured = _band(white, low, high)
    return coloured / coloured.std()


def _struck(pitch: float, seconds: float, ring: float, point: float, stiffness: float) -> Array:
    """A string hit `point` of the way along. Its high partials run sharp and die first."""
    time, hertz = _clock(seconds), _hertz(pitch)
    sound = np.zeros_like(time)
    for partial in range(1, min(18, int(9000 / hertz))):
        decay = (1 + 0.35 * partial) * (hertz / 260) ** 0.5 / ring
        part = time[: int(7 / decay * SAMPLE_RATE)]
        turns = 2 * np.pi * hertz * partial * (1 + stiffness * partial**2) ** 0.5
        strings = np.sin(float(turns) * part) + 0.6 * np.sin(float(turns * 1.0012) * part + partial)
        level = float(np.sin(np.pi * partial * point) / partial**1.3)
        sound[: len(part)] += level * strings * np.exp(-decay * part)
    return sound


def _bowed(pitch: float, seconds: float, bright: float, players: int, vibrato: float) -> Array:
    """Players of a sawtooth that is dull above `bright` Hz, none quite in tune with the next."""
    time, hertz = _clock(seconds), _hertz(pitch)
    partials = np.arange(1, min(_TABLE // 2, int(12_000 / hertz)))
    spectrum = np.append(0, 1j / partials / (1 + (partials * hertz / bright) ** 2))
    table = (np.fft.irfft(spectrum, _TABLE) * _TABLE / 2).astype(np.float32)
    random, sound = np.random.default_rng(round(pitch)), np.zeros_like(time)
    for player in range(players):
        tuning = 1 + 0.003 * (player - (players - 1) / 2)
        wobble = np.sin(random.uniform(30, 37) * time + player) * np.minimum(1, 2 * time)
        cycles = hertz * (tuning * time.astype(float) + vibrato / 33 * wobble) + random.random()
        sound += table[(cycles * _TABLE).astype(np.int64) % _TABLE]
    return sound / players**0.5


def piano(pitch: float, seconds: float) -> Array:
    sound = _struck(pitch, seconds + 0.3, ring=1.6, point=0.13, stiffness=3e-4)
    hammer = _noise(0.05, 100, 1500) * np.exp(-90 * _clock(0.05))
    sound[: len(hammer)] += 0.04 * hammer
    return _shaped(1.5 * sound, 0.003, 0.3)


def guitar(pitch: float, seconds: float) -> Array:
    sound = _struck(pitch, seconds + 0.08, ring=0.9, point=0.07, stiffness=4e-5)
    return _shaped(2 * sound, 0.002, 0.06)


def bass(pitch: float, seconds: float) -> Array:
    sound = _struck(pitch, seconds + 0.03, ring=0.6, point=0.22, stiffness=5e-5)
    return _shaped(np.tanh(1.4 * sound), 0.005, 0.04)


def strings(pitch: float, seconds: float) -> Array:
    return _shaped(_bowed(pitch, seconds + 0.6, 1300, players=3, vibrato=0.004), 0.5, 0.7)


def cello(pitch: float, seconds: float) -> Array:
    return _shaped(_bowed(pitch, seconds + 0.2, 1500, players=1, vibrato=0.007), 0.2, 0.3)


def brass(pitch: float, seconds: float) -> Array:
    return _shaped(_bowed(pitch, seconds + 0.04, 3500, players=2, vibrato=0.003), 0.02, 0.07)


def overdrive(pitch: float, seconds: float) -> Array:
    """A power chord through a distorting amplifier."""
    chord = sum(_bowed(pitch + step, seconds + 0.03, 2500, 2, 0.001) for step in (0, 7, 12))
    hiss = 0.12 * _noise(seconds + 0.03, 800, 6000)
    return _shaped(_band(np.tanh(9 * chord) + hiss, 90, 4800), 0.004, 0.03)


def kick(_pitch: float, _seconds: float) -> Array:
    time = _clock(0.3)
    body = np.sin(2 * np.pi * (52 * time + 2.6 * (1 - np.exp(-38 * time)))) * np.exp(-13 * time)
    return 1.4 * body + 0.2 * _noise(0.3, 1200, 5000) * np.exp(-170 * time)


def snare(_pitch: float, _seconds: float) -> Array:
    time = _clock(0.3)
    skin = (np.sin(2 * np.pi * 188 * time) + 0.5 * np.sin(2 * np.pi * 331 * time)) * 0.7
    return skin * np.exp(-28 * time) + 0.55 * _noise(0.3, 700, 8000) * np.exp(-19 * time)


def cymbal(_pitch: float, seconds: float) -> Array:
    """A hi-hat when short, a crash when long."""
    time = _clock(seconds + 0.05)
    low = 6500 if seconds < 0.4 else 3200
    return 0.5 * _noise(seconds + 0.05, low, 13_000) * np.exp(-5 * time / time[-1])


@cache
def hall() -> Array:
    """The reverberation that the left and the right ear get, of unit energy."""
    time = _clock(1.8)
    ears = np.array([_noise(1.8, 150, top) for top in (4000, 4100)])
    ears *= np.exp(-3.6 * time) * (time > 0.02)
    return ears / np.linalg.norm(ears, axis=1, keepdims=True)
