import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livemer.library.learning.tournament import Bracket, choose_entrants, groups

NONE = np.empty((0, 2), dtype=int)


def play(entrants):
    """The pairs of a tournament that the higher number always wins, and its winner."""
    bracket, pairs = Bracket(entrants), []
    while pair := bracket.pair:
        pairs.append(pair)
        bracket.results.append("a" if pair[0] > pair[1] else "b")
    return pairs, bracket.queue[-1]


def test_eight_songs_meet_in_three_rounds():
    pairs, winner = play([3, 1, 4, 5, 9, 2, 6, 8])
    assert pairs == [[3, 1], [4, 5], [9, 2], [6, 8], [3, 5], [9, 8], [5, 9]]
    assert winner == 9


@given(st.lists(st.integers(0, 99), min_size=2, max_size=8, unique=True))
def test_the_best_song_wins_whatever_the_number_of_entrants(entrants):
    pairs, winner = play(entrants)
    assert (len(pairs), winner) == (len(entrants) - 1, max(entrants))


def test_groups_are_the_songs_that_comparisons_link():
    assert groups(np.array([[5, 4], [1, 3], [4, 3], [2, 6]]), 7).tolist() == [0, 1, 2, 1, 1, 1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_tournaments_join_separate_groups_and_keep_bringing_new_songs(seed):
    random = np.random.default_rng(seed)
    compared = np.array([[0, 1], [2, 3], [4, 5], [6, 7]])
    for _ in range(10):
        entrants = choose_entrants(np.full(2000, 0.2), compared, random)
        assert len(set(entrants)) == 8
        compared = np.vstack([compared, play(entrants.tolist())[0]])
    assert len(set(groups(compared, 2000)[compared.ravel()])) == 1
    assert len(set(compared.ravel())) > 65


def test_entrants_are_mostly_songs_that_the_model_is_unsure_of():
    random = np.random.default_rng(0)
    deviations = np.repeat([0.15, 0.3], 500)
    drawn = np.array([choose_entrants(deviations, NONE, random) for _ in range(40)])
    assert (deviations[drawn] == 0.3).mean() > 0.8
