"""Measures of accuracy. Each takes (reference, estimate), and gives NaN where it is undefined.

SciPy is imported where it is used, since `livemer adapt` runs without it.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from livemer.arrays import Array
from livemer.ordering import rank_fractions

Metric = Callable[[Array, Array], float]


def each_axis(metric: Metric, reference: Array, estimate: Array) -> list[float]:
    return list(map(metric, reference.T, estimate.T, strict=True))


def _mean(values: Array) -> float:
    return float(np.mean(values)) if len(values) else math.nan


def _varies(values: Array) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 0)


def mse(reference: Array, estimate: Array) -> float:
    return _mean((reference - estimate) ** 2)


def rmse(reference: Array, estimate: Array) -> float:
    return math.sqrt(mse(reference, estimate))


def mae(reference: Array, estimate: Array) -> float:
    return _mean(np.abs(reference - estimate))


def r2(reference: Array, estimate: Array) -> float:
    if not _varies(reference):
        return math.nan
    return 1 - mse(reference, estimate) / float(np.var(reference))


def _covariance(reference: Array, estimate: Array) -> float:
    return _mean((reference - _mean(reference)) * (estimate - _mean(estimate)))


def pearson(reference: Array, estimate: Array) -> float:
    if not (_varies(reference) and _varies(estimate)):
        return math.nan
    return _covariance(reference, estimate) / float(np.std(reference) * np.std(estimate))


def detrended_pearson(reference: Array, estimate: Array) -> float:
    """Of two series, each less its straight line. Listeners' sliders drift whatever the music."""
    if len(reference) < 4:
        return math.nan
    from scipy.signal import detrend

    return pearson(*(detrend(series).round(9) for series in (reference, estimate)))


def ccc(reference: Array, estimate: Array) -> float:
    """Lin's concordance: correlation, less any difference in mean or variance."""
    covariance = _covariance(reference, estimate)
    total = mse(reference, estimate) + 2 * covariance
    return 2 * covariance / total if total > 0 else math.nan


def kendall_tau(reference: Array, estimate: Array) -> float:
    """scipy's tau-b, in which tied pairs pull towards zero."""
    if not (_varies(reference) and _varies(estimate)):
        return math.nan
    from scipy.stats import kendalltau

    return float(kendalltau(reference, estimate).statistic)


def _untied_pairs(values: Array) -> float:
    sizes = np.unique(values, axis=0, return_counts=True)[1].astype(float)
    return (len(values) ** 2 - float(sizes @ sizes)) / 2


def tau_without_ties(reference: Array, estimate: Array) -> float:
    """Yang and Chen's (C - D) / (C + D), over the pairs that neither side ties."""
    if math.isnan(tau_b := kendall_tau(reference, estimate)):
        return math.nan
    in_reference, in_estimate = _untied_pairs(reference), _untied_pairs(estimate)
    in_either = _untied_pairs(np.column_stack([reference, estimate]))
    return tau_b * math.sqrt(in_reference * in_estimate) / (in_reference + in_estimate - in_either)


def coverage(reference: Array, estimate: Array, std: Array, *, level: float) -> float:
    """The share of `reference` inside the central normal intervals of probability `level`."""
    return _mean(np.abs(reference - estimate) <= NormalDist().inv_cdf((1 + level) / 2) * std)


def auc(reference: Array, estimate: Array) -> float:
    """The chance that a clip with a positive `reference` is estimated above one without."""
    high = reference > 0
    if high.all() or not high.any():
        return math.nan
    ranks = rank_fractions(estimate) * len(estimate) + 0.5
    return float((ranks[high].mean() - (high.sum() + 1) / 2) / (~high).sum())


def sign_accuracy(reference: Array, estimate: Array) -> float:
    """The share on the right side of zero; for (n, 2) arrays, in the right quadrant."""
    right = (reference > 0) == (estimate > 0)
    return _mean(right.all(axis=1) if right.ndim > 1 else right)
