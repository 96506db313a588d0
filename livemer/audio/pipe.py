"""Audio that another program writes to a pipe."""

import os
import queue
import re
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np

from livemer.arrays import Array
from livemer.audio.container import audio_stream, open_container, packets_of
from livemer.audio.device import chosen_channels
from livemer.audio.events import POLL_SECONDS, Event, SourceKind, Start, Status
from livemer.audio.mono import as_float, check_format
from livemer.audio.ogg import Chain
from livemer.audio.timeline import decode
from livemer.errors import LivemerError

NAME = "standard input"
SAMPLE_TYPES = {"u8": "u1", "s16le": "<i2", "s32le": "<i4", "f32le": "<f4", "f64le": "<f8"}

_STALL_SECONDS = 1.5  # Ogg arrives a second at a time.
_READ_BYTES = 1 << 16
_QUEUE_BLOCKS = 16
_LONGEST_HEADER = 1 << 20
_ENDLESS = 0x7F00_0000  # A program that cannot know a WAV's length states 0, or a size above this.
_SEND_WAV = "send WAV, with `ffmpeg -i IN -f wav -`"
_NOT_A_STREAM = f"{NAME} is not a stream of audio: {_SEND_WAV}, or describe it with --raw"
_BROKE_OFF = f"{NAME} is damaged or changed its format midway: {_SEND_WAV}"
# FFmpeg would otherwise study five seconds of the stream before it gave the first sample.
_OPTIONS = {"analyzeduration": "1", "max_probe_packets": "1"}


@dataclass(frozen=True)
class RawFormat:
    sample_type: str
    sample_rate: int
    channels: int

    @classmethod
    def parse(cls, text: str) -> RawFormat:
        found = re.fullmatch(rf"({'|'.join(SAMPLE_TYPES)}):(\d{{1,9}}):(\d{{1,9}})", text)
        if not found:
            raise LivemerError(
                f"'{text}' is not TYPE:RATE:CHANNELS, such as s16le:48000:2 "
                f"(the types are {', '.join(SAMPLE_TYPES)})"
            )
        check_format(int(found[2]), int(found[3]))
        return cls(found[1], int(found[2]), int(found[3]))


class _Reader:
    """Gives what has arrived without waiting for more, and remembers how the stream began."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.beginning: bytes | None = b""

    def read(self, size: int) -> bytes:
        data = os.read(self._descriptor, size)
        if self.beginning is not None:
            self.beginning = (
                self.beginning + data if len(self.beginning) < _LONGEST_HEADER else None
            )
        return data


class PipeSource:
    """Nothing in a pipe is lost by waiting, so time is the count of samples, at any pace."""

    kind: SourceKind = "pipe"

    def __init__(
        self, descriptor: int, *, raw: RawFormat | None = None, channels: Sequence[int] = ()
    ) -> None:
        self._reader, self._raw, self._channels = _Reader(descriptor), raw, channels
        self._seconds = 0.0
        self._events: queue.Queue[Start | Array | Exception | None] = queue.Queue(_QUEUE_BLOCKS)

    def close(self) -> None:
        """The reading thread cannot be woken from the pipe, and ends with the process."""

    def events(self) -> Generator[Event | None]:
        threading.Thread(target=self._read_all, daemon=True).start()
        heard_at = time.monotonic()
        while True:
            try:
                event = self._events.get(timeout=POLL_SECONDS)
            except queue.Empty:
                yield Status("lost") if time.monotonic() - heard_at > _STALL_SECONDS else None
                continue
            if event is None:
                return
            if isinstance(event, Exception):
                raise event
            yield event
            heard_at = time.monotonic()

    def _read_all(self) -> None:
        try:
            blocks = self._raw_blocks(self._raw) if self._raw else self._decoded_blocks()
            for event in self._announced(blocks):
                self._events.put(event)
            self._events.put(None)
        except av.FFmpegError:
            self._events.put(LivemerError(_BROKE_OFF if self._seconds else _NOT_A_STREAM))
        except Exception as error:
            self._events.put(error)

    def _announced(self, blocks: Iterator[tuple[int, Array]]) -> Iterator[Start | Array]:
        """The blocks, with a Start before the first and wherever the format changes."""
        shape = None
        for rate, block in blocks:
            if self._channels:
                block = block[:, chosen_channels(self._channels, block.shape[1], NAME)]
            if shape != (rate, block.shape[1]):
                shape = rate, block.shape[1]
                check_format(*shape)
                yield Start(NAME, *shape, time=round(self._seconds, 1))
            self._seconds += len(block) / rate
            yield block
        if shape is None:
            raise LivemerError(f"{NAME} ended before any audio came: {_SEND_WAV}")
        if self._seconds < 1 - 1e-6:
            raise LivemerError(f"{NAME} ended within the second that one estimate needs")

    def _raw_blocks(
        self, raw: RawFormat, data: bytes = b"", size: float = np.inf
    ) -> Iterator[tuple[int, Array]]:
        sample_type = np.dtype(SAMPLE_TYPES[raw.sample_type])
        frame_bytes = sample_type.itemsize * raw.channels
        while size >= frame_bytes:
            if whole := int(min(len(data), size)) // frame_bytes * frame_bytes:
                samples = np.frombuffer(data[:whole], sample_type).reshape(-1, raw.channels)
                yield raw.sample_rate, as_float(samples)
                data, size = data[whole:], size - whole
            elif more := self._reader.read(_READ_BYTES):
                data += more
            else:
                return

    def _decoded_blocks(self) -> Iterator[tuple[int, Array]]:
        chain = Chain(self._reader.read)
        chain.next_link()
        yield from self._link_blocks(chain)
        while chain.is_ogg and chain.next_link():
            with suppress(av.FFmpegError):  # One bad song does not end the broadcast.
                yield from self._link_blocks(chain)

    def _link_blocks(self, chain: Chain) -> Iterator[tuple[int, Array]]:
        with open_container(chain, **_OPTIONS) as container:
            try:
                stream = audio_stream(container)
            except LivemerError as error:
                raise LivemerError(f"{NAME} {error}") from None
            decoder = stream.codec_context
            sample_type = decoder.name.removeprefix("pcm_")
            is_plain = container.format.name == "wav" and sample_type in SAMPLE_TYPES
            converter, shape = av.AudioResampler("flt"), None
            for packet in packets_of(container, stream, lambda: chain.position):
                if is_plain and packet.pos and (beginning := self._reader.beginning):
                    # Read directly, samples do not wait for the rest of FFmpeg's packet.
                    size = int.from_bytes(beginning[packet.pos - 4 : packet.pos], "little")
                    raw = RawFormat(sample_type, decoder.sample_rate, decoder.layout.nb_channels)
                    yield from self._raw_blocks(
                        raw, beginning[packet.pos :], size if 0 < size < _ENDLESS else np.inf
                    )
                    return
                is_plain = False
                for frame in decode(packet) or ():
                    rate, channels = frame.sample_rate, frame.layout.nb_channels
                    if shape != (shape := (rate, frame.layout.name, frame.format.name)):
                        converter = av.AudioResampler("flt")
                    for part in converter.resample(frame):
                        yield rate, part.to_ndarray().reshape(-1, channels)
