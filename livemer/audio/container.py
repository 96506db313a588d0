"""Opening bytes with FFmpeg, such that they cannot make it open anything else."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import av

from livemer.errors import LivemerError

# Formats that name other files, or the network. With no protocol allowed they would fail anyway.
_REFERRING = {
    *("avisynth", "concat", "dash", "hls", "image2", "imf", "lavfi", "mlv", "rtp", "rtsp", "sap"),
    *("sdp", "vapoursynth", "vobsub", "webm_dash_manifest"),
}
_MOST_FRUITLESS_READS = 8

Container = av.container.InputContainer


def open_container(source: Any, **options: str) -> Container:
    """`source` has `read`, and may have `seek` and `tell`."""
    options |= {"format_whitelist": _self_contained_formats(), "protocol_whitelist": "none"}
    return av.open(source, "r", container_options=options)


def audio_stream(container: Container) -> av.AudioStream:
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
        raise LivemerError("has no audio stream that can be decoded")
    return stream


def packets_of(
    container: Container, stream: av.AudioStream, position: Callable[[], int]
) -> Iterator[av.Packet]:
    """All that can be read. After damage, it tries again for as long as `position` moves on."""
    furthest, fruitless = -1, 0
    while fruitless < _MOST_FRUITLESS_READS:
        try:
            yield from container.demux(stream)
            return
        except av.FFmpegError:
            fruitless = 0 if position() > furthest else fruitless + 1
            furthest = max(furthest, position())


@cache
def _self_contained_formats() -> str:
    return ",".join(sorted(av.formats_available - _REFERRING))
