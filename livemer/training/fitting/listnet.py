"""ListNet (Cao et al., 2007): a linear ranker fitted to whole lists."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from livemer.arrays import Array
from livemer.ordering import map_linearly


def fit_listnet(inputs: Array, targets: Array, lists: Array, *, penalty: float) -> Array:
    """(K,) weights such that `inputs @ weights` follows the order of `targets` in each list.

    `inputs` is (n, K) and standardised, and `lists` numbers each row's list. The loss is the cross
    entropy of the top-one probabilities, with each list weighted by its share of the rows, plus
    `penalty / 2` times the squared weights.
    """
    members = [lists == number for number in np.unique(lists)]
    # Ranks stand in for the targets, so that a list's own scale does not matter.
    parts = [(inputs[rows].astype(float), softmax(map_linearly(targets[rows]))) for rows in members]

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        loss, gradient = penalty / 2 * weights @ weights, penalty * weights
        for songs, wanted in parts:
            share = len(songs) / len(inputs)
            log_chances = log_softmax(songs @ weights)
            loss -= share * wanted @ log_chances
            gradient += share * (np.exp(log_chances) - wanted) @ songs
        return float(loss), gradient

    return minimize(loss_and_gradient, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
