"""Decoding an audio or video file into blocks of samples."""

import math
import os
import stat
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self

import av
import numpy as np

from livemer.arrays import Array
from livemer.audio.mono import check_format
from livemer.errors import LivemerError

# Playlists are left out, and so is every protocol: a file cannot make FFmpeg open anything else.
SELF_CONTAINED = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,eac3,flac,flv,g722,matroska,"
    "mov,mp3,mpeg,mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
# A tag that is not UTF-8 would stop av 18. From 19 on this is its way, and the option is gone.
LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
_PLAYLIST_HEADS = (b"#extm3u", b"[playlist]", b"ffconcat")
_BLOCK_VALUES = 3 << 18  # About nine seconds of CD audio: fewer calls, and still in the cache.
_SEEK_LEAD_SECONDS = 1.0  # Decoders need a run-up before their output is right.
_GAP_SECONDS = (0.1, 60.0)  # Shorter is timestamp jitter; longer is a clock that was reset.


class AudioFile:
    """The main audio stream of a file, from `start` seconds on, for `duration` seconds."""

    def __init__(
        self, path: str | Path, *, start: float = 0.0, duration: float | None = None
    ) -> None:
        self.path, self._start, self._duration = path, start, duration
        with ExitStack() as opened, self._naming_the_file():
            if stat.S_ISFIFO(os.stat(path).st_mode):
                raise LivemerError("is a pipe: send it to `livemer listen -`")
            file = opened.enter_context(open(path, "rb"))
            if not file.peek(1):
                raise LivemerError("is empty")
            if file.peek(1).removeprefix(BOM_UTF8).lower().startswith(_PLAYLIST_HEADS):
                raise LivemerError("is a playlist, which livemer does not follow: name its songs")
            self._container = opened.enter_context(
                av.open(file, "r", container_options=SELF_CONTAINED, **LENIENT_TAGS)
            )
            stream = self._container.streams.best("audio")
            if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
                raise LivemerError("has no audio stream that can be decoded")
            self._stream = stream
            ticks = self._container.duration
            self.length = ticks / av.time_base if ticks else None
            tags = stream.metadata | self._container.metadata
            self.tags = {
                name.lower(): value.encode(errors="replace").decode()
                for name, value in tags.items()
            }
            self._frames = self._from_start()
            self._close = opened.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    def blocks(self) -> Iterator[Array]:
        """float32 blocks of shape (n, channels), at `sample_rate` even if the file's changes."""
        skip = max(0, round((self._start - self._first_time) * self.sample_rate))
        end = math.inf if self._duration is None else skip + self._duration * self.sample_rate
        position = 0
        with self._naming_the_file("is damaged midway, or joins streams of different formats"):
            for block in self._converted():
                wanted = block[max(0, skip - position) : round(min(len(block), end - position))]
                if len(wanted):
                    yield wanted
                position += len(block)
                if position >= end:
                    return

    def packets(self) -> Iterator[av.Packet]:
        """The undecoded audio, which stays the same when tags change. Instead of `blocks`."""
        with self._naming_the_file():
            yield from chain(self._opening_packets, self._packets)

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

    def _from_start(self) -> Iterator[av.AudioFrame]:
        """Decodes the first frame, since only it tells the true format."""
        time_base, origin = self._stream.time_base or 1, self._stream.start_time or 0
        target = min(self._start, self.length or 0) - _SEEK_LEAD_SECONDS
        if target > 0:
            self._container.seek(origin + int(target / time_base), stream=self._stream)
        self._packets = self._container.demux(self._stream)
        self._opening_packets: deque[av.Packet] = deque(maxlen=8)
        for packet in self._packets:
            self._opening_packets.append(packet)
            if frames := self._decoded(packet):
                break
        else:
            raise LivemerError("holds no audio that can be decoded")
        first = frames[0]
        self._first_time = float(((first.pts or 0) - origin) * time_base) if target > 0 else 0.0
        self._layout = first.layout
        self.sample_rate, self.channels = first.sample_rate, first.layout.nb_channels
        check_format(self.sample_rate, self.channels)
        self._block = min(_BLOCK_VALUES // self.channels, 10 * self.sample_rate)
        return chain(frames, chain.from_iterable(map(self._decoded, self._packets)))

    def _decoded(self, packet: av.Packet) -> list[av.AudioFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            return []  # A damaged packet; the timestamps of the next ones show the gap.

    def _converted(self) -> Iterator[Array]:
        """Frames are pooled first, since converting each would cost as much as decoding it."""
        unit = float(self._stream.time_base or 0)
        run, due = self._new_run(), math.inf
        for frame in self._frames:
            time = due if frame.pts is None else frame.pts * unit
            gap, due = time - due, time + frame.samples / frame.sample_rate
            lost = _GAP_SECONDS[0] < gap < _GAP_SECONDS[1]
            if lost or not run.takes(frame):
                yield from run.drain(last=True)
                if lost:
                    yield from self._silence(round(gap * self.sample_rate))
                run = self._new_run()
                run.takes(frame)
            if run.pool.samples >= self._block:
                yield from run.drain(last=False)
        yield from run.drain(last=True)

    def _silence(self, samples: int) -> Iterator[Array]:
        for done in range(0, samples, self._block):
            yield np.zeros((min(self._block, samples - done), self.channels), np.float32)

    def _new_run(self) -> "_Run":
        return _Run(av.AudioResampler("flt", self._layout, self.sample_rate), self.channels)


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
