"""Learning a listener's correction from pairwise choices.

A choice is a noisy comparison of two songs' corrected values, and now and then a careless one.
Nobody knows beforehand how noisy the listener is, or how unlike the model, so the correction is
averaged over a grid of both, each weighted by how well it explains the choices. Choices that agree
with the model, or that follow no pattern, then change next to nothing.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from livemer.arrays import Array
from livemer.model.personal import Personal

_MANNERS = {(1, 0.08): 1, (1, 0.16): 1, (1, 0.32): 1, (1, 1.0): 1, (-1, 0.08): 0.02}
"""Prior odds of a sign (-1 takes the axis upside down) and a noise: the difference in value at
which the listener picks the higher song 73% of the time."""
_DEPARTURES = {0.0: 0.3, 0.06: 0.3, 0.12: 0.25, 0.24: 0.12, 0.48: 0.03, 0.96: 0.002}
"""Prior probabilities of how far the listener's values lie from the model's."""
_GUESSING_ODDS = 0.5
_CARELESS = 0.1
_WORTH = 0.7
"""Of one choice, in independent ones: a song brings the same quirks to each of its matches."""
_OTHER_AXIS = 2.5
_DIRECTIONS = 48
_MOST_STRETCH = 2.0
_FOLDS = 5


@dataclass(frozen=True)
class Choices:
    """Judgements on one axis, in the order made."""

    pairs: Array
    """(n, 2) rows of the songs' inputs and values."""
    outcomes: Array
    """(n,): 1 where the first song won, 0 where the second did, 0.5 for a tie."""

    def __getitem__(self, rows: Array) -> Choices:
        return Choices(self.pairs[rows], self.outcomes[rows])

    def agreements(self, values: Array) -> Array:
        """For each choice that is no tie, whether these (songs,) values make the same one."""
        decided = self[self.outcomes != 0.5]
        first, second = values[decided.pairs.T]
        return (first > second) == (decided.outcomes == 1)


def fit_personal(inputs: Array, values: Array, choices: dict[int, Choices]) -> Personal:
    """A correction of the axes in `choices`, given songs' (n, K) inputs and (n, 2) values.

    Comparisons say nothing of scale, so these songs keep their mean and spread on each axis.
    """
    features = np.column_stack([inputs, values]).astype(float)
    weights, offset = np.zeros((features.shape[1], 2)), np.zeros(2)
    # Choices are too few to inform more than the main ways in which these songs differ.
    centred = features[:, :-2] - features[:, :-2].mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_DIRECTIONS:]
    for axis, made in choices.items():
        basis = np.zeros((len(weights), directions.shape[1] + 1))
        basis[:-2, :-1], basis[-1 - axis, -1] = directions / len(directions) ** 0.5, _OTHER_AXIS
        weights[:, axis] = _weights(features, basis, axis, made)
        own = values[:, axis]
        corrected = own + features @ weights[:, axis]
        scale = min(own.std() / corrected.std(), _MOST_STRETCH) if corrected.std() else 1.0
        weights[:, axis] *= scale
        weights[axis - 2, axis] += scale - 1
        offset[axis] = own.mean() - scale * corrected.mean()
    return Personal(weights[:-2], weights[-2:], offset)


def held_out_agreements(inputs: Array, values: Array, axis: int, choices: Choices) -> Array:
    """Whether a correction fitted without each decided choice, or its repeats, agrees with it."""
    pair_names = np.sort(choices.pairs) @ [len(values), 1]
    agreements = []
    # Runs of consecutive choices, so that a tournament mostly stays on one side.
    for fold in np.array_split(np.arange(len(pair_names)), _FOLDS):
        rest = choices[~np.isin(pair_names, pair_names[fold])]
        personal = fit_personal(inputs, values, {axis: rest})
        agreements.append(choices[fold].agreements(personal.adjust(inputs, values)[:, axis]))
    return np.concatenate(agreements)


def _weights(features: Array, basis: Array, axis: int, choices: Choices) -> Array:
    """The posterior mean of a correction that is a sum of `basis` columns."""
    outcomes, own = choices.outcomes, np.eye(len(basis))[axis - 2]
    if not len(outcomes):
        return 0 * own
    differences = features[choices.pairs[:, 0]] - features[choices.pairs[:, 1]]
    design, margins = differences @ basis, differences @ own
    # The first account is a listener who only guesses, and so changes nothing.
    fits, evidence = [0 * own], [np.log(_GUESSING_ODDS) + _WORTH * len(outcomes) * np.log(0.5)]
    for (sign, noise), departure in product(_MANNERS, _DEPARTURES):
        mode, log_evidence = _laplace(design * departure / noise, sign * margins / noise, outcomes)
        fits.append(basis @ mode * departure + (sign - 1) * own)
        evidence.append(log_evidence + np.log(_MANNERS[sign, noise] * _DEPARTURES[departure]))
    return np.average(fits, axis=0, weights=np.exp(np.array(evidence) - max(evidence)))


def _laplace(design: Array, margins: Array, outcomes: Array) -> tuple[Array, float]:
    """The most probable weights under a standard normal prior, and the choices' log evidence."""

    def chances(weights: Array) -> tuple[Array, Array]:
        lean = np.tanh((margins + design @ weights) / 2)
        return 0.5 + (1 - _CARELESS) * lean / 2, (1 - _CARELESS) * (1 - lean**2) / 4

    def log_posterior(weights: Array) -> float:
        chance, _ = chances(weights)
        likelihood = outcomes @ np.log(chance) + (1 - outcomes) @ np.log1p(-chance)
        return float(_WORTH * likelihood - weights @ weights / 2)

    weights = np.zeros(design.shape[1])
    for _ in range(30):  # Fisher scoring, since careless choices make the Hessian indefinite.
        chance, slope = chances(weights)
        gain = _WORTH * slope / (chance * (1 - chance))
        precision = (design.T * (gain * slope)) @ design + np.eye(len(weights))
        step = np.linalg.solve(precision, design.T @ (gain * (outcomes - chance)) - weights)
        before = log_posterior(weights)
        while (after := log_posterior(weights + step)) < before:
            step /= 2
        weights += step
        if after - before < 1e-3:
            break
    return weights, after - np.linalg.slogdet(precision).logabsdet / 2
