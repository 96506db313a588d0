"""Judging each window: is there music, and how well can it be heard?"""

from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.features.layer import Linear, sigmoid
from livemer.features.scaler import Scaler


@dataclass(frozen=True)
class Detector:
    """A perceptron on some parts of a window. A learned front end leaves it nothing to do."""

    parts: tuple[str, ...]
    scaler: Scaler
    layers: tuple[Linear, ...]
    least_clarity: float

    def __call__(self, rows: Array) -> Array:
        """From (n, width of `parts`) to (n, 3): the log odds of music, clarity and audibility.

        Audibility is the clarity, but no more than the chance that there is music at all. The gate
        stays open for a second that a dropout cuts short, which must not then count.
        """
        rows = self.scaler(rows)
        for layer in self.layers[:-1]:
            rows = layer.relu(rows)
        judged = self.layers[-1](rows)[:, [0, 1, 1]]
        judged[:, 2] = np.minimum(judged[:, 1], sigmoid(judged[:, 0]))
        judged[:, 1:] = np.minimum(np.maximum(judged[:, 1:], self.least_clarity), 1)
        return judged
