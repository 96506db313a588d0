import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from livemer.training.evaluation import metrics

RANDOM = np.random.default_rng(0)
REFERENCE = RANDOM.normal(size=500)
ESTIMATE = np.round(0.6 * REFERENCE + RANDOM.normal(0.2, 0.5, 500), 1)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (metrics.r2, sklearn.r2_score),
        (metrics.rmse, sklearn.root_mean_squared_error),
        (metrics.mae, sklearn.mean_absolute_error),
        (metrics.pearson, lambda a, b: np.corrcoef(a, b)[0, 1]),
        (metrics.auc, lambda a, b: sklearn.roc_auc_score(a > 0, b)),
        (metrics.sign_accuracy, lambda a, b: sklearn.accuracy_score(a > 0, b > 0)),
    ],
)
def test_metrics_agree_with_a_library_and_are_nan_for_nothing(ours, theirs):
    assert ours(REFERENCE, ESTIMATE) == pytest.approx(theirs(REFERENCE, ESTIMATE))
    assert math.isnan(ours(np.empty(0), np.empty(0)))


def test_concordance_charges_for_an_offset():
    wave = np.array([-1.0, 1.0])
    assert metrics.ccc(wave, wave) == 1
    assert metrics.ccc(wave, wave + 1) == pytest.approx(2 / 3)
    assert metrics.ccc(wave, 0 * wave) == 0


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=20))
def test_the_papers_tau_counts_only_untied_pairs(points):
    signs = [np.sign((a - c) * (b - d)) for (a, b), (c, d) in combinations(points, 2)]
    expected = sum(signs) / np.count_nonzero(signs) if any(signs) else math.nan
    assert metrics.tau_without_ties(*np.transpose(points)) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_true_intervals_cover_their_level(level):
    assert metrics.coverage(REFERENCE, 0, 1, level=level) == pytest.approx(level, abs=0.04)


def test_a_quadrant_needs_both_signs():
    assert metrics.sign_accuracy(np.array([[1, 1], [1, -1]]), np.full((2, 2), 0.1)) == 0.5
