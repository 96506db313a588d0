"""Covariance functions: sums of products of the four kernels of Markov et al."""

import math
from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError

KINDS = ("LIN", "SE", "RQ", "MAT3")
_MAX_FACTORS = 16


def parse_kernel(expression: str) -> list[list[str]]:
    """The kinds in each product of a sum: "LIN+SE*RQ" is [["LIN"], ["SE", "RQ"]]."""
    terms = [[kind.strip() for kind in term.split("*")] for term in expression.upper().split("+")]
    kinds = [kind for term in terms for kind in term]
    if not set(kinds) <= set(KINDS) or len(kinds) > _MAX_FACTORS:
        raise LivemerError(
            f"cannot read the kernel {expression!r}: join up to {_MAX_FACTORS} of "
            f'{", ".join(KINDS)} with + and *, without brackets, as in "LIN+SE*RQ"'
        )
    return terms


@dataclass(frozen=True)
class Factor:
    kind: str
    length: float
    alpha: float = 1.0
    """RQ's shape."""

    def of(self, products: Array, distances: Array) -> Array:
        """The covariance, given dot products and squared distances."""
        if self.kind == "LIN":
            return (products + 1) / self.length**2
        if self.kind == "SE":
            return np.exp(distances * (-0.5 / self.length**2))
        if self.kind == "RQ":
            return (1 + distances / (2 * self.alpha * self.length**2)) ** -self.alpha
        scaled = np.sqrt(distances * (3 / self.length**2))
        return (1 + scaled) * np.exp(-scaled)


@dataclass(frozen=True)
class Term:
    """A product of factors on the inputs from `start` up to `stop`. A kernel is a sum of terms."""

    start: int
    stop: int
    variance: float
    factors: tuple[Factor, ...]

    def of(self, products: Array, distances: Array) -> Array:
        covariance = self.variance * self.factors[0].of(products, distances)
        for factor in self.factors[1:]:
            covariance *= factor.of(products, distances)
        return covariance

    def diagonal(self, squared_lengths: Array) -> Array | float:
        """Of each input with itself, where every kind but LIN is 1."""
        linear = (x.of(squared_lengths, np.zeros(1)) for x in self.factors if x.kind == "LIN")
        return math.prod(linear, start=self.variance)
