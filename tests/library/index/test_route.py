import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livemer.library.index.route import Stops, along, nearest, route_of_seconds, route_of_songs

DIAGONAL = np.array([[-0.5, -0.5], [0.5, 0.5]])


def random_stops(count, seed=0):
    random = np.random.default_rng(seed)
    places = random.uniform(-0.7, 0.7, (count, 2))
    openings, closings = places + random.normal(0, 0.15, (2, count, 2))
    return Stops(places, openings, closings, random.uniform(120, 360, count), np.arange(count))


def jolts(stops, route):
    return np.linalg.norm(stops.closings[route[:-1]] - stops.openings[route[1:]], axis=1)


def test_targets_are_evenly_spaced_around_corners():
    targets = along(np.array([[0, 0], [0, 0], [0, 0.5], [1, 0.5]]), 4)
    assert targets.tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [1, 0.5]]


@given(st.integers(1, 60), st.integers(1, 80), st.integers(0, 99))
def test_nearest_equals_a_full_sort_even_with_ties(size, count, seed):
    places = np.random.default_rng(seed).integers(-2, 3, (size, 2)) / 2
    expected = np.argsort(((places - 0.5) ** 2).sum(axis=1), kind="stable")[:count]
    assert nearest(places, np.array([0.5, 0.5]), count).tolist() == expected.tolist()


@given(st.integers(1, 40), st.integers(1, 50), st.integers(0, 99))
def test_no_song_comes_twice(size, count, seed):
    route = route_of_songs(random_stops(size, seed), DIAGONAL, count)
    assert len(set(route)) == len(route) == min(size, count)


def test_a_route_keeps_to_the_path_with_far_smaller_jolts_than_the_nearest_songs():
    stops, targets = random_stops(5000), along(DIAGONAL, 20)
    route = route_of_songs(stops, DIAGONAL, 20)
    plain = np.array([nearest(stops.places, target, 1)[0] for target in targets])
    assert np.linalg.norm(stops.places[route] - targets, axis=1).mean() < 0.08
    assert jolts(stops, route).mean() < jolts(stops, plain).mean() / 4


def test_a_whole_collection_is_put_in_the_order_of_the_path():
    places = np.repeat(np.random.default_rng(1).uniform(0.2, 0.5, (12, 1)), 2, axis=1)
    route = route_of_songs(Stops(places, places, places, np.ones(12), np.arange(12)), DIAGONAL, 12)
    assert route.tolist() == np.argsort(places[:, 0]).tolist()


@pytest.mark.parametrize("minutes", [10, 45, 180])
def test_minutes_are_met_even_beside_hour_long_mixes(minutes):
    stops = random_stops(1000)
    stops.seconds[::10] = 3600
    route = route_of_seconds(stops, DIAGONAL, 60 * minutes)
    assert stops.seconds[route].sum() == pytest.approx(60 * minutes, abs=60)
