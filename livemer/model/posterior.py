"""A fitted Gaussian process, exact or sparse, evaluated in NumPy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from livemer.arrays import Array
from livemer.model.kernel import Term

_BATCH = 512
_STRIP = 192  # Columns of the root in one product, which leaves out the zeros above them.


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
            whitened = np.hstack([cross[:, -len(strip) :] @ strip for strip in self._root_strips])
            variance[rows] = prior - np.vecdot(whitened, whitened)
        return mean, np.maximum(variance, 1e-9)

    def term_means(self, inputs: Array) -> Array:
        """(n, terms): with `offset`, they add up to the mean."""
        weights = self.weights.astype(float)
        return np.array([cross @ weights for cross, _ in self._term_covariances(inputs)]).T

    @cached_property
    def typical_term_means(self) -> Array:
        """Over a sample of the inducing points, which are training music."""
        return self.term_means(self.inducing[:: len(self.inducing) // _BATCH + 1]).mean(axis=0)

    def _covariances(self, inputs: Array) -> tuple[Array, Array | float]:
        crosses, priors = zip(*self._term_covariances(inputs), strict=True)
        return reduce(np.add, crosses), sum(priors)

    def _term_covariances(self, inputs: Array) -> Iterator[tuple[Array, Array | float]]:
        """Each term's, with the inducing points and with the inputs themselves."""
        scaled = (inputs * self.relevance).astype(np.float32)
        for term in self.terms:
            points, lengths = self._points[term.start, term.stop]
            part = scaled[:, term.start : term.stop]
            products, own = part @ points, np.vecdot(part, part)
            distances = np.maximum(own[:, None] + lengths - 2 * products, 0)
            yield term.of(products, distances), term.diagonal(own)

    @cached_property
    def _points(self) -> dict[tuple[int, int], tuple[Array, Array]]:
        scaled = self.inducing.astype(np.float32) * self.relevance
        parts = {(t.start, t.stop): scaled[:, t.start : t.stop] for t in self.terms}
        return {span: (part.T.copy(), np.vecdot(part, part)) for span, part in parts.items()}

    @cached_property
    def _root_strips(self) -> list[Array]:
        lower = np.tri(len(self.weights), dtype=bool)
        root = np.zeros(lower.shape, np.float32)
        root[lower] = self.packed_root
        return [root[i:, i : i + _STRIP].copy() for i in range(0, len(root), _STRIP)]
