"""The one causal engine: samples in; windows, contexts and estimates out."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from numpy.typing import ArrayLike

from livemer.arrays import Array
from livemer.audio import TICKS_PER_SECOND
from livemer.audio.file import AudioFile
from livemer.audio.sound import AudioArray
from livemer.errors import ArgumentError
from livemer.estimate import RATES, Estimate
from livemer.features.front_end import FrontEnd
from livemer.features.stream import WindowStream
from livemer.model import Model
from livemer.model.context import Context
from livemer.mood import MoodHold


class Step(NamedTuple):
    whole_second: bool
    window: Array
    context: Context
    estimate: Estimate


def check_rate(rate: int) -> int:
    if rate not in RATES:
        raise ArgumentError(f"rate must be one of {', '.join(map(str, RATES))}, not {rate}")
    return int(rate)


class Engine:
    """Follows one stream from `origin` seconds. `extra` front ends add columns to its windows."""

    def __init__(
        self,
        model: Model,
        sample_rate: float,
        channels: int,
        *,
        rate: int,
        origin: float,
        explain: bool = False,
        extra: Sequence[FrontEnd] = (),
    ) -> None:
        self._model, self._origin, self._explain = model, origin, explain
        self._windows = WindowStream([*model.front_ends, *extra], sample_rate, channels, rate=rate)
        self._context, self._hold = model.context_filter(), MoodHold()

    @property
    def time(self) -> float:
        """Of the next sample."""
        return self._origin + self._windows.mono.seconds

    def push(self, block: ArrayLike) -> Iterator[Step]:
        return self._steps(self._windows.push(block))

    def follow(self, audio: AudioFile | AudioArray) -> Generator[Step]:
        """All of a recording. Close this before the recording."""
        with closing(self._windows.follow(audio.blocks())) as batches:
            yield from self._steps(batches)
        if self._windows.mono.seconds < 1:
            raise audio.too_short()

    def _steps(self, batches: Iterable[tuple[range, Array]]) -> Iterator[Step]:
        for ticks, windows in batches:
            shares = [((tick - 1) % TICKS_PER_SECOND + 1) / TICKS_PER_SECOND for tick in ticks]
            times = [round(self._origin + tick / TICKS_PER_SECOND, 6) for tick in ticks]
            contexts = self._context.push(windows, shares)
            estimates = self._model.predict(times, contexts, explain=self._explain)
            for share, window, context, estimate in zip(
                shares, windows, contexts, estimates, strict=True
            ):
                whole = share == 1
                yield Step(whole, window, context, self._hold(estimate, whole_second=whole))
