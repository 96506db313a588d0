import math
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livemer import Estimate, track
from livemer.estimate import MOOD_WORDS, mood_at
from livemer.mood import MoodHold, distance_from


def held(points):
    hold = MoodHold()
    estimates = (Estimate(t, "music", a, v, mood=mood_at(a, v)) for t, (a, v) in enumerate(points))
    return [hold(estimate).mood for estimate in estimates]


@given(st.floats(-1, 1), st.floats(-1, 1), st.sampled_from(MOOD_WORDS))
def test_distance_is_to_the_nearest_place_with_that_word(arousal, valence, mood):
    grid = np.linspace(-1.45, 1.45, 146).tolist()
    places = [(a, v) for a in grid for v in grid if mood_at(a, v) == mood]
    nearest = min(math.dist(place, (arousal, valence)) for place in places)
    assert distance_from(mood, arousal, valence) == pytest.approx(nearest, abs=0.04)


def test_wavering_on_a_border_changes_nothing():
    border = 0.4 * np.array([math.sin(math.tau / 16), math.cos(math.tau / 16)])
    assert len(set(held(border + np.random.default_rng(0).normal(0, 0.015, (300, 2))))) == 1


def test_a_clear_change_shows_within_two_seconds_and_a_slight_one_in_the_end():
    assert held([(0, 0.4)] * 5 + [(0.3, 0.3)] * 2)[-1] == "excited"
    assert held([(0, 0.4)] * 5 + [(0.19, 0.36)] * 20)[-1] == "excited"


def test_no_word_lasts_under_two_seconds():
    words = held(np.random.default_rng(0).uniform(-1, 1, (200, 2)))
    assert min([len(list(run)) for _, run in groupby(words)][:-1]) == 2


def test_ordinary_songs_change_their_word_at_most_three_times_a_minute(data):
    traces = [list(track(path, rate=10)) for path in sorted((data / "songs").glob("*.ogg"))]
    changes = sum(len([*groupby(e.mood for e in trace if e.mood)]) - 1 for trace in traces)
    assert changes <= 3 * sum(trace[-1].time for trace in traces) / 60
