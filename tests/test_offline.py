import numpy as np
import pytest

from livemer import track
from tests.sounds import RATE, numbers, tune


@pytest.fixture(scope="module")
def cut():
    silence = np.zeros(6 * RATE, np.float32)
    return np.concatenate([tune(25, beat=1.0, drums=0.0), tune(25, beat=0.125, drums=2.0), silence])


def test_a_cut_is_a_step_with_no_lag_and_no_foreknowledge(cut):
    arousal = numbers(track(cut, sample_rate=RATE, offline=True, assume_music=True))[:, 0]
    shares = (arousal - arousal[12]) / (arousal[40] - arousal[12])
    assert np.abs(shares[:24]).max() < 0.2 and np.abs(shares[26:50] - 1).max() < 0.2


def test_it_has_the_causal_traces_times_and_states_and_no_warm_up(cut):
    causal, offline = (list(track(cut, sample_rate=RATE, offline=x)) for x in (False, True))
    assert [(e.time, e.state) for e in offline] == [(e.time, e.state) for e in causal]
    first = [e.state for e in causal].index("music")
    assert first < 4 and offline[first].arousal_std < causal[first].arousal_std
    fine = list(track(cut, sample_rate=RATE, offline=True, rate=5))
    assert [e.time for e in fine] == [k / 5 for k in range(5, 281)]
    np.testing.assert_allclose(numbers(fine[::5]), numbers(offline), atol=1e-3)
