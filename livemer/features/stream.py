"""The one feature path, shared by training, files and live input."""

import math
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE, TICK, TICKS_PER_SECOND
from livemer.audio.mono import MonoStream
from livemer.features.descriptor import LARGEST_FRAME
from livemer.features.front_end import Chunk, FrontEnd, columns_of
from livemer.parallel import made_ahead

# Freeing one large block teaches glibc to keep freed memory. Otherwise each batch's arrays go back
# to the system and fault in again, which costs a tenth of a file's time.
np.empty(30_000_000, np.uint8)


class WindowStream:
    """Samples in; `rate` times a second, a vector that describes the last second out."""

    def __init__(
        self, front_ends: Sequence[FrontEnd], sample_rate: float, channels: int, *, rate: int = 1
    ) -> None:
        self._step = TICKS_PER_SECOND // rate
        self.mono = MonoStream(sample_rate, channels, step=self._step)
        self._states = [each.start(columns_of(front_ends[:i])) for i, each in enumerate(front_ends)]
        self._strides = [math.lcm(self._step, each.stride) for each in front_ends]
        self._edges = np.cumsum([0, *(sum(each.widths.values()) for each in front_ends)]).tolist()
        self._latest = np.zeros(self._edges[-1], np.float32)
        # Enough for a front end that has rested for a second to catch up.
        self._tail = np.zeros(LARGEST_FRAME + SAMPLE_RATE, np.float32)
        self._position = 0

    def push(self, block: ArrayLike) -> Iterator[tuple[range, Array]]:
        """Batches of (the tick at which each window ends, float32 windows)."""
        return self._described(self.mono.push(block))

    def follow(self, blocks: Iterable[ArrayLike]) -> Generator[tuple[range, Array]]:
        """As pushing each, while another thread decodes and resamples the next."""
        chunks = (chunk for block in blocks for chunk in self.mono.push(block))
        with closing(made_ahead(chunks)) as ahead:
            yield from self._described(ahead)

    def _described(self, chunks: Iterable[Array]) -> Iterator[tuple[range, Array]]:
        for samples in chunks:
            before, self._position = self._position, self._position + len(samples)
            if not before:  # Not zeros, or a DC offset would begin with a click.
                self._tail[:] = samples[0]
            signal = np.concatenate([self._tail, samples])
            self._tail = signal[len(samples) :]
            first = max(before // TICK + self._step, TICKS_PER_SECOND)
            if ticks := range(first, self._position // TICK + 1, self._step):
                yield ticks, self._windows(Chunk(signal, ticks[-1]), ticks)

    def _windows(self, chunk: Chunk, ticks: range) -> Array:
        """Between its strides, a front end's columns are held."""
        windows = self._latest[None].repeat(len(ticks), axis=0)
        for index, (state, stride) in enumerate(zip(self._states, self._strides, strict=True)):
            start, stop = self._edges[index : index + 2]
            if stride == self._step:
                windows[:, start:stop] = state.push(chunk, ticks, windows[:, :start])
            elif due := [row for row, tick in enumerate(ticks) if tick % stride == 0]:
                fresh = state.push(chunk, [ticks[row] for row in due], windows[due, :start])
                newest = [bisect_right(due, row) - 1 for row in range(due[0], len(ticks))]
                windows[due[0] :, start:stop] = fresh[newest]
        self._latest = windows[-1].copy()
        return windows
