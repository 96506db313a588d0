"""The one kind of layer that livemer's networks are made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livemer.arrays import Array


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Array
    """(inputs, outputs). It may be stored in half precision."""
    bias: Array

    def __call__(self, rows: Array) -> Array:
        outputs = rows @ self._single
        outputs += self.bias
        return outputs

    def relu(self, rows: Array) -> Array:
        outputs = self(rows)
        return np.maximum(outputs, 0, out=outputs)

    @cached_property
    def _single(self) -> Array:
        return self.weights.astype(np.float32, copy=False)


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
