"""What the hand-made front ends have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE, TICK, TICKS_PER_SECOND
from livemer.features.front_end import Chunk, Columns, FrontEnd, short_hash

LARGEST_FRAME = 1 << 15

TINY = 1e-24
"""Added to powers so that digital silence has a logarithm; far below anything audible."""

FLOOR = 1e-4
"""Added to `relative` powers, to hide what dither, hiss and a codec's holes would change."""

_PROBE_SECONDS = 3
_PROBE_RESOLUTION = 0.1  # Far above the rounding errors that differ between machines.


@dataclass(frozen=True)
class Descriptor(FrontEnd):
    """Describes each frame on its own, and then the frames that a window looks back on.

    A model file names its descriptors and their fields. So what a name computes must never
    change: new arithmetic gets a new name, or a new field whose default keeps the old.
    """

    spectral: ClassVar[bool] = True
    """Whether frames come as power spectra, or as their samples."""
    size: int
    """Samples in a frame."""
    hop: int
    """Samples from one frame to the next."""
    span: int
    """Frames that a window looks back on."""

    def __post_init__(self) -> None:
        samples = self.span * self.size
        if not (64 <= self.hop <= self.size <= LARGEST_FRAME and 0 < samples <= 1 << 22):
            raise ValueError(f"{self} is outside the limits of a descriptor")

    @abstractmethod
    def describe_frames(self, frames: Array) -> Array:
        """(frames, bins or samples) to (frames, columns), each frame on its own."""

    @abstractmethod
    def describe_windows(self, rows: Array) -> dict[str, Array]:
        """(windows, span, columns) of described frames to named parts, each (windows, width)."""

    def start(self, earlier: Columns) -> _DescriptorState:
        return _DescriptorState(self)

    @cached_property
    def digest(self) -> str:
        """Of its answer to a fixed sound, so that it follows the arithmetic and not the code."""
        answer = round(self.probe_answer() / _PROBE_RESOLUTION)
        return short_hash(
            [self.name, self.size, self.hop, self.span, list(self.widths.values()), answer]
        )

    def probe_answer(self) -> float:
        """An uneven sum over every column of the probe's last window."""
        end = _PROBE_SECONDS * TICKS_PER_SECOND
        [window] = _DescriptorState(self).push(Chunk(_probe(), end), [end], np.empty((1, 0)))
        return float(window @ (2 + np.cos(np.arange(len(window)))))

    @property
    def second(self) -> int:
        """Frames in one second."""
        return SAMPLE_RATE // self.hop

    @cached_property
    def frequencies(self) -> Array:
        return np.fft.rfftfreq(self.size, 1 / SAMPLE_RATE).astype(np.float32)

    @cached_property
    def blank_rows(self) -> Array:
        """A span of silence, which is what comes before a stream starts."""
        width = len(self.frequencies) if self.spectral else self.size
        blank = self.describe_frames(np.zeros((1, width), np.float32))
        return blank.repeat(self.span, axis=0)

    @cached_property
    def widths(self) -> dict[str, int]:
        parts = self.describe_windows(self.blank_rows[None])
        return {name: part.shape[1] for name, part in parts.items()}

    def band_bank(self, edges: tuple[float, ...]) -> Array:
        """(bins, bands) that sums the power between consecutive `edges` in Hz."""
        band = np.digitize(self.frequencies, edges) - 1
        return (band[:, None] == np.arange(len(edges) - 1)).astype(np.float32)

    def mel_bank(self, bands: int, low: float, high: float) -> Array:
        """(bins, bands) of triangles with a peak of 1, evenly spaced on HTK's mel scale."""
        return triangles(self.frequencies, np.geomspace(700 + low, 700 + high, bands + 2) - 700)


class _DescriptorState:
    def __init__(self, descriptor: Descriptor) -> None:
        self._descriptor, self._rows, self._done = descriptor, descriptor.blank_rows, 0

    def push(self, chunk: Chunk, ticks: Sequence[int], earlier: Array) -> Array:
        descriptor, done = self._descriptor, self._done
        cut = chunk.spectra if descriptor.spectral else chunk.frames
        frames, span = cut(descriptor.size, descriptor.hop, done), descriptor.span
        rows = np.concatenate([self._rows, descriptor.describe_frames(frames)])
        self._rows, self._done = rows[-span:], done + len(frames)
        spans = np.array([rows[tick * TICK // descriptor.hop - done :][:span] for tick in ticks])
        return np.concatenate([*descriptor.describe_windows(spans).values()], axis=1, dtype="f4")


@cache
def _probe() -> Array:
    """Struck chords over a rattle, after the silence that a stream starts with."""
    sample = np.arange(_PROBE_SECONDS * SAMPLE_RATE)
    beat, within = np.divmod(sample, 7350)
    semitones = np.array([[0], [4], [7], [22]]) + beat * 5 % 12
    turns = 372 * 2 ** (semitones / 12) * within / SAMPLE_RATE % 1
    rattle = sample * sample * 7919 % 65_521 / 65_521 - 0.5
    signal = ((turns - 0.5).sum(axis=0) + rattle) * 0.1 / (1 + within / 1500)
    return np.pad(signal, (LARGEST_FRAME, 0)).astype(np.float32)


def triangles(places: Array, corners: Array) -> Array:
    """(places, corners - 2): each rises from one corner to 1 at the next, and falls again."""
    bank = [np.interp(places, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)]
    return np.stack(bank, axis=1).astype(np.float32)


@cache
def cosine_basis(bands: int, count: int) -> Array:
    """(bands, count): the first columns of the orthonormal DCT-II."""
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


def time_mean(rows: Array) -> Array:
    """(windows, frames, columns) to (windows, columns). BLAS does it faster than `mean`."""
    return _equal_shares(rows.shape[1]) @ rows


def mean_and_std(rows: Array) -> tuple[Array, Array]:
    mean = time_mean(rows)
    return mean, np.sqrt(time_mean(np.square(rows - mean[:, None])))


def relative(powers: Array) -> Array:
    """Each window's powers over their own mean, which takes the volume out."""
    mean = time_mean(powers) @ _equal_shares(powers.shape[2])
    return powers * (1 / (mean + TINY))[:, None, None]


def since_last_pause(energy: Array, second: int) -> Array:
    """Which (windows, frames) follow the last silent second. What came before is another song."""
    quiet = np.cumsum(energy < 1e-6 * energy[:, -second:].max(axis=1, keepdims=True), axis=1)
    pause_ends = quiet[:, second:] - quiet[:, :-second] == second
    frame = np.arange(energy.shape[1])
    return frame >= (pause_ends * frame[second:]).max(axis=1, keepdims=True)


@cache
def _equal_shares(count: int) -> Array:
    return np.full(count, 1 / count, np.float32)
