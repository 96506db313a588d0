"""From a model's inputs to one axis's value, its uncertainty and its rank."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.model.posterior import Posterior


class Conditions(NamedTuple):
    """How well each of n inputs was heard."""

    seconds: Array
    degradation: Array
    """From 0 for clean sound to 1 for any that came through a room."""
    clarity: Array


@dataclass(frozen=True)
class VarianceModel:
    """The variance of the error, fitted to music that the GP had not seen."""

    GP_TERM: ClassVar[int] = 1
    NOISE_TERMS: ClassVar[slice] = slice(3, None)
    term_weights: Array
    """None is negative, so each term can only widen an interval."""
    input_weights: Array
    """On the logarithm: listeners agree less on some music than on other."""

    @staticmethod
    def terms(gp_variance: Array, conditions: Conditions) -> Array:
        """(n, 5): a constant, and how unfamiliar, short, degraded and buried the music is."""
        seconds, degradation, clarity = conditions
        short, buried = 1 / np.maximum(seconds, 1), np.square(1 - clarity)
        return np.array([np.ones(len(seconds)), gp_variance, short, degradation, buried]).T

    def std(self, terms: Array, inputs: Array) -> Array:
        disagreement = np.exp(np.tanh(inputs @ self.input_weights))
        return np.sqrt(terms @ self.term_weights * disagreement)


@dataclass(frozen=True)
class Head:
    """One axis, for seconds or for whole songs."""

    gp: Posterior
    variance: VarianceModel
    quantiles: Array
    """Evenly spaced, over the training music: of ListNet's scores, or of the seconds' values."""

    def predict(self, inputs: Array, conditions: Conditions) -> tuple[Array, Array]:
        """The (n,) value and its standard deviation."""
        mean, gp_variance = self.gp.predict(inputs)
        return mean, self.variance.std(VarianceModel.terms(gp_variance, conditions), inputs)

    def rank(self, scores: Array) -> Array:
        return np.interp(scores, self.quantiles, self._shares)

    @cached_property
    def _shares(self) -> Array:
        return np.linspace(0, 1, len(self.quantiles))
