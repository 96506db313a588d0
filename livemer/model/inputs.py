"""From a mean observation, of a context or of a whole song, to the inputs of every head."""

from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.features.layer import Linear
from livemer.features.scaler import Scaler


@dataclass(frozen=True)
class Compensation:
    """A linear estimate of the inputs that the clean music would give.

    It sees averages, so it can undo what a room does to every second alike, which is too faint
    to be found in any one of them.
    """

    scaler: Scaler
    layer: Linear


@dataclass(frozen=True)
class Inputs:
    parts: tuple[str, ...]
    """Of an observation, family by family."""
    scaler: Scaler
    clean_clarity: float
    degraded_clarity: float
    """Between these two, sound goes from surely clean to surely in need of compensation."""
    compensation: Compensation | None

    def degradation(self, clarity: Array) -> Array:
        """From 0 to 1."""
        return np.interp(clarity, (self.degraded_clarity, self.clean_clarity), (1, 0))

    def __call__(self, means: Array, columns: Array, degradation: Array) -> Array:
        """(n, K), from whole mean observations, among which `parts` lie at `columns`."""
        inputs = self.scaler(means[:, columns])
        if self.compensation and (rows := np.flatnonzero(degradation)).size:
            clean = self.compensation.layer(self.compensation.scaler(means[rows]))
            inputs[rows] += degradation[rows, None] * (clean - inputs[rows])
        return inputs
