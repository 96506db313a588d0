"""The one interface from audio to named columns, for hand-made descriptors and networks alike."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Protocol

import numpy as np

from livemer.arrays import Array
from livemer.audio import TICK


class Columns(Mapping[str, slice]):
    """Where each named part, such as "timbre.envelope", lies along an array's last dimension.

    "timbre.envelope#3" names one column of a part.
    """

    def __init__(self, widths: Mapping[str, int]) -> None:
        self.widths, self.width = dict(widths), 0
        self._slices = {}
        for name, width in widths.items():
            self._slices[name] = slice(self.width, self.width + width)
            self.width += width

    def __getitem__(self, name: str) -> slice:
        if name in self._slices:
            return self._slices[name]
        part, _, offset = name.rpartition("#")
        column = range(self.width)[self._slices[part]][int(offset)]
        return slice(column, column + 1)

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def indices(self, names: Iterable[str]) -> Array:
        """The columns of those parts, one part after another."""
        every = range(self.width)
        return np.array([column for name in names for column in every[self[name]]], np.intp)

    def index(self, name: str) -> int:
        """Of a part that is one number."""
        (column,) = self.indices([name])
        return int(column)

    def only(self, names: Iterable[str]) -> Columns:
        return Columns({name: self[name].stop - self[name].start for name in names})


class Chunk:
    """The latest signal, ending on tick `end`. Front ends that cut it alike share its spectra."""

    def __init__(self, signal: Array, end: int) -> None:
        self._signal, self.end = signal, end
        self._spectra: dict[tuple[int, int, int], Array] = {}

    def frames(self, size: int, hop: int, done: int) -> Array:
        """(frames, size): every complete frame after the stream's first `done`."""
        return framed(self._signal[(done + 1) * hop - size - self.end * TICK :], size, hop)

    def spectra(self, size: int, hop: int, done: int) -> Array:
        if (key := (size, hop, done)) not in self._spectra:
            self._spectra[key] = power_spectra(self.frames(*key))
        return self._spectra[key]


class FrontEndState(Protocol):
    def push(self, chunk: Chunk, ticks: Sequence[int], earlier: Array) -> Array:
        """(ticks, width) float32: the windows that end on `ticks`.

        `earlier` holds the same windows' columns from the front ends that come before this one.
        """


class FrontEnd(ABC):
    """Describes the second of audio that ends on a tick. It holds no state of its own."""

    name: ClassVar[str]
    stride: ClassVar[int] = 1
    """Ticks between its windows, a divisor of a second: one that looks far back changes slowly."""

    @property
    @abstractmethod
    def widths(self) -> dict[str, int]:
        """Of its parts, in the order of their columns."""

    @property
    @abstractmethod
    def digest(self) -> str:
        """A hash of what it computes. Windows are cached and stored under this alone."""

    @abstractmethod
    def start(self, earlier: Columns) -> FrontEndState:
        """The state of a new stream, in which the columns `earlier` come before its own."""


def columns_of(front_ends: Iterable[FrontEnd]) -> Columns:
    return Columns(
        {f"{each.name}.{part}": n for each in front_ends for part, n in each.widths.items()}
    )


def digest_of(front_ends: Iterable[FrontEnd]) -> str:
    """Equal for two models exactly when each can use the other's windows."""
    return short_hash([each.digest for each in front_ends])


def short_hash(description: Any, arrays: Iterable[Array] = ()) -> str:
    hashed = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
    for array in arrays:
        hashed.update(np.ascontiguousarray(array).data)
    return hashed.hexdigest()[:16]


def framed(signal: Array, size: int, hop: int) -> Array:
    shape = ((len(signal) - size) // hop + 1, size)
    return np.ndarray(shape, signal.dtype, signal, strides=(hop * signal.itemsize, signal.itemsize))


def power_spectra(frames: Array) -> Array:
    """(frames, bins) under a Hann taper, scaled so that a row sums to the frame's variance."""
    # Without a `norm`, NumPy works in double precision, at a third of the speed.
    power = np.abs(np.fft.rfft(frames * _taper(frames.shape[1]), norm="forward"))
    power[:, :2] = 0  # All that a DC offset reaches under this taper.
    return np.square(power, out=power)


@cache
def _taper(size: int) -> Array:
    hann = np.hanning(size + 1)[:-1]
    return (hann * np.sqrt(2 / np.mean(hann**2))).astype(np.float32)
