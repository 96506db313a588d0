"""One listener's correction to a model's estimates."""

from dataclasses import dataclass, field

import numpy as np

from livemer.arrays import Array


@dataclass(frozen=True)
class Personal:
    """A linear correction, so that a song's value stays near the mean of its trace."""

    input_weights: Array
    """(K, 2): how much each standardised input moves each axis."""
    value_weights: Array
    """(2, 2): how much the model's own arousal and valence move each axis."""
    offset: Array
    """(2,)"""
    std_scale: Array = field(default_factory=lambda: np.ones(2))
    """(2,): multiplies each standard deviation."""

    def shift(self, inputs: Array, values: Array) -> Array:
        return inputs @ self.input_weights + values @ self.value_weights + self.offset

    def adjust(self, inputs: Array, values: Array) -> Array:
        """The listener's (n, 2) arousal and valence, given (n, K) inputs and the model's values."""
        return np.clip(values + self.shift(inputs, values), -1.0, 1.0)
