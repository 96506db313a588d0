"""The sources of a PulseAudio or PipeWire server, which ALSA shows to PortAudio as one device."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

_ANSWER_SECONDS = 3


@dataclass(frozen=True)
class PulseSource:
    name: str
    channels: int
    sample_rate: int


def is_installed() -> bool:
    return shutil.which("pactl") is not None


def sources() -> list[PulseSource]:
    listed = re.findall(
        r"^\d+\t([^\t]+)\t.* (\d+)ch (\d+)Hz", _ask("list", "short", "sources"), re.M
    )
    return [PulseSource(name, int(channels), int(rate)) for name, channels, rate in listed]


def default_source() -> str:
    return _default("Source")


def default_monitor() -> str:
    """The source that hears what the default output plays."""
    return f"{_default('Sink')}.monitor"


class Changes:
    """Tells when a source has gone or a default has changed.

    The server then moves a recording to another source without a word, perhaps to a microphone.
    """

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            ["pactl", "subscribe"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_in_english(),
        )
        assert self._process.stdout
        self._lines = self._process.stdout
        os.set_blocking(self._lines.fileno(), False)

    def happened(self) -> bool:
        news = self._lines.read() or b""
        return b"on server" in news or b"'remove' on source #" in news

    def close(self) -> None:
        with self._process:
            self._process.kill()


def _default(role: str) -> str:
    found = re.search(rf"^Default {role}: (.+)", _ask("info"), re.M)
    return found[1] if found else ""


def _in_english() -> dict[str, str]:
    return os.environ | {"LC_ALL": "C"}


def _ask(*question: str) -> str:
    """The answer, which is empty if there is no pactl or no server."""
    try:
        return subprocess.run(
            ["pactl", *question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env=_in_english(),
            timeout=_ANSWER_SECONDS,
        ).stdout
    except OSError, subprocess.TimeoutExpired:
        return ""
