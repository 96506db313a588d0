"""A sound card's input, kept open for as long as the show lasts."""

import math
import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.audio import loopback, portaudio, pulse
from livemer.audio.clock import SampleClock
from livemer.audio.events import (
    BLOCKS_PER_SECOND,
    POLL_SECONDS,
    Event,
    Gap,
    Overflow,
    SourceKind,
    Start,
    Status,
)
from livemer.audio.inputs import Input, same_input
from livemer.errors import LivemerError

_BUFFER_SECONDS = 0.1
_QUEUE_SECONDS = 2
_LONGEST_GAP_SECONDS = 3.0  # After a longer one, it may well be other music.
_STALL_SECONDS = 1.0
_GIVE_UP_SECONDS = 4.0  # A sound server that was idle can take 2 s to send its first block.
_RETRY_SECONDS = 0.5


def chosen_channels(numbers: Sequence[int], available: int, name: str) -> list[int]:
    """Column indices for channels that are numbered from 1."""
    if max(numbers) > available:
        raise LivemerError(f"{name} has no channel {max(numbers)}: it has {available}")
    return [number - 1 for number in numbers]


@dataclass
class _Opening:
    """One spell of a device being open."""

    input: Input
    channels: int
    columns: list[int]
    clock: SampleClock = field(default_factory=SampleClock)
    heard_at: float = field(default_factory=time.monotonic)
    overflows: int = 0
    begins: float = 0.0

    def time_at(self, moment: float) -> float:
        """The session's time at a moment of the monotonic clock."""
        return max(0.0, self.begins + moment - self.clock.origin)


class DeviceSource:
    """Opens `first` at once, and again whenever it has gone and come back.

    `find_again` gives the input to open then; by default, the one of the same name. PortAudio is
    handled on a thread of its own, because any call to it can block for good.
    """

    def __init__(
        self,
        first: Input,
        *,
        channels: Sequence[int] = (),
        find_again: Callable[[], Input] | None = None,
    ) -> None:
        self.kind: SourceKind = "system" if first.hears_the_output else "device"
        self._channels = channels
        self._find_again = find_again or (lambda: same_input(first))
        self._blocks: queue.SimpleQueue[tuple[_Opening, bytes]] = queue.SimpleQueue()
        self._closed = threading.Event()
        opened: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self._keeper = threading.Thread(target=self._keep_open, args=(first, opened), daemon=True)
        self._keeper.start()
        if error := opened.get():
            raise error

    def close(self) -> None:
        self._closed.set()
        portaudio.wait_for_closing(self._keeper)

    def events(self) -> Generator[Event | None]:
        current: _Opening | None = None
        overflows = 0
        heard_at = time.monotonic()
        while True:
            try:
                opening, data = self._blocks.get(timeout=POLL_SECONDS)
            except queue.Empty:
                yield Status("lost") if time.monotonic() - heard_at > _STALL_SECONDS else None
                continue
            heard_at = time.monotonic()
            block = np.frombuffer(data, np.float32).reshape(-1, opening.channels)
            seconds = len(block) / opening.input.sample_rate
            gap = opening.clock.admit(seconds, heard_at)
            if gap is None:
                yield None
                continue
            if opening is not current:
                opening.begins = current.time_at(heard_at - seconds) if current else 0.0
                current, overflows, gap = opening, 0, math.inf
            elif gap or opening.overflows > overflows:
                overflows = opening.overflows
                yield Overflow()
            yield from self._after(gap, opening, opening.time_at(heard_at - seconds))
            yield self._wanted(block, opening)

    @staticmethod
    def _after(gap: float, opening: _Opening, elapsed: float) -> Iterator[Event]:
        if gap > _LONGEST_GAP_SECONDS:
            name, rate = opening.input.name, opening.input.sample_rate
            yield Start(name, rate, len(opening.columns), time=round(elapsed, 1))
        elif gap:
            yield Gap(gap)

    @staticmethod
    def _wanted(block: Array, opening: _Opening) -> Array:
        return block if opening.columns == [*range(opening.channels)] else block[:, opening.columns]

    def _keep_open(self, first: Input, opened: queue.SimpleQueue[Exception | None]) -> None:
        loopback.join_com()
        with ExitStack() as stack:
            try:
                watch = self._open(first, stack)
            except Exception as error:
                opened.put(error)
                return
            opened.put(None)
            watch()
        while not self._closed.wait(_RETRY_SECONDS):
            with (
                suppress(LivemerError, OSError, portaudio.sounddevice().PortAudioError),
                ExitStack() as stack,
            ):
                portaudio.rescan()
                self._open(self._find_again(), stack)()

    def _open(self, chosen: Input, stack: ExitStack) -> Callable[[], None]:
        """Starts a stream, and gives a function that returns when it should be closed."""
        count = min(2, chosen.channels)
        columns = [*range(count)]
        if self._channels:
            columns = chosen_channels(self._channels, chosen.channels, chosen.name)
            count = max(count, *self._channels)
        # Asked for fewer channels than there are, a sound server mixes them and WASAPI refuses.
        if chosen.route in ("wasapi", "loopback") or (self._channels and chosen.route == "pulse"):
            count = chosen.channels
        opening = _Opening(chosen, count, columns)

        def copy(data: Any, overflows: int = 0) -> None:
            opening.heard_at = time.monotonic()
            opening.overflows += overflows
            if self._blocks.qsize() < _QUEUE_SECONDS * BLOCKS_PER_SECOND:
                self._blocks.put((opening, bytes(data)))

        changes = None
        if chosen.route == "pulse":
            os.environ["PULSE_SOURCE"] = chosen.name
            changes = stack.enter_context(closing(pulse.Changes()))
        if chosen.route == "loopback":
            stream: Any = stack.enter_context(closing(loopback.LoopbackStream(chosen.name, copy)))
        else:
            stream = _portaudio_stream(chosen, count, copy, stack)

        def watch() -> None:
            pause = POLL_SECONDS if changes else _RETRY_SECONDS
            while not self._closed.wait(pause) and stream.active:
                if time.monotonic() - opening.heard_at > _GIVE_UP_SECONDS:
                    return
                may_have_moved = changes.happened() if changes else chosen.route == "loopback"
                if may_have_moved and not self._is_still_right(chosen):
                    return

        return watch

    def _is_still_right(self, chosen: Input) -> bool:
        try:
            return self._find_again().name == chosen.name
        except LivemerError:
            return False


def _portaudio_stream(
    chosen: Input, channels: int, copy: Callable[[Any, int], None], stack: ExitStack
) -> Any:
    module = portaudio.sounddevice()
    try:
        stream = module.RawInputStream(
            chosen.sample_rate,
            math.ceil(chosen.sample_rate / BLOCKS_PER_SECOND),
            chosen.index,
            channels,
            "float32",
            _BUFFER_SECONDS,
            callback=lambda data, _frames, _time, status: copy(data, status.input_overflow),
        )
        stack.callback(stream.close)
        stream.start()
    except module.PortAudioError as error:
        raise LivemerError(
            f"cannot open {chosen.name} ({error.args[0]}): close any program that holds it, "
            "or pick another from `livemer devices`"
        ) from error
    return stream
