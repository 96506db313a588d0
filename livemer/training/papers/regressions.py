"""Cross-validating Markov et al.'s regressions, one axis and one fold a job."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from livemer.arrays import Array
from livemer.parallel import on_every_core
from livemer.training.evaluation.metrics import Metric, each_axis
from livemer.training.fitting.gp import MAX_EXACT, fit_gp
from livemer.training.papers.baselines import fit_svr
from livemer.training.papers.inputs import ranged, standardised

Regression = Callable[[Array, Array, Array], Array]
"""From training inputs, their targets and test inputs, to estimates."""

_COSTS = np.logspace(-2, 2, 9).tolist()


@dataclass(frozen=True)
class Samples:
    inputs: Array
    targets: Array
    """(n, axes)."""
    clip: Array
    fold: Array
    """-1 in the official test set."""

    def __getitem__(self, which: Array | slice) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))


def gp(kernel: str, inducing: int = MAX_EXACT) -> Regression:
    return partial(_gp, kernel, inducing)


def _gp(kernel: str, inducing: int, train: Array, targets: Array, test: Array) -> Array:
    train, test = standardised(train, test)
    return fit_gp(train, targets, kernel, inducing=inducing).predict(test)[0]


def _svr(kernel: str, cost: float, train: Array, targets: Array, test: Array) -> Array:
    train, test = ranged(train, test)
    return fit_svr(train, targets, kernel=kernel, cost=cost).predict(test)


def cross_validated(rows: Samples, *regressions: Regression, stride: int = 1) -> Array:
    """Each row's estimate from every `stride`th row of the other folds.

    Give one regression for both axes, or one for each.
    """
    tests = [rows.fold == fold for fold in np.unique(rows.fold)]
    jobs = [(axis, test) for axis in range(rows.targets.shape[1]) for test in tests]
    calls = (
        (regressions[axis % len(regressions)], rows.inputs, rows.targets[:, axis], test, stride)
        for axis, test in jobs
    )
    estimates = np.empty(rows.targets.shape)
    for (axis, test), guesses in zip(jobs, on_every_core(_one_fold, calls), strict=True):
        estimates[test, axis] = guesses
    return estimates


def _one_fold(
    regression: Regression, inputs: Array, targets: Array, test: Array, stride: int
) -> Array:
    # A stride would meet the same second of every clip, so the rows are drawn at random.
    train = np.random.default_rng(0).permutation(np.flatnonzero(~test))[::stride]
    return regression(inputs[train], targets[train], inputs[test])


def searched_svr(rows: Samples, kernel: str, metric: Metric, search_stride: int = 1) -> Array:
    """The estimates of the C that scores best, on each axis, over every `search_stride`th row."""
    sample, tried = rows[::search_stride], [partial(_svr, kernel, cost) for cost in _COSTS]
    scores = [each_axis(metric, sample.targets, cross_validated(sample, x)) for x in tried]
    best = np.nan_to_num(scores, nan=-np.inf).argmax(axis=0)
    return cross_validated(rows, *(tried[index] for index in best))
