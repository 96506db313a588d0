"""A tracker for shows, which gives cues beside its estimates."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from numpy.typing import ArrayLike

from livemer.audio import TICKS_PER_SECOND
from livemer.audio.sound import Audio, open_audio
from livemer.cueing.announcer import Announcer
from livemer.cueing.changes import ChangeDetector
from livemer.cueing.drive import BANDS, BandLevels, DropDetector, Energy
from livemer.engine import Engine, Step, check_rate
from livemer.estimate import FIELDS, Cue, CueName, LiveEstimate
from livemer.model import Model, load_model


class CueTracker:
    """As `Tracker`, with `energy` in each estimate, and after each the cues that it brings."""

    def __init__(
        self,
        sample_rate: float,
        channels: int = 1,
        rate: int = 10,
        model: Model | str | Path | None = None,
        *,
        assume_music: bool = False,
        time: float = 0.0,
    ) -> None:
        """The first sample is at `time`."""
        self.rate, model = check_rate(rate), load_model(model, assume_music=assume_music)
        self._engine = Engine(
            model, sample_rate, channels, rate=self.rate, origin=time, extra=[BandLevels()]
        )
        self._announcer, self._changes = Announcer(), ChangeDetector()
        self._drops, self._energy = DropDetector(), Energy()
        self._new_ticks = TICKS_PER_SECOND
        self._was_music, self._time = False, time

    def push(self, block: ArrayLike) -> list[LiveEstimate | Cue]:
        """Takes samples of shape (n,) or (n, channels), and gives what they complete."""
        return [event for step in self._engine.push(block) for event in self._events(step)]

    def flush(self) -> list[Cue]:
        """For the end of the input: a stop, if music was playing."""
        return self._announcer.stop(self._time)

    def _events(self, step: Step) -> list[LiveEstimate | Cue]:
        estimate, is_music = step.estimate, step.estimate.state == "music"
        names: list[CueName | None] = []
        # Every tick is looked at whatever the rate, and by the state of the last whole second.
        for decibels in step.window[-self._new_ticks * BANDS :].reshape(-1, BANDS):
            energy = self._energy.step(decibels)
            names.append(self._drops.step(decibels, is_music=self._was_music))
        self._new_ticks, self._time = TICKS_PER_SECOND // self.rate, estimate.time
        if step.whole_second:
            self._was_music = is_music
            if not self._announcer.mood:
                self._changes = ChangeDetector()
            if is_music and self._changes.step(step.context):
                names.append("change")
        fields = (getattr(estimate, name) for name in FIELDS)
        live = LiveEstimate(*fields, energy=energy if is_music else None)  # type: ignore[misc]
        cues, mood = self._announcer.step(estimate), self._announcer.mood
        # A drop can end a stop so long that it was announced; nothing else comes without music.
        heard = [name for name in names if name and (mood or name == "drop")]
        return [live, *cues, *(Cue(estimate.time, name, mood) for name in heard)]


def cues(
    path: Audio,
    *,
    sample_rate: float | None = None,
    rate: int = 10,
    model: Model | str | Path | None = None,
    start: float = 0.0,
    duration: float | None = None,
    assume_music: bool = False,
) -> Iterator[Cue]:
    """The cues of a file or of samples, each at the time when it would have been sent live."""
    with open_audio(path, sample_rate, start=start, duration=duration) as audio:
        tracker = CueTracker(
            audio.sample_rate, audio.channels, rate, model, assume_music=assume_music, time=start
        )
        with closing(tracker._engine.follow(audio)) as steps:
            events = (event for step in steps for event in tracker._events(step))
            yield from (event for event in events if isinstance(event, Cue))
        yield from tracker.flush()
