"""What the terminal UI would show about the input, as messages."""

import math
import time
from collections.abc import Callable

from livemer.audio.events import InputStatus, Start
from livemer.live.sink import Health, Sink

_REPEAT_SECONDS = 60
_WORDS = {"ok": "the input is back", "lost": "the input is lost: waiting for it"}


class Commentary(Sink):
    def __init__(self, say: Callable[[str], None], verb: str) -> None:
        self._say, self._verb = say, verb
        self._name: str | None = None
        self._said_at: dict[str, float] = {}
        self._overflows = 0

    def start(self, start: Start) -> None:
        if start.name != self._name:
            self._name = start.name
            channels = f"{start.channels} channel{'s' * (start.channels > 1)}"
            self._say(f"{self._verb} {start.name} ({start.sample_rate} Hz, {channels})")

    def status(self, status: InputStatus) -> None:
        if status in _WORDS:
            self._say(_WORDS[status])

    def health(self, health: Health) -> None:
        if health.hint and self._is_due(health.hint):
            self._say(health.hint)
        if health.overflows > self._overflows and self._is_due("overflow"):
            self._overflows = health.overflows
            self._say(f"samples were lost; overflows so far: {health.overflows}")

    def notice(self, message: str) -> None:
        self._say(message)

    def _is_due(self, topic: str) -> bool:
        if time.monotonic() - self._said_at.get(topic, -math.inf) < _REPEAT_SECONDS:
            return False
        self._said_at[topic] = time.monotonic()
        return True
