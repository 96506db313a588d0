"""A Gaussian process on how ratings differ from a model's values.

Its kernel has a part for the offset, for the scale, for the other axis, for ListNet's score, and
for the inputs, each as relevant as the model found it. How far the ratings depart from the model,
and how noisy they are, is averaged over a grid by marginal likelihood. So a few ratings move only
scale and offset.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.model import Model
from livemer.model.personal import Personal
from livemer.model.posterior import Posterior

# Prior standard deviations. Many listeners tie valence to arousal, and few do the reverse.
_VALUE_PRIORS = np.array([[0.5, 0.05], [0.25, 0.5]])
_OFFSET_PRIOR, _SCORE_PRIOR = 0.5, 0.06
_DEPARTURES = np.array([0.0, 0.04, 0.07, 0.11, 0.16, 0.24, 0.36])
_NOISES = np.geomspace(0.04, 0.6, 10)
_SHARED_NOISE = 0.5  # Of its variance, between the stretches of one clip.


@dataclass(frozen=True)
class Rated:
    """A row for each clip, or for each stretch of a clip that has only timed ratings."""

    clip: Array
    inputs: Array
    values: Array
    stds: Array
    ratings: Array

    def __getitem__(self, rows: Array) -> Rated:
        return Rated(*(column[rows] for column in vars(self).values()))


def fit_correction(model: Model, rated: Rated) -> Personal:
    weights, offset = np.zeros((rated.inputs.shape[1] + len(AXES), len(AXES))), np.zeros(len(AXES))
    for axis, (head, ranker) in enumerate(zip(model.song_heads, model.rankers.T, strict=True)):
        unit_ranker = ranker / ((head.gp.inducing @ ranker).std() + 1e-9)
        scores = rated.inputs @ unit_ranker
        *weights[:, axis], of_score, offset[axis] = _posterior_mean(rated, scores, axis, head.gp)
        weights[: -len(AXES), axis] += of_score * unit_ranker
    return Personal(weights[: -len(AXES)], weights[-len(AXES) :], offset)


def _posterior_mean(rated: Rated, scores: Array, axis: int, gp: Posterior) -> Array:
    """The weights of the inputs, of both values, of the scores and of a constant."""
    features = np.column_stack([rated.inputs, rated.values, scores, np.ones(len(scores))])
    centre = np.append(features[:, :-1].mean(axis=0), 0)
    features -= centre
    same_clip = _SHARED_NOISE * (rated.clip[:, None] == rated.clip)
    noise_shape = same_clip + (1 - _SHARED_NOISE) * np.eye(len(features))
    whitener = np.linalg.inv(np.linalg.cholesky(noise_shape))
    x, y = whitener @ features, whitener @ (rated.ratings - rated.values)[:, axis]
    plain = [*_VALUE_PRIORS[axis], _SCORE_PRIOR, _OFFSET_PRIOR]
    fits, evidence = [], []
    for relevance, departure in product(_relevances(gp), _DEPARTURES):
        prior = np.append(departure * relevance, plain)
        left, sizes, right = np.linalg.svd(x * prior, full_matrices=False)
        along = left.T @ y
        for noise in _NOISES**2:
            fits.append(prior * (along * sizes / (sizes**2 + noise) @ right))
            misfit = (along**2 / (sizes**2 + noise)).sum() + (y @ y - along @ along) / noise
            volume = np.log(sizes**2 + noise).sum() + (len(y) - len(sizes)) * np.log(noise)
            evidence.append(-(misfit + volume) / 2)
    weights = np.average(fits, axis=0, weights=np.exp(np.array(evidence) - max(evidence)))
    weights[-1] -= weights @ centre
    return weights


def _relevances(gp: Posterior) -> Array:
    """(2, K), rows of length 1: each input's weight in the model's kernel, to the first order.

    In the second row every family counts alike, since other listeners may heed other families.
    """
    squares = np.zeros((2, len(gp.relevance)))
    for term in gp.terms:
        own = gp.relevance[term.start : term.stop] ** 2
        slope = term.variance * sum(factor.length**-2 for factor in term.factors)
        squares[:, term.start : term.stop] += slope * own, own / own.sum()
    return np.sqrt(squares / squares.sum(axis=1, keepdims=True))
