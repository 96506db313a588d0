"""Playing pieces, as a live source whose blocks arrive as they are heard."""

import itertools
import math
import queue
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from livemer.arrays import Array
from livemer.audio.events import BLOCKS_PER_SECOND, Event, Notice, SourceKind, Start, Status
from livemer.audio.speaker import Speaker
from livemer.errors import LivemerError

_AHEAD_SECONDS = 1.0
_RUN_UP_SECONDS = 20


class Sound(Protocol):
    sample_rate: int
    channels: int
    length: float | None

    def blocks(self) -> Iterator[Array]: ...


@dataclass(frozen=True)
class Piece:
    name: str
    open: Callable[[float], AbstractContextManager[Sound]]
    """Gives the sound from so many seconds on."""


class Player:
    """Plays each piece from `start`, for `duration`. The controls may be used from any thread."""

    kind: SourceKind = "playback"

    def __init__(
        self,
        pieces: Sequence[Piece],
        *,
        start: float = 0.0,
        duration: float | None = None,
        mute: bool = False,
        loop: bool = False,
    ) -> None:
        self.failures: dict[str, LivemerError] = {}
        self._pieces, self._loop = pieces, loop
        self._start, self._end = start, start + (duration or math.inf)
        self._speaker = Speaker(mute=mute)
        self._known_silent = mute
        self._seeks: queue.SimpleQueue[float] = queue.SimpleQueue()

    def toggle_pause(self) -> None:
        self._speaker.paused = not self._speaker.paused

    def seek_by(self, seconds: float) -> None:
        """Past the end is the next piece; before the start is the start."""
        self._seeks.put(seconds)

    def close(self) -> None:
        self._speaker.close()

    def events(self) -> Generator[Event | None]:
        for piece in itertools.cycle(self._pieces) if self._loop else self._pieces:
            if all(each.name in self.failures for each in self._pieces):
                return
            position: float | None = self._start
            is_seek = False
            try:
                while position is not None and piece.name not in self.failures:
                    position = yield from self._play(piece, position, is_seek)
                    is_seek = True
            except LivemerError as error:
                self.failures[piece.name] = error
                yield Notice(str(error))

    def _play(
        self, piece: Piece, position: float, is_seek: bool
    ) -> Generator[Event | None, None, float | None]:
        """Plays until the end, or until a seek, whose target it returns."""
        self._speaker.clear()
        run_up = min(_RUN_UP_SECONDS, round(position - self._start))
        with piece.open(position - run_up) as sound:
            rate, end = sound.sample_rate, min(self._end, sound.length or math.inf)
            length = end if end < math.inf else None
            if position >= end and position == self._start:
                raise LivemerError(f"{piece.name}: ends before {position:g} s")
            span = position - run_up, length, run_up
            yield Start(piece.name, rate, sound.channels, *span, is_file=True, is_seek=is_seek)
            blocks = _short_blocks(sound, (self._end - position + run_up) * rate)
            yield from itertools.islice(blocks, run_up * BLOCKS_PER_SECOND)
            ended = False
            while not ended or self._speaker.seconds_ahead:
                while not ended and self._speaker.seconds_ahead < _AHEAD_SECONDS:
                    block = next(blocks, None)
                    self._speaker.add(block, rate)
                    ended = block is None
                heard = self._speaker.heard()
                if heard is None:
                    yield Status("paused") if self._speaker.paused else None
                for block in heard or ():
                    position += len(block) / rate
                    yield block
                if self._speaker.is_silent and not self._known_silent:
                    self._known_silent = True
                    yield Notice("there is no sound output: playing silently")
                if not self._seeks.empty():
                    while not self._seeks.empty():
                        position = max(self._start, position + self._seeks.get())
                    return self._start + round(position - self._start) if position < end else None
        return None


def _short_blocks(sound: Sound, most: float) -> Iterator[Array]:
    """At most `most` samples, in exactly `BLOCKS_PER_SECOND` blocks a second."""
    held, given, count = np.zeros((0, sound.channels), np.float32), 0, 0
    for block in sound.blocks():
        held = np.concatenate([held, block[: round(min(len(block), most - given - len(held)))]])
        while len(held) >= (
            size := -(-(count + 1) * sound.sample_rate // BLOCKS_PER_SECOND) - given
        ):
            yield held[:size]
            held, given, count = held[size:], given + size, count + 1
        if given + len(held) >= most - 0.5:
            break
    if len(held):
        yield held
