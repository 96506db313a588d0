"""Writing on a thread of its own, so that a slow reader or disk holds up no other output."""

import threading
import time
from collections import deque
from collections.abc import Callable

MOST_WAITING = 600

_BATCH = 8  # Catches up with a fast input, and still fits a pipe in one piece.
_PROMPT_SECONDS = 0.03
_POLL_SECONDS = 0.2
_LAST_CHANCE_SECONDS = 2.0


class Spool:
    """Hands each item to `write`, and waits a moment for it. `write` must not raise.

    While `is_alone()`, it waits as long as it takes. Otherwise, items beyond `MOST_WAITING` are
    lost, and counted.
    """

    def __init__(
        self, write: Callable[[bytes], None], is_alone: Callable[[], bool] = lambda: False
    ) -> None:
        self.lost = 0
        self._write, self._is_alone = write, is_alone
        self._waiting: deque[bytes] = deque()
        self._moved_at = time.monotonic()
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def put(self, item: bytes) -> bool:
        """Whether it was taken."""
        with self._changed:
            if time.monotonic() - self._moved_at < _POLL_SECONDS:  # An input may outrun any reader.
                self._changed.wait_for(lambda: len(self._waiting) < MOST_WAITING, _PROMPT_SECONDS)
            if len(self._waiting) >= MOST_WAITING:
                self.lost += 1
                return False
            self._waiting.append(item)
            self._changed.notify_all()
            if len(self._waiting) == 1:
                self._changed.wait_for(self._is_empty, _PROMPT_SECONDS)
            while self._waiting and self._is_alone():
                self._changed.wait_for(self._is_empty, _POLL_SECONDS)
        return True

    def finish(self) -> None:
        """Waits for what is left, as long as any of it moves."""
        with self._changed:
            while self._waiting and self._changed.wait(_LAST_CHANCE_SECONDS):
                pass
            self.lost += len(self._waiting)

    def _is_empty(self) -> bool:
        return not self._waiting

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                items = list(self._waiting)[:_BATCH]
            self._write(b"".join(items))
            with self._changed:
                for _ in items:
                    self._waiting.popleft()
                self._moved_at = time.monotonic()
                self._changed.notify_all()
