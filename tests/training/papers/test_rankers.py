import numpy as np
import pytest
from sklearn.svm import LinearSVC

from livemer.ordering import greedy_order
from livemer.training.evaluation.metrics import kendall_tau, r2
from livemer.training.fitting.listnet import fit_listnet
from livemer.training.papers.baselines import fit_ranksvm, fit_svr
from livemer.training.papers.tournaments import simulate_tournaments

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(200, 4))
TARGETS = INPUTS @ [1, -0.5, 0.25, 0]
ONE_LIST = np.zeros(200)


def test_listnet_finds_the_order():
    weights = fit_listnet(INPUTS[:150], TARGETS[:150], ONE_LIST[:150], penalty=0.01)
    assert kendall_tau(TARGETS[150:], INPUTS[150:] @ weights) > 0.93


def test_listnet_hears_only_the_order_within_each_list():
    lists = (INPUTS[:, 3] > 0).astype(int)
    weights = fit_listnet(INPUTS, TARGETS, lists, penalty=0.1)
    rescaled = np.where(lists, 10 + np.exp(TARGETS), TARGETS)
    assert fit_listnet(INPUTS, rescaled, lists, penalty=0.1) == pytest.approx(weights)
    assert abs(weights[3]) < 0.1 * weights[0]


def test_ranksvm_is_an_svm_on_the_differences_of_pairs():
    inputs, targets = INPUTS[:40], np.round(TARGETS[:40] + RANDOM.normal(size=40))
    pairs = (inputs[:, None] - inputs)[targets[:, None] > targets]
    svm = LinearSVC(C=1 / (4 * inputs.var(axis=0).sum()), fit_intercept=False, dual=False)
    svm.fit(np.vstack([pairs, -pairs]), np.repeat([1, -1], len(pairs)))
    assert fit_ranksvm(inputs, targets) == pytest.approx(svm.coef_[0], abs=0.005)


def test_only_the_rbf_svr_bends():
    bent = np.abs(INPUTS[:, 0])
    linear, rbf = (fit_svr(INPUTS, bent, kernel=k).predict(INPUTS) for k in ("linear", "rbf"))
    assert r2(bent, linear) < 0.1 < 0.8 < r2(bent, rbf)


def test_tournaments_are_knockouts_of_about_six_comparisons_a_song():
    wins = simulate_tournaments(TARGETS, np.random.default_rng(0), spread=0)
    assert wins.size / len(TARGETS) == pytest.approx(5.9, abs=0.05)
    assert (TARGETS[wins[:, 0]] > TARGETS[wins[:, 1]]).all()
    first_round, later = np.split(wins, [len(wins) // 7 * 4])
    assert set(later.ravel()) == set(first_round[:, 0])
    assert kendall_tau(TARGETS, -greedy_order(len(TARGETS), wins)) > 0.6
