import numpy as np
import pytest

from livemer.features.front_end import columns_of
from livemer.features.markov import MARKOV_SETS
from livemer.features.stream import WindowStream

RATE = 22_050
ALL = tuple(dict.fromkeys(x for descriptors in MARKOV_SETS.values() for x in descriptors))
COLUMNS = columns_of(ALL)
NOISE = np.random.default_rng(0).normal(0, 0.1, 3 * RATE).astype(np.float32)


def windows(samples, block=10**6):
    stream = WindowStream(ALL, RATE, 1)
    blocks = (samples[i : i + block] for i in range(0, len(samples), block))
    return np.vstack([rows for part in blocks for _, rows in stream.push(part)])


def part(samples, name):
    return windows(samples)[1, COLUMNS[name]]


def tone(hertz):
    return 0.3 * np.sin(2 * np.pi * hertz / RATE * np.arange(3 * RATE)).astype(np.float32)


def test_any_split_into_blocks_gives_the_same_windows():
    assert windows(NOISE, 777) == pytest.approx(windows(NOISE), abs=1e-3)


def test_volume_moves_only_the_first_coefficient():
    change = windows(NOISE)[1] - windows(NOISE / 10)[1]
    assert change[0] == pytest.approx(2 * np.sqrt(40), abs=0.01)
    assert np.abs(change[1:]).max() < 0.01


def test_noise_is_flat_and_a_tone_is_peaked():
    band = 16  # 4,000 to 4,757 Hz
    assert part(NOISE, "sfm.mean")[band] == pytest.approx(np.exp(-np.euler_gamma), abs=0.05)
    assert part(tone(4400), "sfm.mean")[band] < 0.01
    assert part(tone(4400), "scf.mean")[band] > 3 * part(NOISE, "scf.mean")[band]


def test_white_noise_has_the_statistics_of_a_level_spectrum():
    top = RATE / 2000
    expected = [top / 2, top / np.sqrt(12), 0.9 * top, 0, np.log1p(1.8)]
    assert part(NOISE, "ssd.mean") == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize(("hertz", "pitch_class"), [(1760, 9), (2093, 0)])
def test_chroma_names_the_note(hertz, pitch_class):
    assert part(tone(hertz), "chroma.mean").argmax() == pitch_class


@pytest.mark.parametrize("samples", [0 * NOISE, tone(1000)])
def test_windows_fit_half_precision(samples):
    assert np.isfinite(windows(samples).astype(np.float16)).all()
