"""The learned front end: a causal network that describes the music, and not the room.

`training/network/module.py` is the same network in PyTorch. docs/model.md draws it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.audio import TICK, TICKS_PER_SECOND
from livemer.features import spectrogram
from livemer.features.front_end import Chunk, Columns, FrontEnd, short_hash
from livemer.features.layer import Linear, sigmoid
from livemer.features.scaler import Scaler
from livemer.features.spectrogram import MEL_FRAME, PITCH_FRAME

PATCHES = ((8, 4), (3, 2))
"""The size and stride along frequency of the two convolutions over the mel spectrogram."""
CHORD_TICKS, KEY_TICKS = 5, 30
DILATIONS = (1, 3, 7)
LONG_TICKS = 40
LEAST_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class Network(FrontEnd):
    """A window holds what some descriptors would say of the music alone, standardised and under
    the same names; what musicnn would; the log odds that there is music; and its clarity."""

    name = "network"
    stride = 5
    restored: Mapping[str, int]
    """The widths of the descriptors' parts that it reads and restores."""
    embedding: Mapping[str, int]
    """The widths of groups of musicnn's principal components, the strongest first."""
    scaler: Scaler
    layers: Mapping[str, Linear]
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def widths(self) -> dict[str, int]:
        return {**self.restored, **self.embedding, "music": 1, "clarity": 1}

    @cached_property
    def digest(self) -> str:
        arrays = [array for layer in self.layers.values() for array in (layer.weights, layer.bias)]
        return short_hash([self.name, [*self.widths.items()]], [self.scaler.mean, *arrays])

    def start(self, earlier: Columns) -> _NetworkState:
        return _NetworkState(self, earlier.indices(self.restored))


class SpectrogramState:
    """Both of the network's inputs, for the ticks that a chunk adds."""

    def __init__(self) -> None:
        self._mel, self._ticks = spectrogram.MelSpectrogram(), 0

    def push(self, chunk: Chunk) -> tuple[Array, Array]:
        short, long = (
            chunk.spectra(size, hop, self._ticks * TICK // hop)
            for size, hop in (MEL_FRAME, PITCH_FRAME)
        )
        self._ticks += len(long)
        return self._mel.push(short), spectrogram.pitch_spectrogram(long)


class _NetworkState:
    def __init__(self, network: Network, restored_columns: Array) -> None:
        self._network, self._layers, self._columns = network, network.layers, restored_columns
        self._spectrograms = SpectrogramState()
        self._earlier: dict[str, Array] = {}
        self._frames(*spectrogram.silent_tick())

    def push(self, chunk: Chunk, ticks: Sequence[int], earlier: Array) -> Array:
        frames = self._frames(*self._spectrograms.push(chunk))
        return self.windows(frames, [tick - chunk.end for tick in ticks], earlier)

    def windows(self, frames: Array, ends: Sequence[int], earlier: Array) -> Array:
        """`ends` count ticks from the last frame, so none is above 0."""
        spans = np.array([frames[: len(frames) + end][-LONG_TICKS:] for end in ends])
        second = spans[:, -TICKS_PER_SECOND:]
        mean = second.mean(axis=1)
        std = np.sqrt(np.square(second - mean[:, None]).mean(axis=1) + LEAST_VARIANCE)
        measured = self._network.scaler(earlier[:, self._columns])
        pooled = np.concatenate([mean, std, spans.mean(axis=1), measured], axis=1)
        hidden = self._layers["head 1"].relu(pooled)
        hidden += self._layers["head 2"].relu(hidden)
        outputs, width = self._layers["output"](hidden), measured.shape[1]
        # On clean sound the gates close, and what was measured passes through.
        gates = sigmoid(self._layers["gates"](hidden))
        outputs[:, :width] = measured + gates * (outputs[:, :width] - measured)
        outputs[:, -1] = sigmoid(outputs[:, -1])
        return outputs

    def _frames(self, mel: Array, pitch: Array) -> Array:
        """A frame for each tick, after the `LONG_TICKS` frames before them."""
        layers, count = self._layers, len(mel)
        for index, patch in enumerate(PATCHES, 1):
            patches = mel.take(_patch_indices(mel.shape[1], *patch), axis=1)
            taps = self._taps(f"mel {index}", patches.reshape(*patches.shape[:2], -1), 1, 1)
            mel = layers[f"mel {index}"].relu(taps.reshape(-1, taps.shape[2]))
            mel = mel.reshape(count, -1, mel.shape[1])

        notes = layers["pitch 1"].relu(pitch)
        past = self._after_earlier("pitch 2", notes, KEY_TICKS - 1)
        means = (_moving_means(count) @ past).reshape(2, count, -1)
        keys = (
            layers["pitch 2"].relu(np.concatenate([notes, *means], axis=1)).reshape(count, 12, -1)
        )

        joined = np.concatenate([mel.reshape(count, -1), keys.max(axis=1), keys.mean(axis=1)], 1)
        frames = layers["join"].relu(joined)
        for lag in DILATIONS:
            name = f"dilated {lag}"
            frames = frames + layers[name].relu(self._taps(name, frames, lag, 2))
        return self._after_earlier("frames", frames, LONG_TICKS)

    def _taps(self, name: str, rows: Array, lag: int, count: int) -> Array:
        """Each row beside the `count` that came `lag` apart before it."""
        past = self._after_earlier(name, rows, lag * count)
        starts = range(lag * count, -1, -lag)
        return np.concatenate([past[start : start + len(rows)] for start in starts], axis=-1)

    def _after_earlier(self, name: str, rows: Array, length: int) -> Array:
        """The first row ever is of silence, and stands for all that came before the stream."""
        earlier = self._earlier[name] if name in self._earlier else rows[:1].repeat(length, axis=0)
        rows = np.concatenate([earlier, rows])
        self._earlier[name] = rows[-length:]
        return rows


@cache
def _patch_indices(bands: int, size: int, stride: int) -> Array:
    return np.arange(0, bands - size + 1, stride)[:, None] + np.arange(size)


@cache
def _moving_means(ticks: int) -> Array:
    means = [spectrogram.moving_mean(ticks, span, KEY_TICKS) for span in (CHORD_TICKS, KEY_TICKS)]
    return np.concatenate(means)
