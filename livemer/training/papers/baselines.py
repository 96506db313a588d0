"""The methods that the papers measure themselves against. Inputs are standardised."""

import warnings

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVR, LinearSVR

from livemer.arrays import Array


def fit_svr(inputs: Array, targets: Array, *, kernel: str, cost: float = 1.0) -> SVR | LinearSVR:
    """Support vector regression, "linear" or "rbf", with LIBSVM's defaults; `cost` is its C."""
    if kernel == "rbf":
        return SVR(C=cost, gamma="auto", epsilon=0.1).fit(inputs, targets)
    with warnings.catch_warnings():
        # Only a C far too high fails to converge, and a search then passes it over.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return LinearSVR(C=cost, epsilon=0.1, dual=True, random_state=0).fit(inputs, targets)


def fit_ranksvm(inputs: Array, targets: Array) -> Array:
    """Weights of a linear RankSVM, with the squared hinge loss on every pair that is not tied.

    C is SVMlight's default: one over the mean squared length of an example, here a pair.
    """
    inputs = inputs.astype(float)
    higher, lower = np.nonzero(targets[:, None] > targets)
    cost = 1 / (2 * inputs.var(axis=0).sum() or 1)

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        # Pairs are formed of scores, since every pair of vectors would not fit in memory.
        scores = inputs @ weights
        shortfall = np.maximum(1 - scores[higher] + scores[lower], 0)
        pull = np.bincount(lower, shortfall, len(inputs))
        pull -= np.bincount(higher, shortfall, len(inputs))
        loss = weights @ weights / 2 + cost * shortfall @ shortfall
        return float(loss), weights + 2 * cost * pull @ inputs

    start = np.zeros(inputs.shape[1])
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-5).x
