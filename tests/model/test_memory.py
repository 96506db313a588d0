import numpy as np
import pytest

from livemer.model.memory import Memory

MEMORY = Memory(
    projection=np.eye(8),
    song_variance=np.full(8, 9.0),
    hazard=0.002,
    hazard_after_pause=0.2,
    temperature=2.0,
    degrees_of_freedom=12.0,
    count=12,
    longest_seconds=24.0,
    swell_seconds=5.0,
    most_swell_db=10.0,
)


def followed(places, weights=None, levels=None):
    """Each second's mean of the first direction, memory in seconds, and swell."""
    memories, results = None, []
    for second, place in enumerate(places):
        level, weight = (given[second] if given else 1.0 for given in (levels, weights))
        memories = MEMORY.step(memories, place, place, level, weight, paused=False)
        assert len(memories.probability) <= MEMORY.count
        rows = (memories.mean[:, 0], memories.seconds, memories.swell_db)
        results.append([memories.probability @ each for each in rows])
    return np.transpose(results)


def song(centre, seconds, seed=0):
    return np.random.default_rng(seed).normal(centre, 1, (seconds, 8))


def test_a_steady_song_is_remembered_whole():
    mean, seconds, _ = followed(song(2, 300))
    assert seconds[-1] > 200 and np.abs(mean[30:] - 2).max() < 0.5


def test_after_a_cut_the_old_song_is_gone_and_the_new_one_is_whole():
    mean, seconds, _ = followed(np.vstack([song(2, 40), song(-1, 20, 1)]))
    assert mean[44] < 0 and seconds[49] == pytest.approx(10, abs=1)


def test_one_odd_second_is_outlived():
    places = song(2, 60)
    places[40] = -4
    mean, seconds, _ = followed(places)
    assert seconds[46] > 35 and mean[46] > 1.4


def test_unclear_seconds_leave_the_mean_standing():
    places = np.vstack([song(2, 40), song(0, 8, 1)])
    assert followed(places, [1.0] * 40 + [0.05] * 8)[0, -1] > 1.7 > 0.5 > followed(places)[0, -1]


def test_a_swell_rises_in_seconds_and_then_becomes_usual():
    *_, swell = followed(song(0, 200), levels=[-30.0] * 50 + [-24.0] * 150)
    assert swell[49] == 0 and 2.5 < swell[56] < 6 and swell[-1] < 0.1
