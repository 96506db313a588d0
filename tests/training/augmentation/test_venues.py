import numpy as np
import pytest
from scipy import signal as dsp
from scipy import stats

from livemer.training.augmentation import venues
from livemer.training.augmentation.signals import rms
from tests.sounds import RATE, chatter


def bass_share(signal):
    hertz, power = dsp.welch(signal, RATE)
    return power[hertz < 300].sum() / power.sum()


@pytest.mark.parametrize("seed", range(3))
def test_a_raised_voice_has_less_bass_than_the_speech_it_says(seed):
    speech = chatter(4, seed).astype(np.float32)
    raised = venues.raised(speech, np.random.default_rng(seed))
    assert rms(raised) == pytest.approx(1, abs=0.01)
    assert bass_share(raised) < bass_share(speech) / 2


@pytest.mark.parametrize("seed", range(3))
def test_clatter_comes_in_bursts(seed):
    clatter = venues.clatter(10 * RATE, np.random.default_rng(seed))
    assert clatter.shape == (10 * RATE,) and stats.kurtosis(clatter) > 5


def test_mottling_makes_steady_noise_uneven():
    rng = np.random.default_rng(0)
    steady = rng.standard_normal(5 * RATE + 7, np.float32)
    mottled = [venues.mottled(steady, rng) for _ in range(5)]

    def unevenness(signal):
        return np.log(dsp.spectrogram(signal, nperseg=512)[2][1:-1]).std()

    assert {x.shape for x in mottled} == {steady.shape}
    assert min(map(unevenness, mottled)) > unevenness(steady)
