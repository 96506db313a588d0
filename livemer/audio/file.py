"""Decoding an audio or video file into blocks of samples."""

import math
import os
import stat
import warnings
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO, Self

import av
import numpy as np

from livemer.arrays import Array
from livemer.audio.container import Container, audio_stream, open_container, packets_of
from livemer.audio.mono import check_format
from livemer.audio.ogg import link_starts
from livemer.audio.timeline import Silence, decode, frames_and_silences
from livemer.errors import LivemerError, LivemerWarning

_PLAYLIST_HEADS = (b"#extm3u", b"[playlist]", b"ffconcat")
_BLOCK_VALUES = 3 << 18  # About nine seconds of CD audio: fewer calls, and still in the cache.
_SEEK_LEAD_SECONDS = 1.0  # Decoders need a run-up before their output is right.
_LEAST_DELAY_SECONDS = 0.1  # Less, before the first sound, is an encoder's own.


class AudioFile:
    """The main audio stream of a file, from `start` seconds on, for `duration` seconds.

    Times are a player's: where a file has no sound, or has lost it, there is silence.
    """

    def __init__(
        self, path: str | Path, *, start: float = 0.0, duration: float | None = None
    ) -> None:
        self.path, self._start, self._duration = path, start, duration
        with ExitStack() as opened, self._naming_the_file():
            if stat.S_ISFIFO(os.stat(path).st_mode):
                raise LivemerError("is a pipe: send it to `livemer listen -`")
            self._file = file = opened.enter_context(open(path, "rb"))
            if not file.peek(1):
                raise LivemerError("is empty")
            if file.peek(1).removeprefix(BOM_UTF8).lower().startswith(_PLAYLIST_HEADS):
                raise LivemerError("is a playlist, which livemer does not follow: name its songs")
            self._links = list(pairwise([*link_starts(file.read), file.seek(0, os.SEEK_END)]))
            self._lengths = [*map(self._length_of, self._links)] if len(self._links) > 1 else []
            self.length: float | None = sum(self._lengths) or None
            self._first_time: float | None = None
            events = opened.enter_context(closing(self._decoded()))
            # Only the first frame tells the true format.
            first = next((event for event in events if isinstance(event, av.AudioFrame)), None)
            if first is None:
                raise LivemerError("holds no audio that can be decoded")
            self._layout, self._events = first.layout, chain([first], events)
            self.sample_rate, self.channels = first.sample_rate, first.layout.nb_channels
            check_format(self.sample_rate, self.channels)
            self._block = min(_BLOCK_VALUES // self.channels, 10 * self.sample_rate)
            self._close = opened.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    def blocks(self) -> Iterator[Array]:
        """float32 blocks of shape (n, channels), at `sample_rate` even if the file's changes."""
        delay = (self._first_time or 0) - self._start
        skip = max(0, round(-delay * self.sample_rate))
        end = math.inf if self._duration is None else skip + self._duration * self.sample_rate
        position = 0
        with self._naming_the_file("is damaged midway, or joins streams of different formats"):
            for block in chain(self._silence(delay), self._converted()):
                wanted = block[max(0, skip - position) : round(min(len(block), end - position))]
                if len(wanted):
                    yield wanted
                position += len(block)
                if position >= end:
                    return

    def packets(self) -> Iterator[av.Packet]:
        """The undecoded audio, which stays the same when tags change. Instead of `blocks`.

        Libraries know their songs by a hash of these, so which ones they are must not change.
        """
        part = _Part(self._file, 0, self._links[-1][1])
        with self._naming_the_file(), open_container(part) as container:
            packets = packets_of(container, audio_stream(container), part.tell)
            opening: deque[av.Packet] = deque(maxlen=8)
            for packet in packets:
                opening.append(packet)
                if decode(packet):
                    break
            yield from chain(opening, packets)

    def too_short(self) -> LivemerError:
        part = f" from {self._start:g} s on" if self._start else ""
        part = " in the chosen part" if self._duration is not None and self._duration < 1 else part
        return LivemerError(f"{self.path}: has less than the second of audio that is needed{part}")

    @contextmanager
    def _naming_the_file(
        self, fault: str = "is damaged, or is not audio or video"
    ) -> Iterator[None]:
        try:
            yield
        except LivemerError as error:
            raise LivemerError(f"{self.path}: {error}") from None
        except av.FFmpegError as error:
            raise LivemerError(f"{self.path}: {fault}") from error
        except OSError as error:
            raise LivemerError(f"{self.path}: {error.strerror}") from error

    def _length_of(self, link: tuple[int, int]) -> float:
        with suppress(av.FFmpegError), open_container(_Part(self._file, *link)) as container:
            return _length(container) or 0.0
        return 0.0  # A recording that was stopped within a link's headers.

    def _decoded(self) -> Generator[av.AudioFrame | Silence]:
        """From shortly before `start`. Sets `_first_time`, and for a plain file its `length`."""
        offset, last = 0.0, max(0.0, min(self._start, self.length or 0) - _SEEK_LEAD_SECONDS)
        for link, length in zip(self._links, self._lengths or [math.inf], strict=True):
            if offset + length > last and length:
                yield from self._decoded_link(_Part(self._file, *link), offset)
            offset += length

    def _decoded_link(self, part: _Part, offset: float) -> Iterator[av.AudioFrame | Silence]:
        with open_container(part) as container, open(self.path, "rb") as raw:
            stream, length = audio_stream(container), _length(container)
            self.length = self.length or length
            origin = (container.start_time or 0) / av.time_base
            target = min(self._start - offset, length or 0) - _SEEK_LEAD_SECONDS
            packets = packets_of(container, stream, part.tell)
            for event in frames_and_silences(
                container, packets, raw, origin + target if target > 0 else 0
            ):
                if self._first_time is None and isinstance(event, Silence):
                    offset += event.seconds
                elif self._first_time is None and isinstance(event, av.AudioFrame):
                    time = (event.time or origin) - origin
                    is_late = _LEAST_DELAY_SECONDS < time < (length or math.inf)
                    self._first_time = offset + (time if target > 0 or is_late else 0.0)
                yield event

    def _converted(self) -> Iterator[Array]:
        """Frames are pooled first, since converting each would cost as much as decoding it."""
        run, is_damaged = self._new_run(), False
        for event in self._events:
            if isinstance(event, Silence) or not run.takes(event):
                yield from run.drain(last=True)
                run = self._new_run()
                if isinstance(event, av.AudioFrame):
                    run.takes(event)
                    continue
                if event.lost and not is_damaged:
                    is_damaged = True
                    message = f"{self.path}: is damaged: what is lost counts as silence"
                    warnings.warn(LivemerWarning(message), stacklevel=1)
                yield from self._silence(event.seconds)
            if run.pool.samples >= self._block:
                yield from run.drain(last=False)
        yield from run.drain(last=True)

    def _silence(self, seconds: float) -> Iterator[Array]:
        samples = round(seconds * self.sample_rate)
        for done in range(0, samples, self._block):
            yield np.zeros((min(self._block, samples - done), self.channels), np.float32)

    def _new_run(self) -> _Run:
        return _Run(av.AudioResampler("flt", self._layout, self.sample_rate), self.channels)


def _length(container: Container) -> float | None:
    return container.duration / av.time_base if container.duration else None


class _Part:
    """A stretch of a file as a file of its own, in which a damaged header can seek anywhere."""

    def __init__(self, file: BinaryIO, start: int, stop: int) -> None:
        self.name = file.name
        self._file, self._start, self._size, self._position = file, start, stop - start, 0

    def read(self, size: int) -> bytes:
        if self._position >= self._size:
            return b""
        self._file.seek(self._start + self._position)
        data = self._file.read(min(size, self._size - self._position))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position


class _Run:
    """Consecutive frames of one format."""

    def __init__(self, converter: av.AudioResampler, channels: int) -> None:
        self.pool, self._converter, self._channels = av.AudioFifo(), converter, channels

    def takes(self, frame: av.AudioFrame) -> bool:
        frame.pts = None
        try:
            self.pool.write(frame)
        except ValueError:  # The rate, layout or sample format has changed.
            return False
        return True

    def drain(self, *, last: bool) -> Iterator[Array]:
        frames = self._converter.resample(self.pool.read()) if self.pool.samples else []
        if last:
            frames += self._converter.resample(None)
        yield from (frame.to_ndarray().reshape(-1, self._channels) for frame in frames)
