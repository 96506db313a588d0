import numpy as np
import pytest

from livemer.library.learning.preferences import Choices, fit_personal, held_out_agreements

SONGS, JUDGED = 600, 400


@pytest.fixture(scope="module")
def songs():
    """Inputs that are correlated, as real ones are; a model's values; and a taste it lacks."""
    random = np.random.default_rng(0)
    traits = random.normal(size=(SONGS, 10))
    inputs = traits @ random.normal(size=(10, 40)) / 10**0.5
    return inputs, 0.25 * traits[:, :2], 0.25 * traits[:, 2]


def choices_by(liking, count, careless=0.0):
    random = np.random.default_rng(1)
    pairs = random.integers(JUDGED, size=(count, 2))
    outcomes = liking[pairs[:, 0]] > liking[pairs[:, 1]]
    guessed = random.random(count) < careless
    return Choices(pairs, np.where(guessed, random.random(count) < 0.5, outcomes).astype(float))


def corrected(songs, choices):
    inputs, values, _ = songs
    return fit_personal(inputs, values, {1: choices}).adjust(inputs, values)


def unseen_correlation(a, b):
    return np.corrcoef(a[JUDGED:], b[JUDGED:])[0, 1]


@pytest.mark.parametrize("careless", [0.0, 0.15])
def test_a_taste_carries_over_to_songs_never_judged(songs, careless):
    _, values, taste = songs
    liking = values[:, 1] + taste
    after = corrected(songs, choices_by(liking, 140, careless))
    assert unseen_correlation(values[:, 1], liking) < 0.8
    assert unseen_correlation(after[:, 1], liking) > 0.93


def test_a_listener_who_hears_the_opposite_is_followed(songs):
    liking = -songs[1][:, 1]
    assert unseen_correlation(corrected(songs, choices_by(liking, 70))[:, 1], liking) > 0.85


@pytest.mark.parametrize(
    ("count", "careless"), [(7, 0.0), (7, 0.3), (140, 0.0), (140, 0.2), (140, 1.0)]
)
def test_a_listener_who_agrees_changes_little_even_if_careless(songs, count, careless):
    values = songs[1]
    after = corrected(songs, choices_by(values[:, 1], count, careless))
    assert unseen_correlation(after[:, 1], values[:, 1]) > 0.98


def test_the_other_axis_and_the_scale_stay_as_they_were(songs):
    _, values, taste = songs
    after = corrected(songs, choices_by(taste, 140))
    assert after[:, 0] == pytest.approx(values[:, 0])
    assert after[:, 1].mean() == pytest.approx(values[:, 1].mean(), abs=0.005)
    assert after[:, 1].std() == pytest.approx(values[:, 1].std(), abs=0.005)


def test_held_out_agreement_is_not_flattered_by_repeated_pairs(songs):
    inputs, values, _ = songs
    random = np.random.default_rng(2)
    noise = random.normal(size=(len(inputs), 200))  # Enough to learn any 40 answers by heart.
    once = choices_by(values[:, 1], 40, careless=1.0)
    repeated = Choices(np.tile(once.pairs, (5, 1)), np.tile(once.outcomes, 5))
    assert held_out_agreements(noise, values, 1, repeated).mean() < 0.7


def test_ties_alone_give_a_finite_model_and_no_agreement_figure(songs):
    inputs, values, _ = songs
    ties = Choices(np.array([[0, 1], [2, 3]]), np.array([0.5, 0.5]))
    assert np.isfinite(corrected(songs, ties)).all()
    assert held_out_agreements(inputs, values, 1, ties).size == 0
