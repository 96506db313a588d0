"""Sounds with known answers, and files that hold them."""

from functools import cache

import av
import numpy as np

RATE = 22_050


def tone(hertz, seconds, rate=RATE, harmonics=1):
    time = np.arange(round(seconds * rate)) / rate
    return sum(np.sin(2 * np.pi * hertz * k * time) / k for k in range(1, harmonics + 1))


def chord(notes, seconds, rate=RATE, harmonics=4):
    """`notes` are MIDI numbers, whole or not."""
    parts = (tone(440 * 2 ** ((note - 69) / 12), seconds, rate, harmonics) for note in notes)
    return (0.05 * sum(parts)).astype(np.float32)


@cache
def tune(seconds=12, rate=RATE, beat=0.25, minor=False, drums=0.3, seed=0):
    """Plucked arpeggios over a bass and a drum. Never changed in place."""
    rng = np.random.default_rng(seed)
    signal = np.zeros(round((seconds + 2) * rate))
    time = np.arange(rate) / rate
    for step in range(int(seconds / beat)):
        root = 48 + (0, 5, 7, 0)[step // 8 % 4]
        note = root + 12 + rng.choice([0, 3 if minor else 4, 7, 12])
        sound = chord([note, root - 12 * (step % 2)], 1, rate, harmonics=6) * np.exp(-4 * time)
        sound += drums * 0.2 * rng.standard_normal(rate) * np.exp(-(30 + 40 * (step % 2)) * time)
        start = round(step * beat * rate)
        signal[start : start + rate] += sound * np.minimum(time * 300, 1)
    signal = signal[: round(seconds * rate)].astype(np.float32)
    signal.flags.writeable = False
    return signal


def chatter(seconds, seed=0):
    """Like talk: a gliding buzz through changing resonances, in syllables, with pauses."""
    rng, syllables = np.random.default_rng(seed), []
    while sum(map(len, syllables)) < seconds * RATE:
        length = round(rng.uniform(0.1, 0.3) * RATE)
        pitch = np.linspace(*rng.uniform(90, 190, 2), length)
        source = pitch.cumsum() / RATE % 1 if rng.random() < 0.75 else rng.normal(0, 0.1, length)
        hertz, peaks = np.fft.rfftfreq(length, 1 / RATE), rng.uniform([300, 900], [800, 2600])
        formants = (1 / (1 + ((hertz[:, None] - peaks) / 90) ** 2)).sum(axis=1)
        syllables.append(np.fft.irfft(np.fft.rfft(source) * formants, length) * np.hanning(length))
        syllables.append(np.zeros(round(rng.exponential(0.07) * RATE)))
    signal = np.concatenate(syllables)[: round(seconds * RATE)]
    return (0.05 * signal / signal.std() + rng.normal(0, 3e-4, len(signal))).astype(np.float32)


def in_a_room(signal, seed=0):
    """Through an echo of 0.6 s and a band of 150 Hz to 7 kHz, with hiss 25 dB down."""
    rng, size = np.random.default_rng(seed), len(signal) + RATE
    response = rng.normal(size=RATE) * 1e-3 ** (np.arange(RATE) / RATE / 0.6)
    hertz = np.fft.rfftfreq(size, 1 / RATE) + 1
    band = ((1 + (150 / hertz) ** 4) * (1 + (hertz / 7000) ** 16)) ** -0.5
    heard = np.fft.irfft(np.fft.rfft(signal, size) * np.fft.rfft(response, size) * band, size)
    heard = heard[: len(signal)] / heard.std() + rng.normal(0, 0.056, len(signal))
    return (0.03 * heard).astype(np.float32)


def evening():
    """Two minutes: a song that swells, a cut to another, talk, silence, and one that recedes."""
    swell = np.interp(np.arange(40 * RATE) / RATE, [20, 22, 30, 31], [1, 4, 4, 0.7])
    calm = tune(40, beat=0.55, minor=True, drums=0.1, seed=60) * swell.astype(np.float32)
    silence = np.zeros(5 * RATE, np.float32)
    near, distance = tune(35, beat=0.3, seed=62), np.geomspace(0.02, 20, 35 * RATE, dtype="f4")
    far = (0.3 * near + distance * in_a_room(near)) / (1 + distance)
    return np.concatenate(
        [calm, tune(30, beat=0.14, drums=1.0, seed=61), chatter(10), silence, far]
    )


def write_audio(
    path, samples, rate=RATE, codec="pcm_f32le", *, container=None, picture=None, tags=None
):
    """`samples` are (n,) or (n, channels). `picture` is the codec of a video stream to add."""
    samples = np.asarray(samples, np.float32).reshape(len(samples), -1)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[samples.shape[1]]
    with av.open(str(path), "w", format=container) as file:
        file.metadata.update(tags or {})
        if picture:
            video = file.add_stream(picture, rate=1, width=32, height=32)
            video.cctx.pix_fmt = "yuvj420p" if picture == "mjpeg" else "yuv420p"
        stream = file.add_stream(codec, rate=rate, layout=layout, options={"strict": "-2"})
        if picture:
            image = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
            file.mux([*video.encode(image), *video.encode(None)])
        for start in range(0, len(samples), 4096):
            block = samples[start : start + 4096].reshape(1, -1).copy()
            frame = av.AudioFrame.from_ndarray(block, format="flt", layout=layout)
            frame.sample_rate, frame.pts = rate, start
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def numbers(estimates):
    """(n, 4): both values and both stds, NaN where there is no music."""
    return np.array(
        [[e.arousal, e.valence, e.arousal_std, e.valence_std] for e in estimates], float
    )


def assert_alike(first, second, tolerance):
    first, second = list(first), list(second)
    assert [e.state for e in first] == [e.state for e in second]
    assert any(e.state == "music" for e in first)
    np.testing.assert_allclose(numbers(first), numbers(second), atol=tolerance, rtol=0)
