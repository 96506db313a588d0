"""How loud the sound is, and how its energy rises and falls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livemer.arrays import Array
from livemer.features.descriptor import FLOOR, TINY, Descriptor, mean_and_std, time_mean

_EDGES = (40, 150, 400, 1000, 2200, 4500, 9000)


@dataclass(frozen=True)
class Level(Descriptor):
    """The waveform's mean and peak power, and its crest.

    The two powers, in decibels re full scale, are all that a volume knob moves.
    """

    name = "level"
    spectral = False
    size: int = 441
    hop: int = 441
    span: int = 49  # The signal runs a little late: one more would reach into the last second.

    def describe_frames(self, frames: Array) -> Array:
        centred = frames - frames.mean(axis=1, keepdims=True)
        peak = np.abs(centred).max(axis=1)
        return np.column_stack([np.vecdot(centred, centred) / self.size, peak * peak])

    def describe_windows(self, rows: Array) -> dict[str, Array]:
        mean, highest = time_mean(rows) + TINY, rows[..., 1:].max(axis=1) + TINY
        power, usual_peak = mean[:, :1], mean[:, 1:]
        floored = np.log(rows + 1e-3 * power[:, None])
        within_frames = time_mean(floored[..., 1:] - floored[..., :1])
        crest = [np.log(highest / power), np.log(usual_peak / power), within_frames]
        return {
            "mean_db": 10 * np.log10(power),
            "peak_db": 10 * np.log10(highest),
            "crest": np.concatenate(crest, axis=1),
        }


@dataclass(frozen=True)
class Dynamics(Descriptor):
    name = "dynamics"
    stride = 5
    size: int = 1024
    hop: int = 441
    span: int = 51

    @cached_property
    def _bank(self) -> Array:
        """The bands, then all of them but the bass, which a loudspeaker may lack."""
        bands = self.band_bank(_EDGES)
        return np.hstack([bands, bands[:, 1:].sum(axis=1, keepdims=True)])

    def describe_frames(self, frames: Array) -> Array:
        return frames @ self._bank

    def describe_windows(self, rows: Array) -> dict[str, Array]:
        energy = rows / (time_mean(rows)[:, None, -1:] + TINY) + FLOOR
        loudness = np.log(energy)
        mean, std = mean_and_std(loudness)
        standard = (loudness - mean[:, None]) / (std[:, None] + 0.1)
        peakiness = np.log(np.abs(np.log(time_mean(energy)) - mean) + 0.01)
        skew = time_mean(standard * standard * standard)

        step = loudness[:, 1:] - loudness[:, :-1]
        size = np.log(time_mean(np.abs(step)) + 0.02)
        rise, fall = (np.log(time_mean(np.maximum(x, 0) ** 2) + 1e-3) / 2 for x in (step, -step))
        return {
            "range": np.concatenate([np.log(std + 0.05), peakiness, skew], axis=1),
            "steps": np.concatenate([size, rise - size, rise - fall], axis=1),
        }
