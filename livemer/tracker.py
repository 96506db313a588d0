"""The one engine: samples in, estimates out."""

import math
from collections.abc import Iterator
from pathlib import Path

from numpy.typing import ArrayLike

from livemer.audio import TICKS_PER_SECOND
from livemer.audio.file import AudioFile
from livemer.errors import ArgumentError
from livemer.estimate import RATES, Estimate
from livemer.features.stream import WindowStream
from livemer.model import Model, load_model


class Tracker:
    """Follows one stream of audio, giving `rate` estimates a second once it has heard a second.

    An estimate depends only on the audio before its `time`, however that was cut into blocks.
    """

    def __init__(
        self,
        sample_rate: float,
        channels: int = 1,
        rate: int = 1,
        model: Model | str | Path | None = None,
    ) -> None:
        if rate not in RATES:
            raise ArgumentError(f"rate must be one of {', '.join(map(str, RATES))}, not {rate}")
        self.sample_rate, self.channels, self.rate = sample_rate, channels, int(rate)
        self.model = load_model(model)
        self.reset()

    def push(self, block: ArrayLike) -> list[Estimate]:
        """Takes samples of shape (n,) or (n, channels), and gives the estimates they complete."""
        estimates = []
        for ticks, windows in self._windows.push(block):
            shares = [((tick - 1) % TICKS_PER_SECOND + 1) / TICKS_PER_SECOND for tick in ticks]
            times = [round(self._origin + tick / TICKS_PER_SECOND, 6) for tick in ticks]
            estimates += self.model.predict(times, self._context.push(windows, shares))
        return estimates

    def flush(self) -> list[Estimate]:
        """Ends the input, so that what is pushed next starts fresh, with time running on.

        The list is empty: `push` holds no complete window back, and part of one gives no estimate.
        """
        self.reset(self._origin + self._windows.mono.seconds)
        return []

    def reset(self, time: float = 0.0) -> None:
        """Forgets everything. The next sample is at `time`."""
        if not math.isfinite(time):
            raise ArgumentError(f"time must be a number of seconds, not {time}")
        self._origin = time
        self._context = self.model.context_filter()
        self._windows = WindowStream(
            self.model.front_ends, self.sample_rate, self.channels, rate=self.rate
        )


def track(
    path: str | Path,
    *,
    rate: int = 1,
    model: Model | str | Path | None = None,
    start: float = 0.0,
    duration: float | None = None,
) -> Iterator[Estimate]:
    """The trace of a file, or of `duration` seconds from `start`, in constant memory."""
    with AudioFile(path, start=start, duration=duration) as file:
        tracker = Tracker(file.sample_rate, file.channels, rate, model)
        tracker.reset(start)
        heard = False
        for block in file.blocks():
            for estimate in tracker.push(block):
                heard = True
                yield estimate
        if not heard:
            raise file.too_short()
