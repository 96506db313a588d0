"""The shipped model with talk, crowds and dropouts."""

import numpy as np
import pytest

from livemer import rank, track
from livemer.training.augmentation.mixtures import record
from livemer.training.augmentation.noises import noise
from livemer.training.augmentation.signals import normalised, read_signal
from livemer.training.augmentation.sounds import Sounds
from livemer.training.evaluation.rooms import CONDITIONS
from tests.rig import Running, receive, subscribe
from tests.sounds import RATE, numbers


@pytest.fixture(scope="module")
def sounds(data):
    rooms, noises = ("rooms", "everyday-rooms"), ("not-music", "places")
    found = Sounds.found_in(rooms=[data / x for x in rooms], noises=[data / x for x in noises])
    return found.part(held_out=True)


@pytest.fixture(scope="module", params=["hungarian-dance", "lets-go-fishin"])
def song(request, data):
    return normalised(read_signal(data / "songs" / f"{request.param}.ogg")[: 40 * RATE], -20)


def recorded(song, condition, sounds):
    return record(song, CONDITIONS[condition], sounds, np.random.default_rng(0)).signal


def test_a_crowd_lowers_clarity_and_widens_intervals_that_still_hold(song, sounds):
    heard = [song, *(recorded(song, x, sounds) for x in ("crowd 10 dB down", "crowd as loud"))]
    clean, near, far = (rank(signal, sample_rate=RATE) for signal in heard)
    assert clean.clarity > 0.9 and clean.clarity > near.clarity > far.clarity and far.clarity < 0.6
    assert far.arousal_std > clean.arousal_std and far.valence_std > clean.valence_std
    values, stds = np.hsplit(numbers([clean, near, far]), 2)
    assert (np.abs(values - values[0]) < 1.645 * stds).all()


def test_talk_over_a_song_leaves_its_mood_standing(song, sounds):
    talked, span = song.copy(), slice(20 * RATE, 32 * RATE)
    talk = noise("talk", 12 * RATE, sounds, np.random.default_rng(0))
    talked[span] += song[span].std() * normalised(talk, 6)
    before, after = (numbers(track(x, sample_rate=RATE))[20:32, :2] for x in (song, talked))
    assert np.abs(after - before).mean(axis=0).max() < 0.08


@pytest.mark.parametrize("start", [20.1, 20.4, 20.7])
def test_a_dropout_of_two_seconds_starts_no_new_song(song, start):
    dropped = song.copy()
    dropped[round(start * RATE) : round((start + 2) * RATE)] = 0
    whole, holed = (numbers(track(x, sample_rate=RATE))[:, :2] for x in (song, dropped))
    back = 22 + np.isnan(holed[22:24, 0]).sum()  # A mostly silent second holds the gate shut.
    assert np.abs(holed[back] - holed[19]).max() < 0.07
    # It may lag behind a change that the gap hid, but must go nowhere of its own.
    strayed = np.minimum(np.abs(holed - whole), np.abs(holed - holed[19]))
    assert strayed[back:30].mean(axis=0).max() < 0.05


def test_listen_says_when_it_cannot_hear(song, sounds):
    buried = recorded(song, "full hall, small loudspeaker", sounds)
    with (
        Running("listen", "-", "--raw", f"f32le:{RATE}:1") as live,
        subscribe(live.address) as client,
    ):
        live.feed(buried.astype(np.float32).tobytes())
        assert "move the microphone" in receive(client, "hint")["text"]
        live.finish()
    assert live.said("hard to hear")


def test_a_streams_first_milliseconds_do_not_decide_its_clarity(song, sounds):
    for heard in (song[5 * RATE :], recorded(song, "crowd as loud", sounds)[5 * RATE :]):
        abrupt = heard[: 10 * RATE]
        faded = abrupt * np.minimum(np.arange(len(abrupt)) / (0.05 * RATE), 1)
        first, second = (rank(x, sample_rate=RATE).clarity for x in (abrupt, faded))
        assert first == pytest.approx(second, abs=0.03)
