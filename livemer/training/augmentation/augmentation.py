"""The versions of a clip that a model learns from, or is tested on."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.training.augmentation.mixtures import (
    Condition,
    harsh_condition,
    random_condition,
    record,
)
from livemer.training.augmentation.signals import read_signal
from livemer.training.augmentation.sounds import Sounds
from livemer.training.corpora import Clip

_SPEEDS = (0.93, 1.07)  # About a semitone: enough to vary a clip, too little to change its mood.


@dataclass(frozen=True)
class Augmentation:
    """One version of a file, which these fields decide completely."""

    path: Path
    start: int = 0
    """Seconds cut from the front."""
    muted: float = 0.0
    """Seconds of silence that it then opens with, as when a song starts within a window."""
    speed: float = 1.0
    condition: Condition | None = None
    """How a microphone records it, with `sounds` and `seed`."""
    sounds: Sounds = field(default=Sounds(), repr=False)
    seed: int = 0

    @property
    def is_original(self) -> bool:
        return self == Augmentation(self.path)

    def signal(self) -> Array:
        signal = read_signal(self.path, speed=self.speed)[self.start * SAMPLE_RATE :]
        signal[: round(self.muted * SAMPLE_RATE)] = 0
        if self.condition and len(signal):
            rng = np.random.default_rng(self.seed)
            return record(signal, self.condition, self.sounds, rng).signal
        return signal


def augmentations(
    clip: Clip, seconds: int, sounds: Sounds | None, seed: int
) -> Iterator[Augmentation]:
    """All but the original. With `sounds`, there are also other speeds, and mixtures."""
    rng = generator_of(clip, seed)

    def late() -> tuple[int, float]:
        start = int(rng.integers(seconds // 3, 2 * seconds // 3 + 1))
        return start, max(0.0, round(rng.uniform(-0.9, 0.9), 2))

    # Timed ratings begin well into a clip, so only a late start shows a stream's first seconds.
    is_timed = clip.times is not None and seconds >= 3
    if is_timed:
        yield Augmentation(clip.path, *late())
    if sounds is None:
        return
    yield from (Augmentation(clip.path, speed=speed) for speed in _SPEEDS)
    mixtures = [((0, 0.0), random_condition(rng)), ((0, 0.0), harsh_condition(rng))]
    if is_timed:
        mixtures.append((late(), (random_condition, harsh_condition)[rng.integers(2)](rng)))
    for beginning, condition in mixtures:
        yield Augmentation(
            clip.path, *beginning, 1.0, condition, sounds, int(rng.integers(1 << 62))
        )


def generator_of(clip: Clip, seed: int) -> np.random.Generator:
    """The clip's own, so that its versions stay the same whatever other clips there are."""
    return np.random.default_rng([seed, zlib.crc32(ascii(f"{clip.corpus}/{clip.id}").encode())])
