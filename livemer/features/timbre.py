"""The colour of the sound: the spectrum's envelope, its fine structure, and how both move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livemer.arrays import Array
from livemer.features.descriptor import (
    FLOOR,
    Descriptor,
    cosine_basis,
    mean_and_std,
    relative,
    time_mean,
)

_EDGES = (40, 200, 400, 800, 1600, 3200, 5600, 8000, 10_400)
_MEL_BANDS = 40
_COEFFICIENTS = 16
_EXTREMES = [5, -6]  # Of a window's frames in order: about the lowest and highest tenth.


@dataclass(frozen=True)
class Timbre(Descriptor):
    name = "timbre"
    stride = 5
    size: int = 1024
    hop: int = 441
    span: int = 50

    @cached_property
    def _used(self) -> slice:
        return slice(*np.searchsorted(self.frequencies, [_EDGES[0], _EDGES[-1]]))

    @cached_property
    def _bands(self) -> Array:
        bank = self.band_bank(_EDGES)[self._used]
        return bank / bank.sum(axis=0)

    @cached_property
    def _mels(self) -> Array:
        return self.mel_bank(_MEL_BANDS, _EDGES[0], _EDGES[-1])[self._used]

    @cached_property
    def _octave_powers(self) -> Array:
        octaves = np.log2(self.frequencies[self._used] / 1000)
        return octaves[:, None] ** np.arange(4, dtype=np.float32)

    def describe_frames(self, frames: Array) -> Array:
        return frames[:, self._used]

    def describe_windows(self, rows: Array) -> dict[str, Array]:
        power = relative(rows)
        power += FLOOR
        magnitude, band_power = np.sqrt(power), power @ self._bands
        log_band = np.log(band_power)

        mfcc = np.log(power @ self._mels) @ cosine_basis(_MEL_BANDS, _COEFFICIENTS + 1)[:, 1:]
        envelope, variation = mean_and_std(np.concatenate([mfcc, self._moments(magnitude)], axis=2))
        flatness = np.log(power) @ self._bands - log_band
        crest = np.log(np.square(power) @ self._bands) - 2 * log_band

        def change(lag: int) -> Array:
            overlap = (magnitude[:, lag:] * magnitude[:, :-lag]) @ self._bands
            return np.log(1.01 - overlap / np.sqrt(band_power[:, lag:] * band_power[:, :-lag]))

        held = np.square(time_mean(magnitude)) @ self._bands / time_mean(band_power)
        return {
            "envelope": envelope,
            "variation": np.log(variation + 0.1),
            "bands": np.log(time_mean(magnitude @ self._bands)),
            "extremes": np.sort(log_band, axis=1)[:, _EXTREMES].reshape(len(rows), -1),
            "flatness": np.concatenate([*mean_and_std(flatness), time_mean(crest)], axis=1),
            "flux": np.concatenate(mean_and_std(change(2)), axis=1),
            "drift": np.concatenate([time_mean(change(8)), np.log(1.01 - held)], axis=1),
        }

    def _moments(self, magnitude: Array) -> Array:
        """Centroid, spread and skew, in quarter octaves, which vary about as much as the MFCC."""
        sums = magnitude @ self._octave_powers
        centre, second, third = (sums[..., k : k + 1] / sums[..., :1] for k in (1, 2, 3))
        variance = np.maximum(second - centre * centre, 1e-3)
        spread = np.sqrt(variance)
        skew = (third - centre * (3 * variance + centre * centre)) / (variance * spread)
        return 4 * np.concatenate([centre, spread, skew], axis=2)
