import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import livemer
from livemer import Estimate, LivemerError, Tracker
from livemer.estimate import MOODS, mood_at, mood_centre
from livemer.mood import distance_from
from livemer.training.augmentation.signals import read_signal
from tests.sounds import RATE, assert_alike, numbers, tune, write_audio


def trace(signal, sample_rate=RATE, **options):
    channels = 1 if signal.ndim == 1 else signal.shape[1]
    return Tracker(sample_rate, channels, **options).push(signal)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


@pytest.fixture(scope="module", params=["hungarian-dance", "lets-go-fishin", "vibe-ace"])
def song(request, data):
    return read_signal(data / "songs" / f"{request.param}.ogg")[: 40 * RATE]


def test_the_contract_of_an_estimate():
    estimates = trace(tune())
    assert [e.time for e in estimates] == list(range(1, 13))
    last = estimates[-1]
    assert last.state == "music"
    assert -1 <= last.arousal <= 1 and 0.05 < last.valence_std < 0.6 and 0 <= last.arousal_rank <= 1
    assert distance_from(last.mood, last.arousal, last.valence) < 0.1
    with pytest.raises(dataclasses.FrozenInstanceError):
        last.arousal = 0


def test_moods_are_sectors_centred_on_the_axes():
    assert mood_at(0.31, -0.22) == "tense"
    assert [mood_at(*p) for p in [(0, 1), (1, 0), (0, -1), (-1, 0)]] == list(MOODS[::2])
    assert [mood_at(*mood_centre(mood, 0.5)) for mood in MOODS] == list(MOODS)
    assert mood_at(0.03, -0.03) == "neutral"


@given(
    cuts=st.lists(st.floats(0, 1), max_size=12),
    sample_rate=st.sampled_from([8_000, 11_025, 22_050, 48_000]),
    rate=st.sampled_from([1, 2, 5, 10]),
)
def test_whole_seconds_agree_at_any_rate_and_block_size(cuts, sample_rate, rate):
    signal = np.column_stack([tune(5, sample_rate), tune(5, sample_rate, seed=1)])
    tracker = Tracker(sample_rate, channels=2, rate=rate)
    blocks = np.split(signal, sorted(round(cut * len(signal)) for cut in cuts))
    estimates = [e for block in blocks for e in tracker.push(block)] + tracker.flush()
    assert [e.time for e in estimates] == [k / rate for k in range(rate, 5 * rate + 1)]
    assert_alike(estimates[::rate], whole := trace(signal, sample_rate), 1e-3)
    assert [e.mood for e in estimates[::rate]] == [e.mood for e in whole]


def test_a_reused_buffer_of_128_samples():
    tracker, buffer, estimates = Tracker(RATE, rate=10), np.empty(128, np.float32), []
    signal = tune(4)[: 600 * 128]
    for block in signal.reshape(-1, 128):
        buffer[:] = block
        estimates += tracker.push(buffer)
    assert_alike(estimates, trace(signal, rate=10), 1e-3)


@pytest.mark.parametrize("sample_rate", [4_000, 8_000, 44_100, 48_000, 384_000])
def test_an_estimate_comes_with_its_last_sample_and_uses_none_later(sample_rate):
    signal, tracker = tune(3, sample_rate), Tracker(sample_rate)
    assert len(tracker.push(signal[: 2 * sample_rate - 1])) == 1
    (second,) = tracker.push(signal[2 * sample_rate - 1 : 2 * sample_rate])
    changed = np.concatenate([signal[: 2 * sample_rate], np.full(sample_rate, 100, np.float32)])
    np.testing.assert_allclose(
        numbers([second]), numbers(trace(changed, sample_rate)[1:2]), atol=1e-3
    )


def test_estimates_between_seconds_move_smoothly(song):
    values = numbers(trace(song, rate=10))[100:, :2]
    assert np.nanmean(np.abs(np.diff(values, axis=0))) < 0.01


@pytest.mark.parametrize("gain", [-10, -30, -60, 90])
def test_the_volume_changes_nothing(song, gain):
    assert_alike(trace(song * 10 ** (gain / 20)), trace(song), 0.002)


def test_a_quiet_copy_in_16_bits_changes_little(song):
    quiet = np.round(song / np.abs(song).max() * 10 ** (-30 / 20) * 32767).astype(np.int16)
    # Unlike the volume, rounding adds a noise, which a quiet passage does not cover.
    assert np.abs(numbers(trace(quiet)) - numbers(trace(song)))[2:].mean(axis=0).max() < 0.01


@pytest.mark.parametrize("sample_rate", [22_050, 48_000])
def test_a_dc_offset_changes_nothing(sample_rate):
    signal = np.concatenate([0.03 * tune(8, sample_rate), np.zeros(3 * sample_rate, np.float32)])
    assert_alike(trace(signal + 0.4, sample_rate), trace(signal, sample_rate), 0.002)


@pytest.mark.parametrize(
    "signal",
    [
        silence(4),
        silence(4) + 0.5,
        np.random.default_rng(0).integers(-1, 2, 4 * RATE).astype(np.int16),
        np.random.default_rng(0).normal(0, 1e-4, 4 * RATE),
    ],
    ids=["zeros", "offset", "dither", "hiss"],
)
def test_silence_has_no_mood(signal):
    assert trace(signal, rate=10) == [Estimate(k / 10, "silence") for k in range(10, 41)]


def test_noise_is_not_music():
    noise = np.random.default_rng(0).normal(0, 0.1, 8 * RATE)
    assert {e.state for e in trace(noise)} == {"other"}


def test_channels_in_opposite_phase_are_not_silence():
    assert_alike(trace(np.column_stack([tune(), -tune()])), trace(tune()), 0.002)


def test_one_live_channel_among_dead_ones():
    signal = np.zeros((len(tune()), 16), np.float32)
    signal[:, 11] = tune()
    assert_alike(trace(signal), trace(tune()), 0.002)


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.uint16, np.float64])
def test_samples_of_other_types(kind):
    signal = tune().astype(float)
    if kind != np.float64:
        limits = np.iinfo(kind)
        signal = np.round(signal * (limits.max - limits.min) / 2 + (limits.max + limits.min) / 2)
    assert_alike(trace(signal.astype(kind)), trace(tune()), 0.005)


@pytest.mark.parametrize(
    ("channels", "block", "named"),
    [
        (2, np.zeros((2, 500)), "shape"),
        (2, np.zeros(500), "shape"),
        (1, np.zeros((500, 2)), "shape"),
        (1, np.zeros((5, 1, 1)), "shape"),
        (1, 0.5, "shape"),
        (1, [[1.0], [1.0, 2.0]], "array"),
        (1, np.zeros(5, complex), "complex"),
        (1, np.zeros(5, np.int64), "int64"),
        (1, b"bytes", "floats"),
    ],
)
def test_a_wrong_block_is_named_and_loses_nothing(channels, block, named):
    tracker = Tracker(RATE, channels)
    with pytest.raises(ValueError, match=named) as raised:
        tracker.push(block)
    assert isinstance(raised.value, LivemerError)
    assert [e.time for e in tracker.push(np.zeros((RATE, channels)))] == [1]


@pytest.mark.parametrize(
    "options",
    [
        {"sample_rate": 0},
        {"sample_rate": 44_100.5},
        {"sample_rate": np.nan},
        {"channels": 0},
        {"rate": 3},
    ],
)
def test_wrong_settings_are_refused(options):
    with pytest.raises(LivemerError, match=r"must be"):
        Tracker(**{"sample_rate": RATE} | options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [1, RATE])
@pytest.mark.parametrize("wild", [np.nan, np.inf, -1e300, 1e30, 9e5, 100.0])
@pytest.mark.parametrize("at", [0, 5 * RATE])
def test_the_tracker_recovers_from_wild_samples(wild, length, at):
    signal = tune(40).astype(float)
    signal[at : at + length] = wild
    estimates = trace(signal)
    assert np.isfinite(numbers(e for e in estimates if e.state == "music")).all()
    assert_alike(estimates[-3:], trace(tune(40))[-3:], 0.06)


@pytest.mark.filterwarnings("error")
@given(seed=st.integers(0, 10**6), exponent=st.integers(-45, 38), density=st.floats(0, 1))
def test_any_signal_gives_finite_estimates(seed, exponent, density):
    rng = np.random.default_rng(seed)
    signal = rng.normal(0, 10.0**exponent, 3 * RATE) * (rng.random(3 * RATE) < density**8)
    estimates = trace(np.concatenate([tune(3), signal]), rate=2)
    assert len(estimates) == 11
    assert np.isfinite(numbers(e for e in estimates if e.state == "music")).all()


def test_a_song_after_silence_starts_fresh():
    fierce, calm = tune(beat=0.125, drums=1.0), tune(beat=0.5, drums=0.0, minor=True)
    after = trace(np.concatenate([fierce, silence(10), calm]))[22:]
    assert_alike(after, trace(calm), 0.01)


def test_talk_is_not_music_and_leaves_no_mark(song, data):
    talk = np.concatenate(
        [read_signal(p) for p in sorted((data / "not-music/speech").iterdir())[:2]]
    )
    after = trace(np.concatenate([tune(), talk[: 15 * RATE], song]))
    assert {e.state for e in after[17:27]} == {"other"}
    assert_alike(after[-10:], trace(song)[-10:], 0.06)


def test_a_cut_is_followed_within_seconds():
    calm, fierce = tune(25, beat=1.0, drums=0.0), tune(25, beat=0.125, drums=2.0)
    arousal = numbers(trace(np.concatenate([calm, fierce])))[:, 0]
    change = arousal[-1] - arousal[24]
    assert change > 0.3
    assert arousal[30] - arousal[24] > 0.8 * change


def test_the_first_seconds_are_less_sure(song):
    starts = (10, 15, 20, 25)
    fresh = [numbers(trace(song[s * RATE : (s + 2) * RATE]))[:, 2:] for s in starts]
    settled = numbers(trace(song))[np.add.outer(starts, [0, 1]), 2:]
    assert (np.nanmean(fresh, axis=(0, 1)) > np.nanmean(settled, axis=(0, 1))).all()


def test_reset_and_flush_start_fresh():
    tracker = Tracker(RATE)
    first = tracker.push(tune(4.5))
    assert tracker.flush() == []
    again = tracker.push(tune(4.5))
    assert [e.time for e in again] == [5.5, 6.5, 7.5, 8.5]
    assert_alike(again, first, 0)
    tracker.reset()
    assert tracker.push(tune(4.5)) == first


def test_a_tracker_holds_no_more_after_a_long_input():
    def held(tracker):
        engine = tracker._engine
        parts = vars(engine._windows) | vars(engine._windows.mono) | vars(engine._context)
        return len(pickle.dumps([v for k, v in parts.items() if k not in ("mono", "_resampler")]))

    tracker = Tracker(RATE)
    tracker.push(tune())
    before = held(tracker)
    for _ in range(10):
        tracker.push(tune())
    assert held(tracker) == pytest.approx(before, abs=100)


def test_track_is_the_tracker_on_a_file(tmp_path):
    path = write_audio(tmp_path / "tune.wav", tune())
    assert_alike(livemer.track(path), trace(tune()), 1e-3)
    part = list(livemer.track(path, start=3.5, duration=4))
    assert [e.time for e in part] == [4.5, 5.5, 6.5, 7.5]
    assert_alike(part, trace(tune()[round(3.5 * RATE) :])[:4], 1e-3)
