import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livemer.ordering import (
    greedy_order,
    map_like_ratings,
    map_linearly,
    plane_coverage,
    rank_fractions,
)

SONGS = 9
judgements = st.lists(st.tuples(*[st.integers(0, SONGS - 1)] * 2), max_size=40)
scores = st.lists(st.integers(-5, 5), min_size=1, max_size=30).map(np.array)


def order_as_in_figure_3(count, wins):
    tally = np.zeros((count, count))
    for winner, loser in wins:
        tally[winner, loser] += 1
    preference = (tally > tally.T).astype(int)
    places = np.zeros(count, dtype=int)
    while (left := places == 0).any():
        lead = (preference - preference.T)[:, left].sum(axis=1)
        places[left & (lead == lead[left].max())] = count - left.sum() + 1
    return places


def test_figure_2_of_the_paper():
    wins = [
        ["abcdefgh".index(song) for song in pair]
        for pair in ["ba", "cd", "fe", "hg", "bc", "fh", "fb"]
    ]
    places = dict(zip("abcdefgh", greedy_order(8, wins), strict=True))
    assert places == {"f": 1, "b": 2, "c": 3, "h": 3, "a": 5, "d": 5, "e": 5, "g": 5}


@settings(max_examples=200)
@given(judgements)
def test_the_order_is_that_of_the_papers_pseudocode(wins):
    assert greedy_order(SONGS, wins).tolist() == order_as_in_figure_3(SONGS, wins).tolist()


@given(judgements, st.permutations(range(SONGS)))
def test_neither_numbering_nor_row_order_matters(wins, numbers):
    renumbered = [(numbers[a], numbers[b]) for a, b in reversed(wins)]
    assert (greedy_order(SONGS, renumbered)[numbers] == greedy_order(SONGS, wins)).all()


@given(st.permutations(range(SONGS)))
def test_every_pair_judged_gives_the_true_order(order):
    wins = [(a, b) for i, a in enumerate(order) for b in order[i + 1 :]]
    assert greedy_order(SONGS, wins)[order].tolist() == list(range(1, SONGS + 1))


def test_nothing_judged():
    assert greedy_order(0, []).tolist() == []
    assert greedy_order(3, []).tolist() == [1, 1, 1]
    assert map_linearly([]).size == map_like_ratings([]).size == plane_coverage([]) == 0


def test_a_hundred_thousand_songs():
    pairs = np.sort(np.random.default_rng(0).integers(100_000, size=(300_000, 2)))
    places = greedy_order(100_000, pairs)
    assert np.mean(places[pairs[:, 0]] < places[pairs[:, 1]]) > 0.9


@given(scores)
def test_mappings_keep_order_and_ties_and_stay_on_the_plane(values):
    for mapped in (rank_fractions(values), map_linearly(values), map_like_ratings(values)):
        assert (np.sign(values[:, None] - values) == np.sign(mapped[:, None] - mapped)).all()
        assert np.abs(mapped).max() <= 1


def test_the_linear_mapping_is_even_and_reaches_both_ends():
    assert map_linearly([10, -3, 0.1, 0.2, 900]) == pytest.approx([0.5, -1, -0.5, 0, 1])


def test_the_other_mapping_takes_on_the_listeners_distribution():
    random = np.random.default_rng(0)
    ratings = random.beta(2, 5, 2000) * 2 - 1
    mapped = map_like_ratings(random.normal(size=2000), ratings)
    assert np.sort(mapped) == pytest.approx(np.sort(ratings))


def test_coverage_counts_occupied_cells():
    assert plane_coverage([(-1, -1), (-0.9, -0.2), (1, 1)], cells=2) == 0.5
