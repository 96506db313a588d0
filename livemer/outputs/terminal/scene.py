"""What the terminal UI knows of a session."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from livemer.audio.events import InputStatus, Start
from livemer.estimate import Cue, Estimate
from livemer.live.sink import Health, Sink

TIMELINE_SECONDS = 60
TRAIL_SECONDS = 20
_NOTICE_SECONDS = 20
_MOST_NOTICES = 100
_VISIBLE_STEP = 0.015


class Scene(Sink):
    """Written by the session's thread and read by the UI's, which `changed` wakes."""

    def __init__(self, rate: int) -> None:
        self.changed: Callable[[], object] = lambda: None
        self.source: Start | None = None
        self.time = 0.0
        self.last_cue: Cue | None = None
        self.input: InputStatus = "ok"
        self.input_health = Health()
        self.notices: deque[str] = deque(maxlen=_MOST_NOTICES)
        self._noticed_at = -math.inf
        self._history: deque[Estimate] = deque(maxlen=(TIMELINE_SECONDS + 5) * rate)
        self._lock = threading.Lock()
        self._redraw_next = True

    def start(self, start: Start) -> None:
        self.source, self.time = start, start.time + start.run_up
        with self._lock:
            self._history.clear()
        self.changed()

    def estimate(self, estimate: Estimate) -> None:
        with self._lock:
            self.time = estimate.time
            if self._history and _has_moved(self._history[-1], estimate):
                self._redraw_next = True
            self._history.append(estimate)
        if self.input == "paused":  # A seek; otherwise `health` follows at once.
            self.changed()

    def cue(self, cue: Cue) -> None:
        self.last_cue, self._redraw_next = cue, True

    def status(self, status: InputStatus) -> None:
        self.input, self.input_health = status, Health(overflows=self.input_health.overflows)
        self.changed()

    def health(self, health: Health) -> None:
        """Redraws every other time, or every time while the dot is on the move."""
        self.input_health = health
        if self._redraw_next:
            self.changed()
        self._redraw_next = not self._redraw_next

    def notice(self, message: str) -> None:
        self.notices.append(message)
        self._noticed_at = time.monotonic()
        self.changed()

    def history(self) -> list[Estimate]:
        with self._lock:
            return list(self._history)

    @property
    def message(self) -> str:
        if self.input == "lost":
            return "the input is lost: waiting for it"
        if time.monotonic() - self._noticed_at < _NOTICE_SECONDS:
            return self.notices[-1]
        return self.input_health.hint or ""


def _has_moved(before: Estimate, after: Estimate) -> bool:
    places = ((each.arousal or 0, each.valence or 0) for each in (before, after))
    return math.dist(*places) > _VISIBLE_STEP
