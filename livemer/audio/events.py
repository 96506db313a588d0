"""What a live source tells the session that follows it."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, Protocol

from livemer.arrays import Array

InputStatus = Literal["ok", "lost", "paused", "ended"]
SourceKind = Literal["device", "system", "pipe", "playback"]

BLOCKS_PER_SECOND = 20
"""A multiple of every rate of estimates, so that a window ends where a block does."""
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Start:
    """The blocks that follow owe nothing to earlier ones, and begin at `time` seconds."""

    name: str
    sample_rate: int
    channels: int
    time: float = 0.0
    length: float | None = None
    """Where the piece will end, if it is one."""
    run_up: float = 0.0
    """The first so many seconds are not played: they only give the tracker its context."""
    is_file: bool = False
    is_seek: bool = False
    """Whether the piece is the one that was playing."""

    @property
    def title(self) -> str:
        """For viewers, who should not see the folders that a file is in."""
        return PurePath(self.name).name if self.is_file else self.name


@dataclass(frozen=True)
class Gap:
    """Samples were lost, but few enough for the music to count as going on."""

    seconds: float


@dataclass(frozen=True)
class Overflow:
    """Samples came faster than they were taken."""


@dataclass(frozen=True)
class Status:
    input: InputStatus


@dataclass(frozen=True)
class Notice:
    message: str


Event = Array | Start | Gap | Overflow | Status | Notice
"""An array is a block of float32 samples, of shape (n, channels)."""


class Source(Protocol):
    kind: SourceKind

    def events(self) -> Generator[Event | None]:
        """Events as they happen, and None at least every `POLL_SECONDS` while nothing does."""

    def close(self) -> None: ...
