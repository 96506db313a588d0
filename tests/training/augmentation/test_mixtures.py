import numpy as np
import pytest
from scipy import signal as dsp

from livemer import LivemerError
from livemer.training.augmentation import acoustics
from livemer.training.augmentation.mixtures import (
    Condition,
    harsh_condition,
    random_condition,
    record,
)
from livemer.training.augmentation.signals import rms
from livemer.training.augmentation.sounds import Sounds, recording
from tests.sounds import RATE, chatter, tone, tune, write_audio


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sounds"), np.random.default_rng(0)
    for name in ("rooms", "noises/speech", "noises/crowds", "noises/places", "noises/dogs"):
        (folder / name).mkdir(parents=True)
        for number in range(4):
            echo = rng.normal(0, 0.1, 900) * 0.99 ** np.arange(900)
            write_audio(
                folder / name / f"{number}.wav", echo if name == "rooms" else chatter(1, number)
            )
    return Sounds.found_in(rooms=[folder / "rooms"], noises=[folder / "noises"])


def test_noises_are_told_apart_by_their_folder(sounds):
    kinds = (sounds.speech[0], sounds.crowds, sounds.backgrounds, sounds.events)
    assert [paths[0].parent.name for paths in kinds] == ["speech", "crowds", "places", "dogs"]


def test_an_empty_or_missing_folder_is_named(tmp_path):
    for folder, cause in ((tmp_path, "holds no audio"), (tmp_path / "x", "is not a folder")):
        with pytest.raises(LivemerError, match=cause):
            Sounds.found_in(rooms=[folder], noises=[])


def test_no_building_or_recording_is_on_both_sides(data):
    found = Sounds.found_in(
        rooms=[data / "rooms", data / "everyday-rooms"], noises=[data / "not-music"]
    )
    used, kept_back = (
        {p.stem for p in (*x.rooms, *x.noises)}
        for x in (found.part(held_out=h) for h in (False, True))
    )
    assert used.isdisjoint(kept_back) and 0.2 < len(kept_back) / len(used | kept_back) < 0.4
    for source in ("StPatricksChurch", "Classroom", "helicopter-1-172649", "cheers"):
        assert any(source in name for name in used) != any(source in name for name in kept_back)


def test_a_response_shorter_than_a_tick_is_kept(sounds):
    assert 500 < len(recording(sounds.rooms[0])) <= 900


@pytest.mark.parametrize("snr", [-10, 0, 20])
def test_the_noise_is_as_loud_as_asked(sounds, snr):
    mixture = record(
        tune(4), Condition(("babble", "hiss"), (snr, snr)), sounds, np.random.default_rng(0)
    )
    assert 20 * np.log10(rms(mixture.music) / rms(mixture.noise)) == pytest.approx(snr, abs=0.01)
    assert np.corrcoef(mixture.signal, mixture.music + mixture.noise)[0, 1] > 0.999


def test_a_filter_takes_the_bass_and_leaves_the_time():
    gains = acoustics.band_pass(500, 8000, np.random.default_rng(0))
    low, high = (tone(hertz, 1).astype(np.float32) for hertz in (60, 2000))
    assert rms(acoustics.convolved(low, np.ones(1), gains)) < 0.02
    np.testing.assert_allclose(
        acoustics.convolved(high, np.ones(1), gains)[500:-500], high[500:-500], atol=0.02
    )


@pytest.mark.parametrize("draw", [random_condition, harsh_condition])
@pytest.mark.parametrize("recorded", [False, True])
def test_any_condition_gives_a_finite_signal_that_its_seed_repeats(sounds, draw, recorded):
    def mixed(seed):
        rng = np.random.default_rng(seed)
        return record(
            tune(2)[: RATE + seed], draw(rng), sounds if recorded else Sounds(), rng
        ).signal

    for seed in range(30):
        signal = mixed(seed)
        assert signal.shape == (RATE + seed,) and signal.dtype == np.float32
        assert 1e-3 < rms(signal) < 0.11
    np.testing.assert_array_equal(mixed(29), signal)


def test_a_rooms_noise_is_under_way_from_the_first_sample():
    hall = Condition(("hiss",), (0, 0), reverb_db=(14, 14))
    for seed in range(5):
        noise = record(tune(2), hall, Sounds(), np.random.default_rng(seed)).noise
        assert rms(noise[: RATE // 40]) > 0.6 * rms(noise)


def test_training_takes_the_measuring_loudspeakers_colour_out_of_a_room(tmp_path):
    echoes = np.random.default_rng(0).normal(0, 0.05, 4000) * 0.999 ** np.arange(4000)
    write_audio(tmp_path / "room.wav", dsp.lfilter([1], [1, -0.7], echoes))

    def slope(seed, varied):
        rng = np.random.default_rng(seed)
        response = acoustics.room_response([tmp_path / "room.wav"], 0, rng, varied=varied)
        low, high = np.array_split(np.abs(np.fft.rfft(response)), 2)
        return 20 * np.log10(rms(low) / rms(high))

    assert slope(0, False) > 8
    assert abs(np.median([slope(seed, True) for seed in range(15)])) < 1.5
