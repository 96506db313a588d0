"""Following a live source."""

import math
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from livemer.arrays import Array
from livemer.audio.events import Gap, InputStatus, Notice, Overflow, Source, Start, Status
from livemer.estimate import Estimate
from livemer.live.meter import Meter
from livemer.live.sink import Health, Sink
from livemer.live.smoothing import Smoother
from livemer.model import Model
from livemer.tracker import Tracker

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
        self._status: InputStatus = "ok"
        self._current: tuple[Start, Tracker] | None = None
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
                        self._set_status(status)
                    case Notice(message):
                        self.notice(message)
                    case _ if event is not None:
                        self._hear(event)
                if self._stopped or self._is_over():
                    return

    def _is_over(self) -> bool:
        # A device's time runs on while it is away; a pipe's is only its samples.
        is_away = self._status == "lost" and self.source.kind != "pipe"
        waited = time.monotonic() - self._heard_at if is_away else 0
        return self._time + waited >= self._duration - _SLACK

    def _begin(self, start: Start) -> None:
        tracker = Tracker(start.sample_rate, start.channels, self.rate, self._model)
        self._current = start, tracker
        self._time = self._spliced = start.time
        self._smoother.reset()
        for sink in self.sinks:
            sink.start(start)

    def _hear(self, block: Array) -> None:
        assert self._current, "a source must send Start before its first block"
        start, tracker = self._current
        seconds = len(block) / start.sample_rate
        self._time += seconds
        self._heard_at = time.monotonic()
        if self._time <= start.time + start.run_up + 0.001:
            self._publish(tracker.push(block), since=start.time + start.run_up)
            return
        self._set_status("ok")
        self._publish(tracker.push(block))
        self._meter.hear(block, seconds)
        self._unmetered += seconds
        if self._unmetered >= _HEALTH_SECONDS - 0.001:
            self._unmetered = 0.0
            health = Health(self._meter.take_peak(), self._overflows, self._meter.hint)
            for sink in self.sinks:
                sink.health(health)

    def _publish(self, estimates: Iterable[Estimate], since: float = 0.0) -> None:
        for estimate in estimates:
            if self._spliced:
                estimate = replace(estimate, time=round(estimate.time + self._spliced, 6))
            self._meter.watch(estimate, 1 / self.rate)
            estimate = self._smoother(estimate)
            if since - _SLACK <= estimate.time <= self._duration + _SLACK:
                for sink in self.sinks:
                    sink.estimate(estimate)

    def _set_status(self, status: InputStatus) -> None:
        if status != self._status:
            self._status = status
            for sink in self.sinks:
                sink.status(status)
