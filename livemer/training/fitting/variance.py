"""Fitting the size of the error to residuals on held-out artists."""

import numpy as np
from scipy.optimize import minimize

from livemer.arrays import Array
from livemer.model.head import VarianceModel

_PENALTY = 400.0  # On the input weights, against the likelihood of one residual a clip.
# For each of `VarianceModel.terms`, in mean squared errors. Unfamiliar sound, a stream's first
# seconds, a room and noise always widen an interval, even if the training data had none of them.
_LEAST_SHARES = (0.02, 0.3, 0.4, 0.1, 1.0)
_SLOPE_UNIT = 1 / 30  # Brings the input weights to the size of the shares, for the optimiser.
_Z90 = 1.6449


def fit_variance(
    residuals: Array,
    terms: Array,
    inputs: Array,
    weights: Array,
    optimism: float,
    prior_variance: float,
) -> VarianceModel:
    """By weighted likelihood, then scaled so that the 90% interval holds 90% of the residuals.

    `optimism` is how many times larger the variance is on music that nothing was fitted to.
    `prior_variance`, that of the ratings, is the least for music that cannot be heard at all.
    """
    squares, count = residuals**2, terms.shape[1]
    units = np.full(count, np.average(squares, weights=weights) + 1e-6)
    units[VarianceModel.GP_TERM] /= terms[:, VarianceModel.GP_TERM].mean()
    scaled = terms * units

    def loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        shares, slopes = parameters[:count], parameters[count:] * _SLOPE_UNIT
        base, log_factor = scaled @ shares, np.tanh(inputs @ slopes.astype(np.float32))
        ratio = squares / (base * np.exp(log_factor))
        loss = weights @ (np.log(base) + log_factor + ratio) + _PENALTY * slopes @ slopes
        pull = weights * (1 - ratio)
        on_slopes = (pull * (1 - log_factor**2)).astype(np.float32) @ inputs + 2 * _PENALTY * slopes
        return loss, np.concatenate([pull / base @ scaled, on_slopes * _SLOPE_UNIT])

    start = np.concatenate([np.maximum(_LEAST_SHARES, 0.5), np.zeros(inputs.shape[1])])
    bounds = [(least, None) for least in _LEAST_SHARES] + [(None, None)] * inputs.shape[1]
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"maxiter": 40}).x
    fitted = VarianceModel(best[:count] * units, (best[count:] * _SLOPE_UNIT).astype(np.float32))
    sizes = np.abs(residuals) / fitted.std(terms, inputs)
    stretch = np.quantile(sizes, 0.9, weights=weights, method="inverted_cdf") / _Z90
    term_weights = fitted.term_weights * max(stretch, 0.1) ** 2 * optimism
    unheard = np.average(terms, axis=0, weights=weights)
    unheard[VarianceModel.NOISE_TERMS] = 1
    term_weights[-1] += max(prior_variance - unheard @ term_weights, 0)
    return VarianceModel(term_weights, fitted.input_weights)
