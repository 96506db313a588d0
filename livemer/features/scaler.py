"""Standardising columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from livemer.arrays import Array


@dataclass(frozen=True)
class Scaler:
    mean: Array
    scale: Array
    limit: float
    """Results are clipped here, so that one wild number cannot rule the rest."""

    @classmethod
    def fitted_to(cls, rows: Array) -> Self:
        mean, std = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        return cls(mean.astype(np.float32), np.where(std > 1e-6, std, 1).astype(np.float32), 4.0)

    def __call__(self, rows: Array) -> Array:
        return np.minimum(np.maximum((rows - self.mean) / self.scale, -self.limit), self.limit)
