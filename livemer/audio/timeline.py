"""Decoding a stream into frames, with the silences that keep them where a player would."""

import math
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple, cast

import av

from livemer.audio.container import Container, audio_stream

_JITTER_SECONDS = 0.1
_CLOCK_RESET_SECONDS = 60.0  # In a broadcast stream, a longer jump is no pause.
_LONGEST_PAUSE_SECONDS = 6 * 3600.0
_UNBROKEN_FORMATS = ("flac", "ogg")  # Nothing but damage leaves a gap in these.
_BARE_FORMATS = ("aac", "ac3", "dts", "eac3", "mp3")  # Only the count of bytes tells their time.
_LARGEST_FRAME_BYTES = 1 << 14
_TAG_MARKS = (b"ID3\x02", b"ID3\x03", b"ID3\x04", b"APETAGEX")
_SEARCH_BYTES = 1 << 16


class Silence(NamedTuple):
    seconds: float
    lost: bool
    """Whether sound was there before the file was damaged."""


def frames_and_silences(
    container: Container, packets: Iterable[av.Packet], raw: BinaryIO, since: float
) -> Iterator[av.AudioFrame | Silence]:
    """From about `since` seconds of the container's clock. `raw` is a second way to its bytes.

    The silences before the first frame are those that its own timestamp leaves out.
    """
    if container.format.name in _BARE_FORMATS:
        return _by_bytes(packets, raw if container.format.name == "aac" else None, since)
    if since > 0:
        stream = audio_stream(container)
        container.seek(int(since / (stream.time_base or 1)), stream=stream)
    return _by_timestamps(container, packets)


def decode(packet: av.Packet) -> list[av.AudioFrame] | None:
    """None for a damaged packet."""
    try:
        return cast(list[av.AudioFrame], packet.decode())
    except av.FFmpegError:
        return None


def _by_timestamps(
    container: Container, packets: Iterable[av.Packet]
) -> Iterator[av.AudioFrame | Silence]:
    """A jump is believed once the next frame goes on from it, and if the file lasts that long."""
    may_reset = container.format.flags & cast(int, av.format.Flags.ts_discont.value)
    longest = _CLOCK_RESET_SECONDS if may_reset else _LONGEST_PAUSE_SECONDS
    end = ((container.start_time or 0) + (container.duration or math.inf)) / av.time_base + 1
    held: tuple[av.AudioFrame, float] | None = None
    due, lag, damaged = math.nan, 0.0, False
    for packet in packets:
        frames = decode(packet)
        damaged |= frames is None
        for frame in frames or ():
            time = due if frame.time is None else frame.time
            jump, due = time - due, time + frame.samples / frame.sample_rate
            steady = not abs(jump) > _JITTER_SECONDS
            if held:
                if steady:
                    yield Silence(held[1], damaged or container.format.name in _UNBROKEN_FORMATS)
                yield held[0]
                held, damaged = None, False
            elif not steady and 0 < jump < longest and time < end:
                held = frame, jump
                continue
            # Many small gaps add up as well.
            lag = max(lag + jump, -_JITTER_SECONDS) if steady and not math.isnan(jump) else lag
            if lag > _JITTER_SECONDS:
                yield Silence(lag, damaged)
                lag, damaged = 0.0, False
            yield frame
    if held:
        yield held[0]


def _by_bytes(
    packets: Iterable[av.Packet], raw: BinaryIO | None, since: float
) -> Iterator[av.AudioFrame | Silence]:
    """Bytes that cannot be decoded stand for as much time as the good ones took."""
    good_bytes, good_seconds, bad_bytes, lost_seconds = 0, 0.0, 0, 0.0
    for packet in packets:
        size = packet.size
        # FFmpeg's own seeking would not count the holes.
        frames = decode(packet) if good_seconds + lost_seconds >= since else []
        if raw and size:  # This demuxer passes over damage without a word.
            bad_bytes += _distance_to(bytes(packet), raw, 0 if good_bytes else packet.pos or 0)
        if frames is None or size > _LARGEST_FRAME_BYTES:
            is_tag = any(mark in bytes(packet) for mark in _TAG_MARKS)  # As where files are joined.
            bad_bytes += 0 if is_tag else size
        elif size:
            if bad_bytes * good_seconds > _JITTER_SECONDS * good_bytes:
                yield (hole := Silence(bad_bytes * good_seconds / good_bytes, lost=True))
                bad_bytes, lost_seconds = 0, lost_seconds + hole.seconds
            if not good_bytes:  # What comes before any sound is no hole.
                bad_bytes, unit = 0, float(packet.time_base or 0)
            good_bytes, good_seconds = (
                good_bytes + size,
                good_seconds + (packet.duration or 0) * unit,
            )
        yield from frames or ()


def _distance_to(data: bytes, raw: BinaryIO, earliest: int) -> int:
    """How far ahead `data` lies in `raw`, which is left just after it; 0 if tags lie between."""
    start = raw.seek(max(raw.tell(), earliest))
    seen, passed = raw.read(len(data)), 0
    is_tag = seen != data and seen.startswith((*_TAG_MARKS, b"TAG"))
    while (found := seen.find(data)) < 0:
        if not (more := raw.read(_SEARCH_BYTES)):
            raw.seek(start)
            return 0
        passed += max(len(seen) - len(data), 0)
        seen = seen[-len(data) :] + more
    raw.seek(start + passed + found + len(data))
    return 0 if is_tag else passed + found
