"""What a Windows output plays, through WASAPI's loopback, which needs no Stereo Mix."""

import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any

from livemer.audio.events import BLOCKS_PER_SECOND
from livemer.errors import LivemerError

SAMPLE_RATE = 48_000
CHANNELS = 2  # The library's one-channel recording is garbage.

_SUFFIX = " (what it plays)"
_BUFFER_SAMPLES = SAMPLE_RATE // 5
_CLOSING_SECONDS = 1.0
_FAILURES = (RuntimeError, AssertionError, LookupError, OSError)  # All that the library raises.


def join_com() -> None:
    """Each thread must, before it uses WASAPI."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.ole32.CoInitializeEx(None, 0)


def outputs() -> list[tuple[str, bool]]:
    """Each output's name as an input, and whether it is the default."""
    try:
        library = _library()
        default = library.default_speaker().id
        return [(each.name + _SUFFIX, each.id == default) for each in library.all_speakers()]
    except _FAILURES:
        return []


class LoopbackStream:
    """Hands `deliver` float32 blocks from a thread of its own, zeros while nothing plays."""

    def __init__(self, name: str, deliver: Callable[[Any], None]) -> None:
        self._closed = threading.Event()
        try:
            library = _library()
            output = next(x for x in library.all_speakers() if x.name + _SUFFIX == name)
            source = library.get_microphone(output.id, include_loopback=True)
            self._recorder = source.recorder(SAMPLE_RATE, CHANNELS, _BUFFER_SAMPLES).__enter__()
        except (*_FAILURES, StopIteration) as error:
            raise LivemerError(
                f"cannot hear {name} ({error}): close any program that holds it exclusively"
            ) from error
        self._thread = threading.Thread(target=self._record, args=[deliver], daemon=True)
        self._thread.start()

    @property
    def active(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(_CLOSING_SECONDS)

    def _record(self, deliver: Callable[[Any], None]) -> None:
        join_com()
        try:
            while not self._closed.is_set():
                deliver(self._recorder.record(SAMPLE_RATE // BLOCKS_PER_SECOND).astype("f4"))
            self._recorder.__exit__(None, None, None)
        except _FAILURES:
            pass  # The output has gone, which `active` tells.


def _library() -> Any:
    import soundcard

    # Lost samples are found by the clock, like any device's.
    warnings.filterwarnings("ignore", "data discontinuity")
    return soundcard
