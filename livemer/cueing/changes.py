"""Telling a new song or section from how much the memory still rests on."""

from livemer.model.context import Context

_LEAST_SECONDS = 8.0  # A younger memory has no song to tell a change from.
_MOST_SECONDS = 20.0
_FALL = 0.4
_CONFIRMING_SECONDS = 2


class ChangeDetector:
    def __init__(self) -> None:
        self._longest, self._fallen_for = 0.0, 0

    def step(self, context: Context) -> bool:
        """Takes each whole second of music. One odd second shortens the memory only for a while."""
        self._longest = min(max(self._longest, context.seconds), _MOST_SECONDS)
        has_fallen = self._longest >= _LEAST_SECONDS and context.seconds < _FALL * self._longest
        self._fallen_for = self._fallen_for + 1 if has_fallen else 0
        if self._fallen_for < _CONFIRMING_SECONDS:
            return False
        self._longest, self._fallen_for = 0.0, 0
        return True
