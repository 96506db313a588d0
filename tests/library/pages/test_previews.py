import io
import wave

import numpy as np
import pytest

from livemer.estimate import Estimate
from livemer.library.index.collection import Song
from livemer.library.pages.previews import LOUDNESS, excerpt, loudness
from tests.library.songs import RATE, music, write_song


def tone(hertz, seconds=3, rate=48_000):
    return np.repeat(np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate)[:, None], 2, 1)


def excerpt_of(samples, tmp_path):
    path = write_song(tmp_path / "song.flac", samples.astype(np.float32))
    song = Song(1, 1, path, "", {}, Estimate(len(samples) / RATE, "music"))
    with wave.open(io.BytesIO(excerpt(song))) as file:
        return np.frombuffer(file.readframes(-1), np.int16).reshape(-1, 2) / 32768


@pytest.mark.parametrize(("hertz", "expected"), [(1000, -23.0), (40, -29.3), (10_000, -19.7)])
def test_loudness_follows_the_k_weighting(hertz, expected):
    assert loudness(tone(hertz) * 10 ** (-23 / 20), 48_000) == pytest.approx(expected, abs=0.3)


def test_a_pause_does_not_make_music_quieter():
    paused = np.vstack([tone(1000, 4), 0 * tone(1000, 8)])
    assert loudness(paused, 48_000) == pytest.approx(loudness(tone(1000), 48_000), abs=0.1)


@pytest.mark.parametrize(("seconds", "start", "length"), [(70, 30, 30), (45, 15, 30), (8, 0, 8)])
def test_excerpts_start_at_the_30th_second_where_the_song_allows(tmp_path, seconds, start, length):
    clock = np.vstack([0.5 * tone(200 + 10 * second, 1, RATE) for second in range(seconds)])
    heard = excerpt_of(clock, tmp_path)
    assert len(heard) / RATE == pytest.approx(length, abs=0.01)
    assert np.abs(np.fft.rfft(heard[:RATE, 0])).argmax() == 200 + 10 * start


@pytest.mark.parametrize(("number", "gain"), [(0, 0.02), (6, 1.0)])
def test_quiet_and_loud_songs_are_matched(tmp_path, number, gain):
    heard = excerpt_of(gain * music(number), tmp_path)
    assert loudness(heard, RATE) == pytest.approx(LOUDNESS, abs=0.2)
    assert np.abs(heard).max() < 0.99
