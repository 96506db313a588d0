"""Small corpora written to disk."""

import zlib

import numpy as np

from tests.sounds import write_audio


def write_clip(path, samples=None, rate=8000):
    """A WAV file, whatever the suffix; by default, a second of noise that only this name has."""
    if samples is None:
        samples = np.random.default_rng(zlib.crc32(str(path).encode())).uniform(-0.3, 0.3, rate)
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_audio(path, samples, rate, "pcm_s16le", container="wav")


def write_table(path, *rows):
    lines = [row if isinstance(row, str) else ",".join(map(str, row)) for row in rows]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
