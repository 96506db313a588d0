"""A file or an array of samples, behind one interface."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np
from numpy.typing import ArrayLike

from livemer.arrays import Array
from livemer.audio.file import AudioFile
from livemer.audio.mono import MAX_CHANNELS, check_format
from livemer.errors import ArgumentError, LivemerError

Audio = str | os.PathLike[str] | ArrayLike
"""A file's path, or samples of shape (n,) or (n, channels)."""

_BLOCK_SECONDS = 10


class AudioArray:
    def __init__(
        self, samples: ArrayLike, sample_rate: float, start: float, duration: float | None
    ) -> None:
        try:
            array = np.asarray(samples)
        except ValueError as error:
            raise ArgumentError("samples must be an array, with rows of one length") from error
        if array.ndim not in (1, 2) or (array.ndim == 2 and array.shape[1] > MAX_CHANNELS):
            raise ArgumentError(
                f"samples must have the shape (n,) or (n, channels), not {array.shape}:"
                " transpose them if the channels come first"
            )
        self.channels = array.shape[1] if array.ndim == 2 else 1
        check_format(sample_rate, self.channels)
        self.sample_rate = int(sample_rate)
        length = len(array) if duration is None else min(len(array), duration * sample_rate)
        self._samples = array[round(start * sample_rate) :][: round(length)]

    def blocks(self) -> Iterator[Array]:
        size = _BLOCK_SECONDS * self.sample_rate
        return (self._samples[at : at + size] for at in range(0, len(self._samples), size))

    def too_short(self) -> LivemerError:
        return ArgumentError("the samples last less than the second that is needed")


def open_audio(
    audio: Audio,
    sample_rate: float | None = None,
    *,
    start: float = 0.0,
    duration: float | None = None,
) -> AbstractContextManager[AudioFile | AudioArray]:
    if not 0 <= start < math.inf or not (duration is None or duration >= 0):
        raise ArgumentError("start and duration must be seconds, and not negative")
    if isinstance(audio, str | os.PathLike):
        if sample_rate is not None:
            raise ArgumentError("a file states its own sample rate: leave out sample_rate")
        if "\0" in os.fspath(audio):
            raise ArgumentError("a path cannot hold a null character")
        return AudioFile(os.fspath(audio), start=start, duration=duration)
    if sample_rate is None:
        raise ArgumentError("give a file's path, or samples with their sample_rate")
    return nullcontext(AudioArray(audio, sample_rate, start, duration))
