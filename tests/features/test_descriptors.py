import librosa
import numpy as np
import pytest
import scipy.fft

from livemer.features import STANDARD, VOLUME, Harmony, Timbre, descriptors_of
from livemer.features.descriptor import cosine_basis
from livemer.features.front_end import columns_of, framed, power_spectra
from livemer.features.stream import WindowStream
from livemer.features.tonality import CHORDS
from tests.sounds import RATE, chord, tone, tune


def windows(signal, descriptors=STANDARD):
    return np.vstack([batch for _, batch in WindowStream(descriptors, RATE, 1).push(signal)])


def parts(signal):
    """Of the last window."""
    last = windows(signal)[-1]
    return {name: last[columns] for name, columns in columns_of(STANDARD).items()}


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, seconds * RATE)


def clicks(period, seconds=8):
    time = np.arange(seconds * RATE) / RATE
    return noise(seconds) * (np.exp(-60 * (time % period)) + 0.01)


def test_spectra_banks_and_cosines_are_librosas():
    ours = power_spectra(framed(tune(2), 1024, 441))
    theirs = np.abs(librosa.stft(tune(2), n_fft=1024, hop_length=441, center=False).T) ** 2
    np.testing.assert_allclose(
        ours[:, 2:] / ours[:, 2:].sum(), theirs[:, 2:] / theirs[:, 2:].sum(), atol=1e-7
    )
    mel = librosa.filters.mel(
        sr=RATE, n_fft=1024, n_mels=40, fmin=40, fmax=8000, htk=True, norm=None
    )
    np.testing.assert_allclose(Timbre().mel_bank(40, 40, 8000), mel.T, atol=1e-4)
    np.testing.assert_allclose(
        cosine_basis(40, 13), scipy.fft.dct(np.eye(40), norm="ortho")[:, :13], atol=1e-6
    )


def test_the_level_of_a_sine():
    found = parts(0.1 * tone(1000, 2))
    assert [found[name][0] for name in VOLUME] == pytest.approx([-23.01, -20], abs=0.1)


def test_only_the_level_hears_the_volume():
    loud, quiet = windows(tune()), windows(tune() / 1000)
    np.testing.assert_allclose(loud[:, :2] - 60, quiet[:, :2], atol=1e-3)
    np.testing.assert_allclose(loud[:, 2:], quiet[:, 2:], atol=5e-3)


def test_adding_descriptors_leaves_the_others_alone():
    alone = windows(tune(3))
    together = windows(tune(3), descriptors_of("standard+markov+chroma"))
    np.testing.assert_array_equal(together[:, : alone.shape[1]], alone)


def test_the_centroid_of_two_tones_is_an_octave_apart():
    low, high = (parts(tone(hertz, 2))["timbre.envelope"][-3] / 4 for hertz in (1000, 2000))
    assert high - low == pytest.approx(1, abs=0.2)  # The floor pulls both towards its own centre.


def test_noise_is_flat_and_a_chord_is_not():
    octave = 3  # 800 to 1600 Hz.
    # The logarithm of an exponential variable falls short of its mean's by Euler's constant.
    assert parts(noise(2))["timbre.flatness"][octave] == pytest.approx(-np.euler_gamma, abs=0.05)
    assert parts(chord([81, 88], 2))["timbre.flatness"][octave] < -3


def test_a_struck_sound_rises_faster_than_it_falls():
    struck, reversed_ = (parts(x)["dynamics.steps"][-1] for x in (clicks(0.25), clicks(0.25)[::-1]))
    assert struck > 0.3 and reversed_ < -0.3


@pytest.mark.parametrize(("period", "band"), [(0.32, 3), (0.44, 4), (0.56, 5), (0.8, 6)])
def test_a_pulse_shows_at_its_period(period, band):
    peaks = parts(clicks(period))["rhythm.periods"][:10]
    assert peaks.argmax() == band and peaks[band] > 0.8


def test_noise_has_no_pulse():
    assert parts(noise(8))["rhythm.clarity"][:5].max() < 0.3


@pytest.mark.parametrize("name", ["major", "minor", "diminished", "augmented", "suspended"])
@pytest.mark.parametrize("root", [60, 65.4, 70.5])
def test_a_chord_is_known_in_any_key_and_tuning(name, root):
    found = parts(chord([root + note for note in CHORDS[name]], 3, harmonics=1))["harmony.chords"]
    assert list(CHORDS)[found[: len(CHORDS)].argmax()] == name


def test_a_cadence_shows_its_mode():
    def cadence(third):
        return np.concatenate(
            [chord([r, r + third, r + 7], 1.5, harmonics=2) for r in (60, 65, 67, 60)]
        )

    major, minor = (parts(cadence(third))["harmony.key"][13] for third in (4, 3))
    assert major > 0 > minor


def test_a_semitone_is_rougher_than_a_fifth():
    semitone, fifth = (
        parts(chord([69, top], 2, harmonics=1))["harmony.tone"][7] for top in (70, 76)
    )
    assert semitone > 3 * fifth


def test_settings_outside_the_limits_are_refused():
    with pytest.raises(ValueError, match="limits"):
        Harmony(span=10**9)
