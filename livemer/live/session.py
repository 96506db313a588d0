"""Following a live source."""

import math
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from livemer.arrays import Array
from livemer.audio.events import Gap, Notice, Overflow, Source, Start, Status
from livemer.cueing.tracker import CueTracker
from livemer.estimate import Cue, LiveEstimate
from livemer.live.dispatcher import Dispatcher
from livemer.live.meter import Meter
from livemer.live.sink import Health, Sink
from livemer.live.smoothing import Smoother
from livemer.model import Model

_HEALTH_SECONDS = 0.1
_SLACK = 1e-6


class Session:
    """Runs a source's blocks through a tracker, and tells `sinks`, in their order."""

    def __init__(
        self,
        source: Source,
        model: Model,
        *,
        rate: int = 10,
        smooth: float = 0.0,
        duration: float | None = None,
    ) -> None:
        self.source, self.rate = source, rate
        self.sinks: list[Sink] = []
        self._model, self._duration = model, duration or math.inf
        self._smoother, self._meter = Smoother(smooth), Meter(source.kind)
        self.dispatcher = Dispatcher(self.sinks, rate)
        self._current: tuple[Start, CueTracker] | None = None
        self._stopped = False
        self._overflows = 0
        self._time = self._spliced = self._unmetered = 0.0
        self._heard_at = time.monotonic()

    def stop(self) -> None:
        """Makes `run` return soon. For any thread, or a signal handler."""
        self._stopped = True

    def notice(self, message: str) -> None:
        for sink in self.sinks:
            sink.notice(message)

    def run(self) -> None:
        try:
            self._follow()
        finally:
            self.dispatcher.status("ended")

    def _follow(self) -> None:
        self._heard_at = time.monotonic()
        with closing(self.source.events()) as events:
            for event in events:
                match event:
                    case Start():
                        self._begin(event)
                    case Gap(seconds):
                        self._spliced += seconds
                        self._time += seconds
                    case Overflow():
                        self._overflows += 1
                    case Status(status):
                        self.dispatcher.status(status)
                    case Notice(message):
                        self.notice(message)
                    case _ if event is not None:
                        self._hear(event)
                if self._stopped or self._is_over():
                    return

    def _is_over(self) -> bool:
        # A device's time runs on while it is away; a pipe's is only its samples.
        is_away = self.dispatcher.input == "lost" and self.source.kind != "pipe"
        waited = time.monotonic() - self._heard_at if is_away else 0
        return self._time + waited >= self._duration - _SLACK

    def _begin(self, start: Start) -> None:
        tracker = CueTracker(start.sample_rate, start.channels, self.rate, self._model)
        self._current = start, tracker
        self._time = self._spliced = start.time
        self._smoother.reset()
        self.dispatcher.start(start)

    def _hear(self, block: Array) -> None:
        assert self._current, "a source must send Start before its first block"
        start, tracker = self._current
        seconds = len(block) / start.sample_rate
        self._time += seconds
        self._heard_at = time.monotonic()
        if self._time <= start.time + start.run_up + 0.001:
            self._publish(tracker.push(block), since=start.time + start.run_up)
            return
        self.dispatcher.status("ok")
        self._publish(tracker.push(block))
        self._meter.hear(block, seconds)
        self._unmetered += seconds
        if self._unmetered >= _HEALTH_SECONDS - 0.001:
            self._unmetered = 0.0
            health = Health(self._meter.take_peak(), self._overflows, self._meter.hint)
            for sink in self.sinks:
                sink.health(health)

    def _publish(self, events: Iterable[LiveEstimate | Cue], since: float = 0.0) -> None:
        for event in events:
            if self._spliced:
                event = replace(event, time=round(event.time + self._spliced, 6))
            is_due = since - _SLACK <= event.time <= self._duration + _SLACK
            if isinstance(event, Cue):
                if is_due:
                    self.dispatcher.cue(event)
                continue
            self._meter.watch(event, 1 / self.rate)
            estimate = self._smoother(event)
            if is_due:
                self.dispatcher.estimate(estimate)
