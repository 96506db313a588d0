"""The cues that a trace itself shows: its start, its stop, and each new mood."""

from livemer.estimate import Cue, Estimate

_STOP_SECONDS = 2.0  # A shorter rest is part of the music.


class Announcer:
    def __init__(self) -> None:
        self.mood: str | None = None
        """The last announced; None from a stop to a start."""
        self._quiet_since: float | None = None

    def step(self, estimate: Estimate) -> list[Cue]:
        if estimate.mood:
            before, self.mood, self._quiet_since = self.mood, estimate.mood, None
            changed = before != self.mood
            return [Cue(estimate.time, "mood" if before else "start", self.mood)] if changed else []
        if self._quiet_since is None or estimate.time < self._quiet_since:
            self._quiet_since = estimate.time
        is_over = estimate.time - self._quiet_since >= _STOP_SECONDS - 1e-6
        return self.stop(estimate.time) if is_over else []

    def stop(self, time: float) -> list[Cue]:
        was_playing, self.mood = self.mood, None
        return [Cue(time, "stop", None)] if was_playing else []
