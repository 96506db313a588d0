"""What the network reads: mel and pitch spectrograms, with the volume taken out."""

from functools import cache

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE, TICK
from livemer.features.descriptor import FLOOR, TINY, triangles

MEL_FRAME = (1024, 441)
PITCH_FRAME = (8192, TICK)
"""Size and hop in samples. Descriptors use the same, so the spectra are computed once."""

MEL_BANDS = 64
MEL_ROWS = TICK // MEL_FRAME[1] + 1
OCTAVES, BINS_PER_SEMITONE = 6, 3
PITCH_BINS = OCTAVES * 12 * BINS_PER_SEMITONE

_LOWEST_PITCH_HZ = 440 / 2 ** (33 / 12)  # C2.
_AVERAGED_TICKS = 20
_NEIGHBOURS = 7
_LOWEST = -10.6  # 46 dB under a band's mean.


class MelSpectrogram:
    """A tick is its five frames over each band's recent mean, then that mean over all bands'.

    The first rows keep little of a loudspeaker's colour, and the last holds it.
    """

    def __init__(self) -> None:
        self._earlier = np.zeros((_AVERAGED_TICKS - 1, MEL_BANDS), np.float32)

    def push(self, power: Array) -> Array:
        """(frames, bins) of whole ticks to logarithms, (ticks, MEL_BANDS, MEL_ROWS)."""
        frames = (power[:, : len(_mel_bank())] @ _mel_bank()).reshape(-1, MEL_ROWS - 1, MEL_BANDS)
        ticks = np.concatenate([self._earlier, frames.sum(axis=1)])
        self._earlier = ticks[len(frames) :]
        recent = moving_mean(len(frames), _AVERAGED_TICKS, _AVERAGED_TICKS) @ ticks / (MEL_ROWS - 1)
        level = recent.sum(axis=1, keepdims=True) / MEL_BANDS + TINY
        rows = np.concatenate([frames, recent[:, None]], axis=1)
        rows = np.log(rows / level[:, None] + FLOOR / 2)
        rows[:, :-1] -= rows[:, -1:]
        return np.maximum(rows, _LOWEST).mT


def pitch_spectrogram(power: Array) -> Array:
    """(ticks, bins) to (ticks, PITCH_BINS): the logarithm of each pitch over its neighbours."""
    starts, widths = _pitch_bands()
    bands = np.add.reduceat(power[:, : starts[-1] + 1], starts, axis=1)[:, :-1] / widths
    level = bands.sum(axis=1, keepdims=True) / PITCH_BINS + TINY
    magnitude = np.sqrt(bands / level + FLOOR / 4)
    return np.log(magnitude / (magnitude @ _neighbourhood()))


def silent_tick() -> tuple[Array, Array]:
    """Both spectrograms of a tick in a long silence."""
    mel = MelSpectrogram().push(np.zeros((MEL_ROWS - 1, MEL_FRAME[0]), np.float32))
    return mel, np.zeros((1, PITCH_BINS), np.float32)


@cache
def moving_mean(count: int, span: int, longest: int) -> Array:
    """Takes `longest - 1` earlier rows and `count` new ones to each new one's mean over `span`."""
    lag = np.arange(count)[:, None] - np.arange(1 - longest, count)
    return (((lag >= 0) & (lag < span)) / span).astype(np.float32)


@cache
def _mel_bank() -> Array:
    hertz = np.fft.rfftfreq(MEL_FRAME[0], 1 / SAMPLE_RATE)
    corners = np.geomspace(700 + 30, 700 + 8000, MEL_BANDS + 2) - 700
    return triangles(hertz[hertz < 8000], corners)


@cache
def _pitch_bands() -> tuple[Array, Array]:
    """Each band's first bin and number of bins. The middle band of a semitone is in tune."""
    edges = _LOWEST_PITCH_HZ * 2 ** ((np.arange(PITCH_BINS + 1) - 1.5) * OCTAVES / PITCH_BINS)
    starts = np.ceil(edges * PITCH_FRAME[0] / SAMPLE_RATE).astype(np.intp)
    return starts, np.maximum(np.diff(starts), 1).astype(np.float32)


@cache
def _neighbourhood() -> Array:
    near = np.abs(np.arange(PITCH_BINS) - np.arange(PITCH_BINS)[:, None]) <= _NEIGHBOURS
    return (near / near.sum(axis=0)).astype(np.float32)
