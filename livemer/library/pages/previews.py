"""Audio for the pages, always from a file in the index and unchanged since it was scanned."""

import io
import wave
from collections.abc import Iterable

import numpy as np

from livemer.arrays import Array
from livemer.audio.file import AudioFile
from livemer.library.index.collection import Song

EXCERPT_START = EXCERPT_SECONDS = 30.0
LONGEST_CONVERSION = 600.0
LOUDNESS = -26.0
"""Of every excerpt, in LUFS: low enough that the peaks of music with wide dynamics still fit."""

_BLOCK_SECONDS = 0.4
_RELATIVE_GATE = 0.1
_FADE_SECONDS = 0.02


def excerpt(song: Song) -> bytes:
    """As WAV, 30 s from the 30th second, or the last 30 s of a shorter song, at `LOUDNESS`."""
    start = float(np.clip(song.seconds - EXCERPT_SECONDS, 0, EXCERPT_START))
    with AudioFile(song.path, start=start, duration=EXCERPT_SECONDS) as audio:
        samples = np.vstack([np.zeros((1, 2), np.float32), *map(_stereo, audio.blocks())])
    samples -= samples.mean(axis=0)
    gain = 10 ** ((LOUDNESS - loudness(samples, audio.sample_rate)) / 20)
    from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    fade = np.minimum(1, from_edge / (_FADE_SECONDS * audio.sample_rate))
    return _wav([_pcm(samples * (gain * fade[:, None]))], audio.sample_rate)


def converted(song: Song) -> bytes:
    """The start of a song as WAV, for a browser that cannot play its format."""
    with AudioFile(song.path, duration=LONGEST_CONVERSION) as audio:
        return _wav((_pcm(_stereo(block)) for block in audio.blocks()), audio.sample_rate)


def loudness(samples: Array, sample_rate: int) -> float:
    """Gated loudness of (n, 2) samples in LUFS, after ITU-R BS.1770, weighted in the spectrum."""
    size = min(len(samples), round(_BLOCK_SECONDS * sample_rate))
    blocks = samples[: len(samples) // size * size].reshape(-1, size, 2)
    squared = np.fft.rfftfreq(size, 1 / sample_rate) ** 2
    low_cut = (squared / (squared + 38.0**2)) ** 2
    shelf = (1682.0**4 + 10**0.4 * squared**2) / (1682.0**4 + squared**2)
    spectra = (np.abs(np.fft.rfft(blocks, axis=1)) ** 2).sum(axis=2)
    powers = 2 * spectra @ (low_cut * shelf) / size**2 + 1e-12
    return float(10 * np.log10(powers[powers >= _RELATIVE_GATE * powers.mean()].mean()) - 0.691)


def _stereo(block: Array) -> Array:
    """Channels after the first two, such as a film's centre, go to both sides."""
    block = np.nan_to_num(block, posinf=0, neginf=0).clip(-4, 4)
    if block.shape[1] == 2:
        return block
    return block[:, [0, min(1, block.shape[1] - 1)]] + block[:, 2:].sum(axis=1, keepdims=True) / 2


def _pcm(samples: Array) -> bytes:
    return (samples.clip(-1, 1) * 32767).astype(np.int16).tobytes()


def _wav(parts: Iterable[bytes], sample_rate: int) -> bytes:
    with io.BytesIO() as buffer:
        with wave.open(buffer, "wb") as file:
            file.setparams((2, 2, sample_rate, 0, "NONE", ""))
            for part in parts:
                file.writeframes(part)
        return buffer.getvalue()
