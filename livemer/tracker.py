"""Traces: of a stream as it comes, and of a whole file or array."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from numpy.typing import ArrayLike

from livemer.audio.sound import Audio, open_audio
from livemer.engine import Engine, check_rate
from livemer.errors import ArgumentError
from livemer.estimate import Estimate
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
        *,
        assume_music: bool = False,
        explain: bool = False,
    ) -> None:
        self.sample_rate, self.channels, self.rate = sample_rate, channels, check_rate(rate)
        self.model, self._explain = load_model(model, assume_music=assume_music), explain
        self.reset()

    def push(self, block: ArrayLike) -> list[Estimate]:
        """Takes samples of shape (n,) or (n, channels), and gives the estimates they complete."""
        return [step.estimate for step in self._engine.push(block)]

    def flush(self) -> list[Estimate]:
        """Ends the input, so that what is pushed next starts fresh, with time running on.

        The list is empty: `push` holds no complete window back, and part of one gives no estimate.
        """
        self.reset(self._engine.time)
        return []

    def reset(self, time: float = 0.0) -> None:
        """Forgets everything. The next sample is at `time`."""
        if not math.isfinite(time):
            raise ArgumentError(f"time must be a number of seconds, not {time}")
        self._engine = Engine(
            self.model,
            self.sample_rate,
            self.channels,
            rate=self.rate,
            origin=time,
            explain=self._explain,
        )


def track(
    path: Audio,
    *,
    sample_rate: float | None = None,
    rate: int = 1,
    model: Model | str | Path | None = None,
    start: float = 0.0,
    duration: float | None = None,
    assume_music: bool = False,
    explain: bool = False,
    offline: bool = False,
) -> Iterator[Estimate]:
    """The trace of a file or of samples, or of `duration` seconds from `start`.

    It is what live input would give, in constant memory. `offline` uses what follows each moment
    as well.
    """
    with open_audio(path, sample_rate, start=start, duration=duration) as audio:
        model = load_model(model, assume_music=assume_music)
        if offline:
            from livemer.offline import offline_trace

            yield from offline_trace(audio, model, check_rate(rate), start, explain=explain)
            return
        shape = audio.sample_rate, audio.channels
        engine = Engine(model, *shape, rate=check_rate(rate), origin=start, explain=explain)
        with closing(engine.follow(audio)) as steps:
            yield from (step.estimate for step in steps)
