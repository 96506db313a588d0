"""A fitted Gaussian process, exact or sparse, evaluated in NumPy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livemer.arrays import Array
from livemer.model.kernel import Term

_BATCH = 512


@dataclass(frozen=True)
class Posterior:
    """With k the kernel between an input and the inducing points, the mean is
    `offset + k @ weights`, and the variance is the prior's less the squared length of `k @ root`.
    """

    terms: tuple[Term, ...]
    relevance: Array
    """(K,) scales each input before the kernel sees it."""
    inducing: Array
    """(M, K), before scaling. For an exact GP, the training inputs."""
    weights: Array
    packed_root: Array
    """The lower triangle of the (M, M) root, row by row."""
    offset: float

    def predict(self, inputs: Array) -> tuple[Array, Array]:
        """The (n,) mean and variance of the process, without the ratings' noise."""
        mean, variance = np.empty((2, len(inputs)))
        for start in range(0, len(inputs), _BATCH):
            rows = slice(start, start + _BATCH)
            cross, prior = self._covariances(inputs[rows])
            mean[rows] = cross @ self.weights.astype(float) + self.offset
            variance[rows] = prior - np.square(cross @ self._root).sum(axis=1)
        return mean, np.maximum(variance, 1e-9)

    def _covariances(self, inputs: Array) -> tuple[Array, Array]:
        scaled = (inputs * self.relevance).astype(np.float32)
        cross = np.zeros((len(inputs), len(self.weights)), np.float32)
        prior = np.zeros(len(inputs), np.float32)
        for term in self.terms:
            points, lengths = self._points[term.start, term.stop]
            part = scaled[:, term.start : term.stop]
            products, own = part @ points, np.vecdot(part, part)
            cross += term.of(products, np.maximum(own[:, None] + lengths - 2 * products, 0))
            prior += term.of(own, np.zeros_like(own))
        return cross, prior

    @cached_property
    def _points(self) -> dict[tuple[int, int], tuple[Array, Array]]:
        scaled = self.inducing.astype(np.float32) * self.relevance
        parts = {(t.start, t.stop): scaled[:, t.start : t.stop] for t in self.terms}
        return {span: (part.T, np.vecdot(part, part)) for span, part in parts.items()}

    @cached_property
    def _root(self) -> Array:
        lower = np.tri(len(self.weights), dtype=bool)
        root = np.zeros(lower.shape, np.float32)
        root[lower] = self.packed_root
        return root
