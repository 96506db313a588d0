"""Judging each window: is there music, and how well can it be heard?"""

import math
from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.features.layer import Linear
from livemer.features.scaler import Scaler


@dataclass(frozen=True)
class Detector:
    """A perceptron on some parts of a window. A learned front end leaves it nothing to do."""

    parts: tuple[str, ...]
    scaler: Scaler
    layers: tuple[Linear, ...]
    least_clarity: float

    def __call__(self, rows: Array) -> tuple[Array, Array]:
        """From (n, width of `parts`): the log odds of music, and the clarity, each (n,)."""
        rows = self.scaler(rows)
        for layer in self.layers[:-1]:
            rows = layer.relu(rows)
        log_odds, clarity = self.layers[-1](rows).T
        return log_odds, np.minimum(np.maximum(clarity, self.least_clarity), 1)

    def audibility(self, log_odds: float, clarity: float) -> float:
        """The clarity, but no more than the chance that there is music at all.

        The gate stays open for a second that a dropout cuts short, which must not then count.
        """
        return min(clarity, max(0.5 + 0.5 * math.tanh(log_odds / 2), self.least_clarity))
