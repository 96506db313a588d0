import numpy as np
import pytest

from livemer.estimate import SONG_FIELDS
from livemer.features.stream import WindowStream
from livemer.model import load_model
from livemer.song import predict_songs, summarise, trace_of
from livemer.training.augmentation.signals import read_signal
from tests.sounds import RATE, numbers, tune


def windows(signal):
    return [rows for _, rows in WindowStream(load_model().front_ends, RATE, 1).push(signal)]


def rated(signal):
    return predict_songs(load_model(), [summarise(load_model(), windows(signal))])[0]


@pytest.fixture(scope="module", params=["hungarian-dance", "lets-go-fishin", "vibe-ace"])
def clip(request, data):
    return read_signal(data / "songs" / f"{request.param}.ogg")[: 45 * RATE]


def test_neither_looping_nor_a_silent_intro_moves_a_song(clip):
    changed = [np.tile(clip, 8), np.concatenate([np.zeros(round(20.6 * RATE), np.float32), clip])]
    values = numbers(map(rated, [clip, *changed]))[:, :2]
    assert np.abs(values[1:] - values[0]).max() < 0.05


def test_a_song_and_the_mean_of_its_trace_agree(clip):
    contexts = load_model().context_filter().push(np.vstack(windows(clip)))
    trace = numbers(trace_of(load_model(), contexts))
    assert np.abs(numbers([rated(clip)])[0] - np.nanmean(trace, axis=0))[:2].max() < 0.1


def test_what_is_mostly_not_music_is_not_a_song():
    noise = np.random.default_rng(0).normal(0, 0.1, 40 * RATE)
    assert rated(np.concatenate([tune(3), noise])).state == "other"
    assert rated(np.concatenate([tune(3), 0 * noise])).state == "music"
    assert rated(0 * noise).as_row() == dict.fromkeys(SONG_FIELDS) | {
        "time": 40,
        "state": "silence",
    }
