"""What an output of a live session is told."""

from dataclasses import dataclass

from livemer.audio.events import InputStatus, Start
from livemer.estimate import Cue, Estimate


@dataclass(frozen=True)
class Health:
    peak: float = 0.0
    """The largest magnitude of the latest samples, from 0 to 1."""
    overflows: int = 0
    hint: str | None = None


class Sink:
    """An output overrides what it cares about. All are called on the session's thread."""

    freezes = True
    """Whether it gets the held values while the outputs are frozen. A record does not."""

    def start(self, start: Start) -> None:
        """The input opened or reopened, or playback jumped."""

    def estimate(self, estimate: Estimate) -> None:
        """A window is complete."""

    def cue(self, cue: Cue) -> None:
        """Follows the estimate that brought it. A stop comes before the status that caused it."""

    def status(self, status: InputStatus) -> None:
        """The input was lost, was paused, came back or has ended."""

    def health(self, health: Health) -> None:
        """Called ten times a second, just after the estimate if there is one."""

    def notice(self, message: str) -> None:
        """Something that the person running the show should read. Called on any thread."""
